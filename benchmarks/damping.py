"""How a robot lands when it is damped in mid-stride, with our gains and with Unitree's kd of 3 on every joint.

PYTHONPATH=tests:$PYTHONPATH python benchmarks/damping.py
"""

from pathlib import Path

import mujoco
import numpy as np
import tyro
from support.walker import Walker

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy.bridge.motors import DAMPING, SINKING, MotorCommand
from rlco_sim.robot import Robot
from rlco_training.limits import HARD_BLOW_N

_COMMAND_REACH = (1.0, 0.7, 1.3)
_STEPS_PER_BLOW = 10


def land(robot: Robot, damping: MotorCommand) -> tuple[float, float]:
    """Degrees of tilt at the end, and the hardest blow to the head or trunk."""
    forces = []
    for _ in range(round(SINKING / robot.model.opt.timestep)):
        robot.step(*damping)
        mujoco.mj_rnePostConstraint(robot.model, robot.data)
        forces.append(robot.data.cfrc_ext[robot.base, 3:].copy())
    blows = np.linalg.norm(np.reshape(forces, (-1, _STEPS_PER_BLOW, 3)).mean(1), axis=1)
    return np.degrees(np.arccos(robot.rotation[2, 2])), blows.max()


def main(policy: Path = DEFAULT_POLICY, drops: int = 600, seed: int = 0) -> None:
    """Each drop has its own command, moment in the stride, and friction from 0.5 to 1.2."""
    for name, damping in {"ours": DAMPING, "kd 3": DAMPING._replace(kd=np.full(12, 3.0))}.items():
        rng, walker, robot, landings = np.random.default_rng(seed), Walker(path=policy), Robot(), []
        for _ in range(drops):
            walker.walk(rng.uniform(-1, 1, 3) * _COMMAND_REACH * (rng.random(3) > 0.3), rng.integers(70, 95))
            mujoco.mj_copyData(robot.data, robot.model, walker.robot.data)
            robot.model.geom_friction[:, 0] = rng.uniform(0.5, 1.2)
            landings.append(land(robot, damping))
        tilt, blow = np.transpose(landings)
        print(
            f"{name}: of {drops}, {(tilt > 60).sum()} rolled over, {(tilt > 35).sum()} lean too far to stand, "
            f"and {(blow > HARD_BLOW_N).sum()} took a blow over {HARD_BLOW_N:.0f} N"
        )


if __name__ == "__main__":
    tyro.cli(main)
