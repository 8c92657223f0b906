"""`rlco inspect`"""

import json as json_format
from pathlib import Path
from typing import Any

import tyro

from rlco_policy.policy_format import MAX_POLICY_MB, Provider
from rlco_policy.text import printable
from rlco_policy.user_files import MEGABYTE, read_bytes
from rlco_policy.vetting import vet

_WIDEST_VALUE = 100


def inspect(file: Path, /, provider: Provider = "cpu", json: tyro.conf.FlagCreatePairsOff[bool] = False) -> None:
    """Check a policy file as a hot-swap would, and say what it is.

    Args:
        file: A policy in ONNX.
        provider: Where onnxruntime runs.
        json: Print JSON, with the whole provenance.
    """
    facts = vet(read_bytes(file, MAX_POLICY_MB), str(file), provider)
    if json:
        print(json_format.dumps({"file": str(file)} | facts, indent=2))
        return
    for name, value in [("file", str(file)), *_rows(facts, provider)]:
        print(f"{name:<14}{value}")


def _rows(facts: dict[str, Any], provider: str) -> list[tuple[str, str]]:
    limits = ", ".join(f"{axis} {low:g} to {high:g}" for axis, (low, high) in facts["command_limits"].items())
    origin = [_brief(f"{key}: {value}") for key, value in facts["provenance"].items()] or ["none"]
    return [
        ("id", facts["id"]),
        ("format", f"{facts['format']}, {facts['rate_hz']:g} Hz, {facts['bytes'] / MEGABYTE:.2f} MB"),
        ("inputs", f"history of {facts['history']}" + (", clock" if facts["clock"] else "")),
        ("outputs", ", ".join(facts["outputs"])),
        ("kp", _per_joint(facts["kp"])),
        ("kd", _per_joint(facts["kd"])),
        ("default pose", _per_joint(facts["default_pose"])),
        ("commands", limits),
        ("checks", f"{facts['checks']} replayed" if facts["checks"] else "none in the file"),
        ("inference", f"{facts['inference_ms']:.2f} ms on {provider}"),
        *(("" if index else "provenance", line) for index, line in enumerate(origin)),
    ]


def _per_joint(values: list[float]) -> str:
    return " ".join(f"{value:.4g}" for value in (values if len(set(values)) > 1 else values[:1]))


def _brief(text: str) -> str:
    return printable(text if len(text) <= _WIDEST_VALUE else text[: _WIDEST_VALUE - 3] + "...")


def main(argv: list[str]) -> int:
    tyro.cli(inspect, args=argv, prog="rlco inspect")
    return 0
