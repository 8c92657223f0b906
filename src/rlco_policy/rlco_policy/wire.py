"""Unitree's LowState and LowCmd as numpy views of their serialised (CDR) bytes: far faster than typed messages.

Field names are Unitree's, and the motor arrays hold the legs' twelve of the twenty slots.
`np.frombuffer(b"".join(payloads), LOW_STATE)` reads many messages at once.
"""

import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlco_policy import messages

MOTORS = 12
MOTOR_RUNNING = 1

# Bits of LowState.bit_flag.
COMMAND_TIMEOUT = 0x01
REMOTE_TIMEOUT = 0x20
MOTOR_TIMEOUT = 0x80

_SLOTS = 20
_HEAD = (0xFE, 0xEF)
_LOW_LEVEL = 0xFF


def _layout(size: int, **fields: tuple[int, Any]) -> np.dtype:
    offsets, formats = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "offsets": offsets, "formats": formats, "itemsize": size})


# CDR aligns each number where C aligns whole structs, so the first motor's `mode` byte is out of step with the rest.
# A motor's record therefore starts at `q` and ends with the next motor's mode. `motor_modes` puts them in order.
_MOTOR_STATE = _layout(
    48,
    q=(0, "f4"),
    dq=(4, "f4"),
    ddq=(8, "f4"),
    tau_est=(12, "f4"),
    temperature=(28, "i1"),
    lost=(32, "u4"),
    reserve=(36, "2u4"),
    next_mode=(44, "u1"),
)
_MOTOR_CMD = _layout(36, q=(0, "f4"), dq=(4, "f4"), tau=(8, "f4"), kp=(12, "f4"), kd=(16, "f4"), next_mode=(32, "u1"))
_IMU_STATE = np.dtype(
    [("quaternion", "4f4"), ("gyroscope", "3f4"), ("accelerometer", "3f4"), ("rpy", "3f4"), ("temperature", "i1")]
)
_BMS_STATE = _layout(
    44,
    status=(2, "u1"),
    soc=(3, "u1"),
    current=(4, "i4"),
    cycle=(8, "u2"),
    bq_ntc=(10, "2i1"),
    mcu_ntc=(12, "2i1"),
    cell_vol=(14, "15u2"),
)
LOW_STATE = _layout(
    1180,
    cdr=(0, "4u1"),
    head=(4, "2u1"),
    imu_state=(28, _IMU_STATE),
    first_mode=(81, "u1"),
    motor_state=(84, (_MOTOR_STATE, MOTORS)),
    bms_state=(1040, _BMS_STATE),
    foot_force=(1084, "4i2"),
    tick=(1100, "u4"),
    wireless_remote=(1104, "40u1"),
    bit_flag=(1144, "u1"),
    power_v=(1156, "f4"),
    power_a=(1160, "f4"),
    crc=(1176, "u4"),
)
LOW_CMD = _layout(
    812,
    cdr=(0, "4u1"),
    head=(4, "2u1"),
    level_flag=(6, "u1"),
    first_mode=(26, "u1"),
    motor_cmd=(28, (_MOTOR_CMD, MOTORS)),
    bms_cmd=(744, _layout(4, off=(0, "u1"))),
    gpio=(802, "u1"),
    crc=(808, "u4"),
)
_COMMAND_MODE_BYTES = [26, *range(60, 60 + 36 * (_SLOTS - 1), 36)]


def read_state(payload: bytes) -> np.void:
    return messages.decode(LOW_STATE, payload)


def read_command(payload: bytes) -> np.void:
    return messages.decode(LOW_CMD, payload)


def blank_state() -> np.void:
    """A writable LowState, upright and with its motors running. Publish its `tobytes()`."""
    state = messages.blank(LOW_STATE)
    state["head"] = _HEAD
    state["imu_state"]["quaternion"][0] = 1
    set_motor_modes(state, MOTOR_RUNNING)
    return state


def motor_modes(message: np.void) -> list[int]:
    """Of a LowState or a LowCmd."""
    motors = message["motor_state" if message.dtype == LOW_STATE else "motor_cmd"]
    return [int(message["first_mode"]), *motors["next_mode"][:-1].tolist()]


def set_motor_modes(state: np.void, modes: ArrayLike) -> None:
    each = np.broadcast_to(modes, MOTORS)
    state["first_mode"], state["motor_state"]["next_mode"][:-1] = each[0], each[1:]


def tick_difference(later: int, earlier: int) -> int:
    """Signed milliseconds between two ticks, also across the counter's wrap."""
    return (int(later) - int(earlier) + 2**31) % 2**32 - 2**31


class CommandEncoder:
    """Writes PD commands. Speed targets, feed-forward torque, `bms_cmd.off` and `gpio` cannot be anything but zero."""

    def __init__(self) -> None:
        self._command = command = messages.blank(LOW_CMD)
        command["head"], command["level_flag"] = _HEAD, _LOW_LEVEL
        self._bytes = np.asarray(command.base).view(np.uint8)
        self._bytes[_COMMAND_MODE_BYTES] = MOTOR_RUNNING
        self._q, self._kp, self._kd = (command["motor_cmd"][name] for name in ("q", "kp", "kd"))

    def encode(self, q: ArrayLike, kp: ArrayLike, kd: ArrayLike) -> bytes:
        self._q[:], self._kp[:], self._kd[:] = q, kp, kd
        self._command["crc"] = command_crc(self._bytes.data)
        return self._bytes.tobytes()


def _crc_order(layout: np.dtype, motors: str, padding: list[int], motor_padding: list[int]) -> np.ndarray:
    """For each byte that the CRC reads, its place in the payload. The CRC reads the C struct, word by word."""
    order = np.arange(layout.itemsize - 4)
    first_mode, stride = layout.fields["first_mode"][1], layout[motors].base.itemsize  # type: ignore[index]
    first_motor = first_mode // 4 * 4
    order[:first_motor] += 4  # The payload has a header, but less padding: from the first motor on, the two agree.
    order[first_motor] = first_mode
    slots = order[first_motor : first_motor + _SLOTS * stride].reshape(_SLOTS, stride)
    order[padding] = slots[:, motor_padding] = 0  # Padding counts as zero, which the payload's first byte is.
    return order.reshape(-1, 4)[:, ::-1].flatten()


_COMMAND_CRC_ORDER = _crc_order(LOW_CMD, "motor_cmd", [22, 23, 803], [1, 2, 3])
_STATE_CRC_ORDER = _crc_order(
    LOW_STATE, "motor_state", [22, 23, 77, 78, 79, 1145, 1146, 1147, 1154, 1155], [1, 2, 3, 33, 34, 35]
)
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _crc(payload: bytes | memoryview, order: np.ndarray) -> int:
    """Unitree's CRC is CRC-32/MPEG-2, which is zlib's with the bits reversed going in and coming out."""
    covered = np.frombuffer(payload, np.uint8).take(order).tobytes()
    reflected = zlib.crc32(covered.translate(_REVERSED_BITS)) ^ 0xFFFFFFFF
    return int.from_bytes(reflected.to_bytes(4, "little").translate(_REVERSED_BITS), "big")


def command_crc(payload: bytes | memoryview) -> int:
    return _crc(payload, _COMMAND_CRC_ORDER)


def state_crc(payload: bytes) -> int:
    """A Go2 may leave it out, so no state is refused for it."""
    return _crc(payload, _STATE_CRC_ORDER)


def has_valid_crc(payload: bytes) -> bool:
    return command_crc(payload) == int(read_command(payload)["crc"])
