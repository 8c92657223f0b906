"""How hard a recorded trial was on the hardware, as percentages of the time that any joint was at fault."""

import numpy as np

from rlco_policy import go2
from rlco_training import limits
from rlco_training.evaluation.trace import Trace


def beyond_range(trace: Trace) -> float:
    return _percent_of_time(np.abs(trace.joint_position - limits.JOINT_CENTRE) > limits.JOINT_REACH)


def beyond_torque(trace: Trace) -> float:
    return _percent_of_time(np.abs(trace.fine_torque) > limits.TORQUE)


def beyond_speed(trace: Trace) -> float:
    return _percent_of_time(np.abs(trace.fine_speed) > limits.SPEED)


def saturated(trace: Trace, strength: float) -> float:
    """Where the torque-speed curve, rather than the policy, set a motor's torque."""
    torque = trace.fine_torque / strength
    # A motor that gives nothing is being asked to go faster than it can, or for nothing at all.
    more = np.copysign(1.0, np.where(torque == 0, trace.fine_speed, torque))
    return _percent_of_time(np.isclose(torque, go2.available_torque(torque + more, trace.fine_speed)))


def _percent_of_time(at_fault: np.ndarray) -> float:
    return float(100 * at_fault.any(axis=1).mean()) if len(at_fault) else 0.0
