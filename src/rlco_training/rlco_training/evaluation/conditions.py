"""What varies from trial to trial, and how each trial draws it."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from annotated_types import Interval

from rlco_policy.user_files import strict_schema
from rlco_sim.closed_loop import Flaws

Metres = Annotated[float, Interval(ge=0.1, le=1)]
Friction = Annotated[float, Interval(ge=0.05, le=3)]
Kilograms = Annotated[float, Interval(ge=0, le=30)]
Milliseconds = Annotated[float, Interval(ge=0, le=200)]
Fraction = Annotated[float, Interval(ge=0.1, le=2)]
Degrees = Annotated[float, Interval(ge=-45, le=45)]


@strict_schema
@dataclass(frozen=True)
class Conditions:
    """Ranges, each drawn uniformly for every trial."""

    tread_m: tuple[Metres, Metres] = (0.27, 0.33)
    friction: tuple[Friction, Friction] = (0.5, 1.0)
    payload_kg: tuple[Kilograms, Kilograms] = (0.0, 1.0)
    delay_ms: tuple[Milliseconds, Milliseconds] = (2.0, 10.0)
    strength: tuple[Fraction, Fraction] = (1.0, 1.0)
    approach_deg: tuple[Degrees, Degrees] = (-8.0, 8.0)


HARSH = Conditions(friction=(0.4, 0.8), payload_kg=(2.0, 4.0), delay_ms=(12.0, 20.0), strength=(0.8, 0.9))


@dataclass(frozen=True)
class Setup:
    """One trial's draw from the conditions."""

    seed: tuple[int, int]
    tread_m: float
    friction: float
    payload_kg: float
    delay_ms: float
    strength: float
    approach_deg: float
    gain_scale: float = 1.0
    soft_ground: bool = False
    biased_sensors: bool = False
    gripping_feet: bool = False
    """Whether feet resist twisting and rolling, as in Unitree's own MuJoCo model, rather than touch at a point."""

    def but(self, **changes: Any) -> "Setup":
        return replace(self, **changes)

    def flaws(self) -> Flaws:
        flaws = Flaws(delay=self.delay_ms / 1000, gain_scale=self.gain_scale)
        if not self.biased_sensors:
            return flaws
        rng = np.random.default_rng((*self.seed, 1))
        return replace(
            flaws,
            gyro_bias=rng.choice((-0.05, 0.05), 3).tolist(),
            imu_tilt=(math.radians(2) * rng.choice((-1, 1), 2)).tolist(),
            encoder_offset=rng.uniform(-0.035, 0.035, 12).tolist(),
        )


@dataclass(frozen=True)
class Protocol:
    """Policies that are scored under one protocol meet the same setups and the same sensor noise."""

    conditions: Conditions = Conditions()
    seed: int = 0
    effort: float = 1.0
    """Multiplies every event's number of trials."""

    def count(self, usual: int) -> int:
        return max(2, round(usual * self.effort))

    def setup(self, index: int) -> Setup:
        rng = np.random.default_rng((self.seed, index, 2))
        drawn = {name: rng.uniform(*sorted(bounds)) for name, bounds in vars(self.conditions).items()}
        return Setup((self.seed, index), **drawn)

    def setups(self, usual: int) -> list[Setup]:
        return [self.setup(index) for index in range(self.count(usual))]
