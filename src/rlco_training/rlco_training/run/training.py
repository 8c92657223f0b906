"""The loop of a training run: iterate, log, checkpoint and export, until done or told to stop."""

import fcntl
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event

import torch
from ruamel.yaml import YAML
from tqdm import tqdm

from rlco_policy.errors import RlcoError
from rlco_training.config import Config
from rlco_training.hardware import is_lead_rank
from rlco_training.learner.trainer import Trainer
from rlco_training.policy_writer import write_policy
from rlco_training.run.checkpoint import Checkpoint
from rlco_training.run.export import export
from rlco_training.run.judge import Judge
from rlco_training.run.log import Log
from rlco_training.run.mentoring import Mentoring
from rlco_training.task.walking import NO_EXTENSIONS, Extensions

POLICY = "policy.onnx"
_SHOWN = ("episode_reward", "tracking", "level/stairs_up")


@dataclass(frozen=True)
class Run:
    config: Config
    folder: Path
    origin: Checkpoint | None = None
    resume: bool = False
    """Carry on from `origin`, rather than fine-tune it in a new run."""
    extensions: Extensions = NO_EXTENSIONS
    keep_best: bool = False
    publish: Path | None = None
    mentoring: Mentoring = Mentoring()

    @property
    def additions(self) -> list[str]:
        """What shapes the run besides its config."""
        return self.extensions.names + self.mentoring.names


def train(run: Run) -> Checkpoint:
    """Gives the last checkpoint, which is short of the configured iterations if a signal stopped the run."""
    started = time.monotonic()
    trainer = _trainer_for(run)
    leads = is_lead_rank()
    with ExitStack() as stack:
        stop = stack.enter_context(_stop_on_signals())
        if leads:
            stack.enter_context(_claim(run))
            run.mentoring.store(run.folder)
            log = stack.enter_context(closing(Log(run.folder, trainer.iteration)))
            judge = stack.enter_context(closing(Judge(run.folder, run.keep_best, run.publish)))
        total, recorder = run.config.iterations, _Recorder(run, trainer, started)
        bar = stack.enter_context(tqdm(total=total, initial=trainer.iteration, desc=run.folder.name, disable=not leads))
        while True:
            if trainer.iteration < total:
                metrics = trainer.iterate()
                if leads:
                    log.write(trainer.iteration, {"samples": recorder.samples, "seconds": recorder.seconds, **metrics})
                bar.set_postfix({name: f"{metrics[name]:.2f}" for name in _SHOWN if name in metrics}, refresh=False)
                bar.update()
            # Ranks must leave together, whichever of them a signal reached.
            stopping = trainer.hardware.mean_over_ranks(
                torch.tensor(float(stop.is_set()), device=trainer.hardware.device)
            )
            last = trainer.iteration >= total or bool(stopping)
            if leads and (last or trainer.iteration % run.config.checkpoint_every == 0):
                checkpoint = recorder.checkpoint()
                checkpoint.save(run.folder)
                policy = export(checkpoint, str(run.folder / POLICY))
                write_policy(policy, run.folder / POLICY)
                judge.submit(policy, trainer.iteration)
            if last:
                return recorder.checkpoint()


def _trainer_for(run: Run) -> Trainer:
    if run.resume and run.origin and run.origin.extensions != run.additions:
        raise RlcoError(
            f"{run.folder} was trained with {run.origin.extensions}, not {run.additions}; "
            "resume it from the script that began it, with its folder whole"
        )
    if not run.resume and run.folder.exists() and (run.folder.is_file() or any(run.folder.iterdir())):
        raise RlcoError(f"{run.folder} already exists; pass --resume to continue it, or choose another --out")
    trainer = Trainer(run.config, run.extensions, run.mentoring.networks(run.config))
    if run.origin:
        run.origin.give_knowledge(trainer)
        if run.resume:
            run.origin.give_progress(trainer)
    return trainer


@contextmanager
def _claim(run: Run) -> Iterator[None]:
    """Holds the folder against a second trainer, and records the config in it."""
    run.folder.mkdir(parents=True, exist_ok=True)
    with (run.folder / "config.yaml").open("a" if run.resume else "x") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RlcoError(f"{run.folder} is in use by another trainer") from None
        file.truncate(0)
        YAML(typ="safe").dump(asdict(run.config), file)
        file.flush()
        yield


@contextmanager
def _stop_on_signals() -> Iterator[Event]:
    stop = Event()
    numbers = (signal.SIGINT, signal.SIGTERM)
    previous = [signal.signal(number, lambda *_: stop.set()) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler)


class _Recorder:
    """Makes checkpoints, counting samples and time on from the run's origin."""

    def __init__(self, run: Run, trainer: Trainer, started: float) -> None:
        self._run, self._trainer, origin = run, trainer, run.origin
        self._first_iteration, self._commit = trainer.iteration, _commit()
        self._first_samples, self._started = (origin.samples, started - origin.seconds) if origin else (0, started)
        self._ancestors = origin.ancestors if origin else []
        if origin and not run.resume:
            self._ancestors = [*origin.ancestors, {"iteration": origin.iteration, "config": asdict(origin.config)}]

    @property
    def samples(self) -> int:
        trainer = self._trainer
        return self._first_samples + (trainer.iteration - self._first_iteration) * trainer.samples_per_iteration

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def checkpoint(self) -> Checkpoint:
        trainer = self._trainer
        return Checkpoint(
            config=trainer.config,
            extensions=self._run.additions,
            commit=self._commit,
            hardware=trainer.hardware.describe(),
            iteration=trainer.iteration,
            samples=self.samples,
            seconds=self.seconds,
            ancestors=self._ancestors,
            agent=dict(trainer.agent.state_dict()),
            optimiser=dict(trainer.optimiser.state),
            learning_rate=float(trainer.optimiser.learning_rate),
            terrain_levels=trainer.task.terrain.level,
            command_curriculum=dict(trainer.task.commands.curriculum.state_dict()),
        )


def _commit() -> str:
    """Of the checkout that this package runs from; empty for an installed copy."""
    root = Path(__file__).resolve().parents[4]
    if not (root / ".git").exists() or not (root / "training_sim").is_dir():
        return ""
    return subprocess.run(["git", "rev-parse", "HEAD"], cwd=root, capture_output=True, text=True).stdout.strip()
