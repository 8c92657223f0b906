"""`rlco train`."""

import argparse
import json
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Annotated, get_args

import tyro

from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.config import Config, Preset, fitting_preset, preset
from rlco_training.hardware import HardwareConfig, is_lead_rank
from rlco_training.run import checkpoint
from rlco_training.run.mentoring import Mentoring
from rlco_training.run.revival import revive
from rlco_training.run.training import POLICY, Run, train
from rlco_training.task.walking import NO_EXTENSIONS, Extensions

_UNPREFIXED = tyro.conf.arg(name="")
_FREE_ON_RESUME = {"iterations", "checkpoint_every", *(entry.name for entry in fields(HardwareConfig))}


@dataclass(frozen=True)
class Options:
    out: Path
    """The run's folder. It gets policy.onnx, checkpoints, metrics.jsonl, config.yaml and TensorBoard logs."""
    preset: Preset | None = None
    """The base settings. Without it: `default` on a GPU, `cpu` otherwise."""
    config: Path | None = None
    """A YAML file of settings, laid over the preset. Flags win over both."""
    resume: bool = False
    """Carry on from the newest checkpoint in --out."""
    init: Path | None = None
    """Fine-tune: start from this run, checkpoint or policy file and, without --preset, from its settings.
    A policy file may grow to a longer window and wider layers."""
    mentors: tuple[Path, ...] = ()
    """Policy files to imitate on flat ground. Each command goes to the slowest one that was trained for it."""
    rescuer: Path | None = None
    """With --mentors: a policy file to imitate while a kick has thrown the robot."""
    keep_best: bool = False
    """Score each checkpoint in MuJoCo, and keep the best as best.onnx."""
    publish: Path | None = None
    """Put each checkpoint's policy that passes a MuJoCo walk in this folder, for a running stack to pick up."""
    json: bool = False


def main(argv: list[str], extensions: Extensions = NO_EXTENSIONS) -> int:
    """A script of your own can call this with its `extensions`, and so take all the same flags."""
    run, as_json = _parse(argv)
    last = train(replace(run, extensions=extensions))
    result = {"policy": str(run.folder / POLICY), "iteration": last.iteration, "samples": last.samples}
    finished = last.iteration >= run.config.iterations
    ending = "" if finished else "; --resume carries on"
    if is_lead_rank():
        print(json.dumps(result) if as_json else "wrote {policy} at iteration {iteration}".format(**result) + ending)
    return 0 if finished else 130


def _parse(argv: list[str]) -> tuple[Run, bool]:
    sources = _sources(argv)
    if sources.resume and (sources.init or sources.preset):
        raise RlcoError("--resume takes its weights and settings from --out; drop --init and --preset")
    origin = _origin(sources)
    hardware = HardwareConfig(physics=sources.physics, device=sources.device)
    inherited = origin.heritable_config if origin and not sources.preset else None
    base = inherited or preset(sources.preset or fitting_preset(hardware))
    base = base.with_file(sources.config)

    def command(options: Annotated[Options, _UNPREFIXED], settings: Annotated[Config, _UNPREFIXED] = base) -> tuple:
        """Train a policy. Defaults shown are those of the preset and file in use."""
        return options, settings

    options, flagged = tyro.cli(command, args=argv, prog="rlco train")
    config = base.changed(asdict(flagged), "flags")
    if options.resume and origin:
        _check_same_run(origin.config, config)
    run = Run(config, options.out, origin, options.resume, keep_best=options.keep_best, publish=options.publish)
    return replace(run, mentoring=_mentoring(options)), options.json


def _sources(argv: list[str]) -> argparse.Namespace:
    """The flags that decide the defaults of all the others."""
    parser = argparse.ArgumentParser("rlco train", add_help=False, allow_abbrev=False, usage=argparse.SUPPRESS)
    parser.add_argument("--preset", choices=get_args(Preset))
    parser.add_argument("--resume", action="store_true")
    for flag in ("--out", "--config", "--init"):
        parser.add_argument(flag, type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--physics", default="fused")
    return parser.parse_known_args(argv)[0]


def _origin(sources: argparse.Namespace) -> checkpoint.Checkpoint | None:
    if sources.init:
        return revive(Policy.load(sources.init)) if sources.init.suffix == ".onnx" else checkpoint.load(sources.init)
    return checkpoint.load(sources.out) if sources.resume and sources.out else None


def _mentoring(options: Options) -> Mentoring:
    if options.resume and not options.mentors and not options.rescuer:
        return Mentoring.stored_in(options.out)
    return Mentoring.load(options.mentors, options.rescuer)


def _check_same_run(stored: Config, asked: Config) -> None:
    for name in (entry.name for entry in fields(Config) if entry.name not in _FREE_ON_RESUME):
        if getattr(stored, name) != getattr(asked, name):
            raise RlcoError(f"--resume cannot change `{name}`; start a new run from this one with --init")
