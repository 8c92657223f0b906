"""Training one run of a study, or picking it up where it stopped, and measuring it."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import numpy as np
import torch

from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.config import Config
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.events import EVENTS
from rlco_training.evaluation.results import Metric, Result
from rlco_training.evaluation.statistics import Estimate
from rlco_training.hardware import HardwareConfig
from rlco_training.run import checkpoint
from rlco_training.run.log import read_metrics
from rlco_training.run.training import POLICY, Run, train

MEASURED_EVENTS = ("paper_trial", "gait")
CURVES = {
    Metric("episode_reward", "Episode reward", "", "higher"): "Figure 11",
    Metric("episode_length", "Episode length", "steps"): "Figure 12",
    Metric("tracking", "Tracking reward, out of 1", "", "higher"): "",
    Metric("cost", "Cost per second", "", "lower"): "",
    Metric("falls", "Share of episodes that end in a fall", "", "lower"): "",
    Metric("symmetry_error", "Symmetry error of the action", "", "lower"): "",
}
_FINAL_SHARE = 0.1


@dataclass(frozen=True)
class Measured:
    curves: dict[Metric, np.ndarray]
    """One value per iteration; NaN where no episode ended."""
    results: dict[str, Result]
    """`training`, then each measured event."""


def complete(config: Config, folder: Path) -> None:
    """Raises KeyboardInterrupt if a signal stops the run."""
    origin = checkpoint.load(folder) if any((folder / checkpoint.FOLDER).glob("*.pt")) else None
    hardware = {entry.name: getattr(config, entry.name) for entry in fields(HardwareConfig)}
    if origin and asdict(replace(origin.config, **hardware)) != asdict(config):
        raise RlcoError(f"{folder} was trained with other settings; repeat those, or choose another --out")
    if origin and origin.iteration == config.iterations and (folder / POLICY).exists():
        return
    if train(Run(config, folder, origin, resume=True)).iteration < config.iterations:
        raise KeyboardInterrupt


def forget_compiled_code() -> None:
    """Between arms. Seeds of one arm reuse its code, and the parts that arms share come back from the disk cache."""
    torch.compiler.reset()


def measure(folder: Path) -> Measured:
    rows, policy = read_metrics(folder), Policy.load(folder / POLICY)
    for row in rows:
        row["cost"] = sum(value for name, value in row.items() if name.startswith("cost/"))
    curves = {metric: np.array([row.get(metric.key, np.nan) for row in rows]) for metric in CURVES}
    tail = max(round(len(rows) * _FINAL_SHARE), 1)
    finals = {metric: Estimate(finite_mean(values[-tail:])) for metric, values in curves.items()}
    events = {name: EVENTS[name].run(policy, Protocol(effort=0.5)) for name in MEASURED_EVENTS}
    return Measured(curves, {"training": Result(finals), **events})


def finite_mean(values: np.ndarray) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else np.nan
