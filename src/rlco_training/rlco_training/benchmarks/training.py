"""Training speed, start-up and memory, each size in a fresh process."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import torch

from rlco_training.benchmarks.simulators import calls_per_second
from rlco_training.config import Config
from rlco_training.learner.trainer import Trainer

_WARM_UP_ITERATIONS = 2


class TrainingSpeed(NamedTuple):
    robots: int
    samples_per_second: float
    start_up_seconds: float
    """From a new Python process to the end of the first iteration, with the caches as they are."""
    peak_memory_mb: float
    """The GPU's if one is in use, else the process's."""


def training_speed(config: Config, seconds: float) -> TrainingSpeed:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, config, seconds, time.monotonic()).result()


def _measure(config: Config, seconds: float, spawned: float) -> TrainingSpeed:
    trainer = Trainer(config)
    trainer.iterate()
    start_up = time.monotonic() - spawned
    for _ in range(_WARM_UP_ITERATIONS * trainer.hardware.on_cuda):
        trainer.iterate()
    rate = trainer.samples_per_iteration * calls_per_second(trainer.iterate, seconds)
    on_cpu = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    peak = torch.cuda.max_memory_reserved() if trainer.hardware.on_cuda else on_cpu
    return TrainingSpeed(config.envs, rate, start_up, peak / 2**20)
