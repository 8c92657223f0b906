"""`rlco export`."""

import json
from dataclasses import dataclass
from pathlib import Path

import tyro

from rlco_policy.errors import RlcoError
from rlco_training.policy_writer import write_policy
from rlco_training.run import checkpoint
from rlco_training.run.export import export


@dataclass(frozen=True)
class Options:
    """Write the policy file of a checkpoint."""

    checkpoint: tyro.conf.Positional[Path]
    """A checkpoint, or a run's folder for its newest."""
    out: Path
    json: bool = False


def main(argv: list[str]) -> int:
    options = tyro.cli(Options, args=argv, prog="rlco export")
    if options.out.exists():
        raise RlcoError(f"{options.out} already exists; choose another --out")
    policy = export(checkpoint.load(options.checkpoint), str(options.checkpoint))
    write_policy(policy, options.out)
    print(json.dumps({"policy": str(options.out), "id": policy.id}) if options.json else f"wrote {options.out}")
    return 0
