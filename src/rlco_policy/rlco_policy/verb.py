"""How a package offers a subcommand to `rlco` without being imported until that subcommand runs."""

from typing import NamedTuple


class Verb(NamedTuple):
    summary: str
    module: str
    """Has `main(argv: list[str]) -> int`."""
    extra: str | None = None
    """The pip extra that supplies the module's dependencies."""
