"""`rlco trial report|replay|repair`. Each imports only what it needs, so that replay and repair work without plots."""

import json as json_format
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import tyro
from tyro.conf import FlagCreatePairsOff, Positional

from rlco_bringup.trial.bag import Bag
from rlco_bringup.trial.names import output_path
from rlco_policy.errors import RlcoError

if TYPE_CHECKING:
    from rlco_bringup.trial.replay import Replay


def report(bag: Positional[Path], out: Path | None = None, json: FlagCreatePairsOff[bool] = False) -> int:
    """Write one self-contained HTML page about a trial.

    Args:
        bag: A rosbag2 folder, or its .mcap or .db3 file.
        out: The page to write. By default it goes beside the bag.
        json: Print the events and figures as JSON.
    """
    from rlco_bringup.trial.report import page, summary
    from rlco_bringup.trial.survey import Survey

    with closing(Bag(bag)) as opened:
        out = output_path(out, bag, "", ".html")
        out.parent.mkdir(parents=True, exist_ok=True)
        survey = Survey(opened)
    html = page(survey)
    with out.open("x") as file:
        file.write(html)
    print(json_format.dumps({"report": str(out), **summary(survey)}, indent=2) if json else f"Wrote {out}")
    return 0


def replay(
    bag: Positional[Path],
    policy: Path | None = None,
    command: tuple[float, float, float] | None = None,
    json: FlagCreatePairsOff[bool] = False,
) -> int:
    """Run a trial's frames through the policies that ran, or through another, and compare the joint targets.

    Args:
        bag: A rosbag2 folder, or its .mcap or .db3 file.
        policy: Show where this policy would have differed.
        command: vx, vy and wz, for a bag of only /lowstate and /lowcmd. By default the remote's sticks give them.
        json: Print the result as JSON.
    """
    from rlco_bringup.trial import replay as replaying
    from rlco_policy.policy import Policy

    with closing(Bag(bag)) as opened:
        result = replaying.replay(opened, Policy.load(policy) if policy else None, command)
    print(json_format.dumps(asdict(result), indent=2) if json else _describe(result))
    if not policy and not result.reproduced:
        raise RlcoError(f"{bag}: its policies do not reproduce its targets; was it recorded with GPU inference?")
    return 0


def repair(bag: Positional[Path], out: Path | None = None, json: FlagCreatePairsOff[bool] = False) -> int:
    """Make a whole copy of a bag whose recorder was killed. The original is only read.

    Args:
        bag: A rosbag2 folder, or its .mcap file.
        out: The folder to write. By default it goes beside the bag.
        json: Print the result as JSON.
    """
    from rlco_bringup.trial import repair as repairing

    result = repairing.repair(bag, output_path(out, bag, "-repaired"))
    lines = [f"Wrote {result.bag}: {result.messages:,} messages over {result.seconds:.1f} s"]
    if result.damaged_chunks or result.unread_bytes:
        lines.append(f"Left out {result.damaged_chunks} damaged chunks, and {result.unread_bytes:,} bytes at the end")
    print(json_format.dumps(asdict(result), indent=2) if json else "\n".join(lines))
    return 0


def _describe(result: "Replay") -> str:
    def rad(value: float | None) -> str:
        return "non-finite" if value is None else f"{value:.2g} rad"

    lines = [
        f"{'Reproduced' if result.reproduced else 'Differs'} over {result.steps:,} steps: "
        f"largest difference {rad(result.max_difference)}, RMS {rad(result.rms_difference)}",
        *(f"  at {m.time:8.2f} s  {m.joint:<15} {rad(m.difference)}" for m in result.worst_moments),
    ]
    if result.skipped_steps:
        lines.append(f"Skipped {result.skipped_steps:,} steps whose history or policy file the bag lacks")
    if result.frames == "rebuilt":
        lines.append("The frames were rebuilt from /lowstate and /lowcmd, so even the policy that ran differs a little")
    return "\n".join(lines)


def main(argv: list[str]) -> int:
    verbs = {verb.__name__: verb for verb in (report, replay, repair)}
    return tyro.extras.subcommand_cli_from_dict(verbs, args=argv, prog="rlco trial")
