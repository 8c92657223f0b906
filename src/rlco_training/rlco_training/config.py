"""Everything that shapes a training run. Each field is a flag of `rlco train` and a key of its YAML file."""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le

from rlco_policy.user_files import read_yaml, strict_schema, validate
from rlco_training.hardware import HardwareConfig, uses_cuda
from rlco_training.learner.method import Method
from rlco_training.learner.objective import LossConfig
from rlco_training.learner.ppo import PpoConfig
from rlco_training.task.walking import TaskConfig

Preset = Literal["default", "paper", "cpu"]
_PRESETS = Path(__file__).parent / "presets"
_LEAST_MINIBATCH = 8
_MOST_SAMPLES = 2**23


@strict_schema
@dataclass(frozen=True)
class Config(Method, HardwareConfig):
    iterations: Annotated[int, Ge(1), Le(10**7)] = 6000
    envs: Annotated[int, Ge(1), Le(2**18)] = 4096
    """Robots, on each rank."""
    seed: Annotated[int, Ge(0), Le(2**32)] = 0
    checkpoint_every: Annotated[int, Ge(1)] = 500
    """Iterations."""
    ppo: PpoConfig = PpoConfig()
    losses: LossConfig = LossConfig()
    task: TaskConfig = TaskConfig()

    def __post_init__(self) -> None:
        if self.envs * self.ppo.steps < _LEAST_MINIBATCH * self.ppo.minibatches:
            raise ValueError(f"envs x ppo.steps must give each of ppo.minibatches {_LEAST_MINIBATCH} samples")
        if self.envs * self.ppo.steps > _MOST_SAMPLES:
            raise ValueError(f"envs x ppo.steps is over the limit of {_MOST_SAMPLES:,} samples an iteration")

    def changed(self, changes: dict[str, Any], source: object) -> "Config":
        """With nested `changes` laid over it, checked."""
        return validate(Config, _merged(asdict(self), changes), source)

    def with_file(self, path: Path | None) -> "Config":
        return self.changed(read_yaml(path), path) if path else self


def preset(name: Preset) -> Config:
    return Config().with_file(None if name == "default" else _PRESETS / f"{name}.yaml")


def fitting_preset(hardware: HardwareConfig) -> Preset:
    if uses_cuda(hardware):
        return "default"
    print("No GPU in use, so the preset is `cpu`; --preset chooses another.", file=sys.stderr)
    return "cpu"


def _merged(base: Any, changes: Any) -> Any:
    if not isinstance(base, dict):
        return changes
    if changes is None:  # A YAML section whose lines are all commented out.
        return base
    if not isinstance(changes, dict):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
