"""The serialised form of the two messages on the control path, as numpy records. Needs no ROS.

Each dtype is its `.msg` file behind the CDR header. `record.tobytes()` is what a publisher sends, and
`np.frombuffer(b"".join(payloads), dtype)` reads many at once, each payload cut to `dtype.itemsize`.
"""

import time

import numpy as np

from rlco_policy.frame import FRAME_SIZE

_LITTLE_ENDIAN_CDR = (0, 1, 0, 0)
_PREFIX = [("cdr", "u1", 4), ("sec", "<i4"), ("nanosec", "<u4"), ("tick", "<u4")]

PROPRIOCEPTION = np.dtype(
    [
        *_PREFIX,
        ("sequence", "<u4"),
        ("angular_velocity", "<f4", 3),
        ("gravity", "<f4", 3),
        ("joint_position", "<f4", 12),
        ("joint_speed", "<f4", 12),
        ("bit_flag", "<u4"),
        ("wireless_remote", "u1", 40),
    ]
)
JOINT_TARGET = np.dtype(
    [
        *_PREFIX,
        ("walk_id", "<u4"),
        ("step", "<u4"),
        ("position", "<f4", 12),
        ("kp", "<f4", 12),
        ("kd", "<f4", 12),
        ("frame", "<f4", FRAME_SIZE),
        ("base_velocity", "<f4", 3),
        ("foot_contact", "<f4", 4),
        ("blend", "<f4"),
        ("compute_time", "<f4"),
        ("policy_id", "S12"),
        ("outgoing_id", "S12"),
    ]
)


def blank(dtype: np.dtype) -> np.void:
    """A writable record of zeros."""
    record = np.zeros(1, dtype)[0]
    record["cdr"] = _LITTLE_ENDIAN_CDR
    return record


def decode(dtype: np.dtype, payload: bytes) -> np.void:
    """A read-only view of `payload`."""
    return np.frombuffer(payload, dtype, count=1)[0]


def encode(record: np.void) -> bytes:
    """Stamps `record` with the time of day."""
    record["sec"], record["nanosec"] = divmod(time.time_ns(), 10**9)
    return record.tobytes()
