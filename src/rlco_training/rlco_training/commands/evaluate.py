"""Score policy files side by side in MuJoCo, as a table, JSON and an HTML report."""

import json
import os
import sys
import time
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import tyro
from annotated_types import Ge, Interval

from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_policy.user_files import read_yaml, validate
from rlco_training.evaluation import presentation
from rlco_training.evaluation.conditions import HARSH, Conditions, Protocol
from rlco_training.evaluation.events import EVENTS
from rlco_training.evaluation.runner import Results, evaluate

_JSON_FORMAT = 1
_REPORT, _SCORES = "report.html", "scores.json"


@dataclass(frozen=True)
class Options:
    files: tyro.conf.Positional[tuple[Path, ...]]
    """Policy files."""
    only: Annotated[str, tyro.conf.arg(metavar="EVENT,...", help=f"Some of {', '.join(EVENTS)}.")] = ""
    harsh: bool = False
    """Less grip, more payload and delay, and weaker motors."""
    conditions: Path | None = None
    """A YAML file that replaces some of the ranges that trials draw from."""
    seed: Annotated[int, Ge(0)] = 0
    effort: Annotated[float, Interval(gt=0, le=100)] = 1.0
    """Multiplies the number of trials. Four times the effort about halves the intervals."""
    workers: Annotated[int, Ge(1)] | None = None
    """Processes; by default one for each core."""
    out: Path | None = None
    """The folder for report.html and scores.json; by default a new one under runs/."""
    json: bool = False
    """Print the scores as JSON in place of the table."""


def main(argv: list[str]) -> int:
    parsed = tyro.cli(Options, args=argv, prog="rlco eval", description=__doc__, config=[tyro.conf.FlagCreatePairsOff])
    options = validate(Options, asdict(parsed), "eval")
    events, protocol, policies = _events(options), _protocol(options), _policies(options.files)
    folder = _prepare_folder(options.out)
    results = evaluate(policies, events, protocol, options.workers)
    scores = json.dumps(_document(policies, results, protocol), indent=1)
    print(scores if options.json else presentation.terminal_table(results), flush=True)
    (folder / _SCORES).write_text(scores)
    (folder / _REPORT).write_text(presentation.page(policies, results, protocol))
    print(f"Report: {folder / _REPORT}", file=sys.stderr)
    return 0


def _events(options: Options) -> list[str]:
    wanted = options.only.replace("-", "_").replace(",", " ").split()
    if unknown := [name for name in wanted if name not in EVENTS]:
        raise RlcoError(f"no event {unknown[0]!r}; choose from {', '.join(EVENTS)}")
    return [name for name in EVENTS if name in wanted or not wanted]


def _protocol(options: Options) -> Protocol:
    conditions = HARSH if options.harsh else Conditions()
    if options.conditions:
        conditions = validate(Conditions, asdict(conditions) | read_yaml(options.conditions), options.conditions)
    return Protocol(conditions, options.seed, options.effort)


def _policies(files: tuple[Path, ...]) -> dict[str, Policy]:
    """By the shortest names that tell them apart: every training run calls its file policy.onnx."""
    if not files:
        raise RlcoError("eval needs at least one policy file")
    policies = {path: Policy.load(path) for path in files}
    for naming in (lambda path: path.stem, lambda path: f"{path.absolute().parent.name}/{path.stem}", str):
        named = {naming(path): policy for path, policy in policies.items()}
        if len(named) == len(policies):
            break
    return named


def _prepare_folder(out: Path | None) -> Path:
    out = out or Path("runs", f"eval-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
    for name in (_REPORT, _SCORES):
        if (out / name).exists():
            raise RlcoError(f"{out / name} exists; choose another --out")
    out.mkdir(parents=True, exist_ok=True)
    return out


def _document(policies: dict[str, Policy], results: Results, protocol: Protocol) -> dict[str, Any]:
    entries = {}
    for name, policy in policies.items():
        scores = {key: score for event in results.values() for key, score in event[name].to_data().items()}
        entries[name] = {"file": policy.name, "id": policy.id, "scores": scores}
    return {"format": _JSON_FORMAT, "mujoco": version("mujoco"), **asdict(protocol), "policies": entries}
