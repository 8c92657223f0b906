"""What reward terms and kinds of ground are called in a run's log."""

from collections.abc import Sequence


def distinct(names: Sequence[str]) -> list[str]:
    """A repeated name, as two lambdas have, is numbered from its second use."""
    uses = [names[: place + 1].count(name) for place, name in enumerate(names)]
    return [f"{name}-{use}" if use > 1 else name for name, use in zip(names, uses, strict=True)]
