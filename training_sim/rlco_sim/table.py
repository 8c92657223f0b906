"""Everything about a batch of robots, as named rows of one float32 array with a column per robot.

`_w` is the world frame and `_b` the base's. Per-leg values are in the order FR, FL, RR, RL.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Generic, TypeVar

from rlco_policy import go2

SUBSTEPS = 4
PHYSICS_DT = go2.CONTROL_DT / SUBSTEPS
MAX_LATENCY = 2 * go2.CONTROL_DT
MAX_BODY_FRICTION = 0.8
"""Feet on risers, and any other part on anything, grip no better than this."""

PATCH_REACH = (0.5, 0.5, 1.0)
"""Of `Robots.foot_patch`, against turning about x, y and z."""

Array = TypeVar("Array")


def _rows(count: int = 1) -> Any:
    return field(metadata={"rows": count})


@dataclass(frozen=True)
class Robots(Generic[Array]):
    """Views of the table, [robots] or [robots, n]. Write to them in place."""

    # State: set it to reset a robot.
    position_w: Array = _rows(3)
    quaternion: Array = _rows(4)
    """w, x, y, z."""
    velocity_w: Array = _rows(3)
    angular_velocity_b: Array = _rows(3)
    joint_position: Array = _rows(12)
    joint_speed: Array = _rows(12)
    delayed_targets: Array = _rows(24)
    """The targets of the last step and of the one before."""

    # Inputs.
    target: Array = _rows(12)
    kp: Array = _rows(12)
    kd: Array = _rows(12)
    strength: Array = _rows()
    latency: Array = _rows()
    joint_friction: Array = _rows()
    payload: Array = _rows()
    centre_of_mass_shift: Array = _rows(3)
    friction: Array = _rows()
    foot_patch: Array = _rows()
    """A flattened foot resists twisting with up to this many N m per N of load, and rolling with half that."""
    restitution: Array = _rows()
    compliance: Array = _rows()
    """Of the ground, in m/N."""
    push_force_w: Array = _rows(3)
    tile: Array = _rows()

    # Written by a step. Forces are normal forces, averaged over the step.
    torque: Array = _rows(12)
    foot_force: Array = _rows(4)
    foot_wall_force: Array = _rows(4)
    """Against a riser or an edge."""
    leg_force: Array = _rows(4)
    trunk_force: Array = _rows()

    # Sensed from the state.
    velocity_b: Array = _rows(3)
    gravity_b: Array = _rows(3)
    heading: Array = _rows(2)
    """Cosine and sine of the yaw."""
    height: Array = _rows()
    """Of the base above the mean of the ground beneath it."""
    unevenness: Array = _rows()
    """The range of ground heights under and just around the robot."""
    foot_clearance: Array = _rows(4)
    foot_height_b: Array = _rows(4)
    stance_width: Array = _rows(2)
    """Between the front feet, and between the rear."""
    front_reach: Array = _rows()
    """How far ahead of the base the front feet are, on average, along the heading."""
    foot_speed: Array = _rows(4)
    """Horizontal."""
    leg_gap: Array = _rows()
    """The least distance between the axes of neighbouring calves."""


def _assign_rows() -> dict[str, range]:
    rows, start = {}, 0
    for entry in fields(Robots):
        rows[entry.name] = range(start, start + entry.metadata["rows"])
        start = rows[entry.name].stop
    return rows


ROWS = _assign_rows()
ROW_COUNT = sum(map(len, ROWS.values()))


def build_robots(of_rows: Callable[[range], Any]) -> Robots:
    return Robots(**{name: of_rows(rows) for name, rows in ROWS.items()})


def view_robots(table: Any) -> Robots:
    """For a numpy array or a torch tensor of shape [ROW_COUNT, robots]."""
    return build_robots(lambda rows: table[rows.start] if len(rows) == 1 else table[rows.start : rows.stop].T)
