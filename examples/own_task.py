"""`rlco train` with one more reward term and one more terrain. Takes all the same flags."""

import sys

import numpy as np
from torch import Tensor

from rlco_sim.ground import FLAT, Ground, Slab
from rlco_training.commands.train import main
from rlco_training.task.rewards import RewardTerm
from rlco_training.task.step import Step
from rlco_training.task.terrain import TerrainKind
from rlco_training.task.walking import Extensions


def stamping(step: Step) -> Tensor:
    """Newtons over 150 on any foot."""
    return (step.robots.foot_force - 150).clamp(min=0).sum(1)


def hurdles(height: float, rng: np.random.Generator) -> Ground:
    """Bars across the 8 m tile, clear of the start at its centre."""
    return [*FLAT, *(Slab((x, x + 0.1), (-4, 4), height * rng.uniform(0.7, 1)) for x in (-3, -1.5, 1.5, 3))]


if __name__ == "__main__":
    extensions = Extensions([RewardTerm(stamping, weight=-1e-3)], [TerrainKind(hurdles, columns=2, hardest=0.15)])
    sys.exit(main(sys.argv[1:], extensions))
