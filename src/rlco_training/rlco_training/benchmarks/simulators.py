"""The fused kernel beside MuJoCo: the same robot, PD gains, 5 ms substeps and jittering targets, on flat ground."""

import time
from collections.abc import Callable

import mujoco
import numpy as np
import torch
from mujoco import rollout

from rlco_policy import go2
from rlco_sim.ground import FLAT
from rlco_sim.mjcf import build_spec
from rlco_sim.table import PHYSICS_DT, SUBSTEPS
from rlco_training.hardware import Hardware

_STEPS = 50
_JITTER_RAD = 0.15
_MUJOCO_ROBOTS_PER_THREAD = 32


def fused_rate(hardware: Hardware, robots: int, seconds: float) -> float:
    """Control steps per second."""
    physics = hardware.back_end()(robots, [FLAT], (8, 8))
    target = torch.as_tensor(physics.robots.target)
    jittered = [target + _JITTER_RAD * torch.randn_like(target) for _ in range(8)]

    def run() -> None:
        for step in range(_STEPS):
            target.copy_(jittered[step % len(jittered)])
            physics.step()
        target[0, 0].item()  # Waits for a GPU.

    return robots * _STEPS * calls_per_second(run, seconds)


def mujoco_rate(threads: int, seconds: float) -> float:
    """At its fastest: its threaded C rollout with no Python between steps, a plane, and the cheaper friction cone."""
    spec = build_spec([], "spheres", PHYSICS_DT)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_PYRAMIDAL, 1
    for motor in spec.actuators:
        motor.set_to_position(kp=30, kv=0.75)
    model, robots = spec.compile(), threads * _MUJOCO_ROBOTS_PER_THREAD
    start = np.r_[0, 0, 0, 0.34, 1, 0, 0, 0, go2.STANDING_POSE, np.zeros(model.nv)]
    targets = np.random.default_rng(0).normal(go2.STANDING_POSE, _JITTER_RAD, (robots, _STEPS, 12)).repeat(SUBSTEPS, 1)
    data = [mujoco.MjData(model) for _ in range(threads)]
    return robots * _STEPS * calls_per_second(lambda: rollout.rollout(model, data, start, targets), seconds)


def calls_per_second(function: Callable[[], object], seconds: float) -> float:
    """After one call to warm up."""
    function()
    calls, started = 0, time.perf_counter()
    while calls == 0 or time.perf_counter() - started < seconds:
        function()
        calls += 1
    return calls / (time.perf_counter() - started)
