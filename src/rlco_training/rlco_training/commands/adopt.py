"""Wrap a policy that was trained elsewhere into a policy file, then try it on a short walk in MuJoCo."""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import tyro

from rlco_policy.errors import RlcoError
from rlco_policy.policy_format import CommandLimits
from rlco_policy.user_files import validate
from rlco_training.evaluation.walk_check import WalkCheck, walk_check
from rlco_training.importing.adopt import adopt
from rlco_training.policy_writer import write_policy

_WHAT_TO_CHECK = "check the joint order, scales, history and gains in"


@dataclass(frozen=True)
class Options:
    network: tyro.conf.Positional[Path]
    """ONNX or TorchScript. Importing TorchScript runs the code inside it, so use only files that you trust."""
    config: Path
    """Unitree's deploy.yaml, rl_sar's config.yaml, or RLCO's own description (docs/importing.md)."""
    out: Path
    """The policy file to write."""
    limits: Annotated[tuple[float, float, float] | None, tyro.conf.arg(metavar="VX VY WZ")] = None
    """The largest commands that the policy was trained on, in place of those in the config."""
    force: bool = False
    """Replace --out if it exists."""
    json: bool = False
    """Print the result as JSON."""


def main(argv: list[str]) -> int:
    options = tyro.cli(
        Options, args=argv, prog="rlco import", description=__doc__, config=[tyro.conf.FlagCreatePairsOff]
    )
    _check_destination(options)
    policy = adopt(options.network, options.config, _notify, _limits(options))
    walk = walk_check(policy)
    write_policy(policy, options.out)
    if options.json:
        written = {"file": str(options.out), "id": policy.id, "history": policy.history_length}
        print(json.dumps(written | {"walk": asdict(walk)}, indent=1))
    else:
        print(f"Wrote {options.out} (history {policy.history_length}).\n\n{_walk_table(walk)}")
    if walk.speed_error is None:
        raise RlcoError(f"it {walk.reason}, so keep {options.out} off a robot; {_WHAT_TO_CHECK} {options.config}")
    if not walk.passed:
        _notify(f"it stays up but {walk.reason}; {_WHAT_TO_CHECK} {options.config}")
    return 0


def _notify(message: str) -> None:
    print(f"rlco: {message}", file=sys.stderr, flush=True)


def _check_destination(options: Options) -> None:
    if options.out.is_dir():
        raise RlcoError(f"{options.out} is a folder; --out names the policy file")
    if options.out.resolve() in (options.network.resolve(), options.config.resolve()):
        raise RlcoError(f"{options.out} is one of the inputs; choose another --out")
    if options.out.exists() and not options.force:
        raise RlcoError(f"{options.out} exists; choose another --out, or add --force")


def _limits(options: Options) -> CommandLimits | None:
    if not options.limits:
        return None
    ranges = {axis: (-abs(most), abs(most)) for axis, most in zip(("vx", "vy", "wz"), options.limits, strict=True)}
    return validate(CommandLimits, ranges, "--limits")


def _walk_table(walk: WalkCheck) -> str:
    def columns(twist: list[float] | None) -> str:
        return "".join(f"{round(value, 2) + 0.0:7.2f}" for value in twist) if twist else "  went down"

    lines = [f"{'vx, vy, wz':<18}{'commanded':>21}   {'achieved':>21}"]
    lines += [f"{move.name:<18}{columns(move.command)}   {columns(move.achieved)}" for move in walk.moves]
    if walk.speed_error is not None:
        verdict = "passed" if walk.passed else "FAILED"
        lines += ["", f"Walk {verdict}: mean error {walk.speed_error:.3f} m/s and {walk.turn_error:.3f} rad/s."]
    return "\n".join(lines)
