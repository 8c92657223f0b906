"""Reading the files that users hand us: bounded in size, and checked against a typed schema."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from ruamel.yaml import YAML, YAMLError

from rlco_policy.errors import RlcoError

T = TypeVar("T")
MEGABYTE = 2**20

strict_schema = with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
"""Decorates a dataclass, so that it and those nested in it refuse unknown keys and non-finite numbers."""


def read_bytes(path: Path, limit_mb: int) -> bytes:
    if not path.is_file():
        raise RlcoError(f"{path}: no such file")
    if path.stat().st_size > limit_mb * MEGABYTE:
        raise RlcoError(f"{path}: larger than the limit of {limit_mb} MB")
    try:
        return path.read_bytes()
    except OSError as error:
        raise RlcoError(f"{path}: {error.strerror}") from error


def read_yaml(path: Path) -> dict[str, Any]:
    """YAML 1.2, so `1e-3` is a number and `no` is a word; a repeated key is refused."""
    try:
        content = YAML(typ="safe", pure=True).load(read_bytes(path, limit_mb=1))
    except (YAMLError, ValueError, RecursionError) as error:
        problem = getattr(error, "problem", None) or str(error)
        mark = getattr(error, "problem_mark", None)
        raise RlcoError(f"{path}{f', line {mark.line + 1}' if mark else ''}: {' '.join(problem.split())}") from error
    if not isinstance(content, dict | None):
        raise RlcoError(f"{path}: expected `key: value` lines")
    return content or {}


def validate(schema: type[T], values: Any, source: object) -> T:
    """`values` as a `schema`, or an error that names `source` and the first key at fault."""
    try:
        return TypeAdapter(schema).validate_python(values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        cause = "unknown key" if fault["type"] == "unexpected_keyword_argument" else fault["msg"]
        raise RlcoError(f"{source}: {key}{': ' if key else ''}{cause.removeprefix('Value error, ')}") from error
