"""How often a policy fails on ordinary stairs. A score that passes at 8 trials in 10 cannot see one fall in 100.

PYTHONPATH=tests:$PYTHONPATH python benchmarks/house_stairs.py
"""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import tyro
from support.walker import FallError, Walker

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_bringup.simulation.worlds import on_the_floor, staircase
from rlco_policy.go2 import CONTROL_DT
from rlco_sim.obstacles import Track


def cross(policy: Path, seed: int) -> str:
    """Up a flight and down another, in twice the time that the command implies."""
    rng = np.random.default_rng(seed)
    rise, tread, speed, friction = rng.uniform((0.14, 0.26, 0.3, 0.6), (0.2, 0.32, 1.0, 1.1))
    track = staircase(Track(x=rng.uniform(1, 1.5), y=(-6, 6)), rise, steps=6, tread=tread)
    walker = Walker(rng.uniform(-0.15, 0.15), policy, ground=on_the_floor(track), friction=friction)
    robot, steering = walker.robot, rng.choice((0, 1.5))
    walker.walk(np.zeros(3), 25)
    for _ in range(round((4 + 2 * track.x / speed) / CONTROL_DT)):
        try:
            walker.step(np.array([speed, 0, -steering * robot.rotation[1, 0]]))
        except FallError:
            return "fell"
        if robot.position_w[0] > track.x + 0.4:
            return "crossed"
    return "stalled"


def main(policy: Path = DEFAULT_POLICY, crossings: int = 1000, first_seed: int = 0) -> None:
    """Risers of 14 to 20 cm, treads of 26 to 32 cm, 0.3 to 1 m/s and friction 0.6 to 1.1. Half are steered."""
    with ProcessPoolExecutor() as pool:
        ends = Counter(pool.map(partial(cross, policy), range(first_seed, first_seed + crossings)))
    print(f"of {crossings}, {ends['fell']} tilted past 60 degrees and {ends['stalled']} stalled")


if __name__ == "__main__":
    tyro.cli(main)
