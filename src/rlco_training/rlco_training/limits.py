"""The soft limits that RLCO's costs defend and that evaluation counts breaches of. Arrays are in motor order."""

from rlco_policy import go2

RANGE_FRACTION = 0.9
TORQUE_FRACTION = 0.85
SPEED_FRACTION = 0.8
HARD_BLOW_N = 300.0
"""On the head or trunk, as a mean over a control step."""

JOINT_CENTRE = (go2.JOINT_UPPER + go2.JOINT_LOWER) / 2
JOINT_REACH = RANGE_FRACTION * (go2.JOINT_UPPER - go2.JOINT_LOWER) / 2
"""How far a joint may go from its centre."""
TORQUE = TORQUE_FRACTION * go2.TORQUE_LIMIT
SPEED = SPEED_FRACTION * go2.SPEED_LIMIT
