import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from unitree_go.msg import LowCmd, LowState

from rlco_policy import wire


def command(q, kp, kd):
    message = LowCmd(head=[0xFE, 0xEF], level_flag=0xFF)
    for motor in message.motor_cmd:
        motor.mode = 1
    for motor, *values in zip(message.motor_cmd, *np.broadcast_arrays(np.zeros(12) + q, kp, kd), strict=False):
        motor.q, motor.kp, motor.kd = map(float, values)
    return message


def with_stop_sentinels(message, first_slot):
    for motor in message.motor_cmd[first_slot:]:
        motor.q, motor.dq = 2.146e9, 16000.0
    return message


def c_struct(message):
    """Its fields as a C compiler lays them out, with zeros for padding. Returns the dtype and the values."""
    layout, values = [], []
    for name, kind in message.get_fields_and_field_types().items():
        value, element = getattr(message, name), kind.partition("[")[0]
        if "/" not in element:
            dtype = {"float": "float32"}.get(element, element)
        elif isinstance(value, list):
            dtype, value = c_struct(value[0])[0], [c_struct(item)[1] for item in value]
        else:
            dtype, value = c_struct(value)
        layout.append((name, dtype, (len(value),) if "[" in kind else ()))
        values.append(value)
    return np.dtype(layout, align=True), tuple(values)


def bitwise_crc(message):
    """The definition, bit by bit."""
    dtype, values = c_struct(message)
    struct = np.zeros(1, dtype)
    struct[0] = values
    crc = 0xFFFFFFFF
    for word in struct.view("u4")[:-1].tolist():
        crc ^= word
        for _ in range(32):
            crc = ((crc << 1) ^ (0x04C11DB7 if crc >> 31 else 0)) & 0xFFFFFFFF
    return crc


def random_payload(seed, size):
    """Noise in every field and in the padding. No byte is over 0x7E, so no float is a NaN."""
    return b"\0\1\0\0" + np.random.default_rng(seed).integers(1, 0x7F, size - 4, np.uint8).tobytes()


@pytest.mark.parametrize(
    ("message", "crc"),
    [
        (LowCmd(), 0x4B5A4880),
        (with_stop_sentinels(command(0, 0, 0), 0), 0x06E577CD),
        (with_stop_sentinels(command(0, 0, 3), 12), 0x5F921E08),
        (with_stop_sentinels(command(np.tile([0, 0.67, -1.3], 4), 60, 5), 12), 0x8FE6977E),
    ],
)
def test_crc_matches_the_figures_that_unitrees_code_gives(message, crc):
    assert wire.command_crc(serialize_message(message)) == crc


@pytest.mark.parametrize("seed", range(5))
def test_crc_covers_every_field_and_no_padding(seed):
    payload = random_payload(seed, wire.LOW_CMD.itemsize)
    assert wire.command_crc(payload) == bitwise_crc(deserialize_message(payload, LowCmd))


def test_encoded_command_is_what_rclpy_reads():
    q, kp, kd = np.arange(12) / 8, np.arange(12) + 20, np.arange(12) / 4
    expected = command(q, kp, kd)
    expected.crc = bitwise_crc(expected)
    assert deserialize_message(wire.CommandEncoder().encode(q, kp, kd), LowCmd) == expected


def test_a_changed_bit_spoils_the_crc():
    payload = bytearray(wire.CommandEncoder().encode(0.5, 20, 0.5))
    assert wire.has_valid_crc(bytes(payload))
    payload[100] ^= 1
    assert not wire.has_valid_crc(bytes(payload))


def assert_same_fields(view, typed):
    for name in set(view.dtype.names) - {"cdr", "first_mode", "next_mode"}:
        ours, theirs = view[name], getattr(typed, name)
        if ours.dtype.names is None:
            np.testing.assert_array_equal(ours, theirs, err_msg=name)
        elif ours.shape:
            for pair in zip(ours, theirs[:12], strict=True):
                assert_same_fields(*pair)
        else:
            assert_same_fields(ours, theirs)


@pytest.mark.parametrize(
    ("kind", "layout", "motors"), [(LowState, wire.LOW_STATE, "motor_state"), (LowCmd, wire.LOW_CMD, "motor_cmd")]
)
def test_every_field_lies_where_rclpy_puts_it(kind, layout, motors):
    typed = deserialize_message(random_payload(0, layout.itemsize), kind)
    (view,) = np.frombuffer(serialize_message(typed), layout)
    assert_same_fields(view, typed)
    assert wire.motor_modes(view) == [motor.mode for motor in getattr(typed, motors)[:12]]


def test_written_state_is_what_rclpy_reads():
    state = wire.blank_state()
    state["motor_state"]["q"], state["tick"], state["imu_state"]["temperature"] = np.arange(12), 2**32 - 1, 50
    wire.set_motor_modes(state, [0, 1] * 6)
    typed = deserialize_message(state.tobytes(), LowState)
    assert_same_fields(state, typed)
    assert [motor.mode for motor in typed.motor_state] == [0, 1] * 6 + [0] * 8


@pytest.mark.parametrize(("later", "earlier", "ms"), [(7, 5, 2), (5, 7, -2), (1, 2**32 - 1, 2), (2**32 - 1, 1, -2)])
def test_tick_difference_survives_the_wrap(later, earlier, ms):
    assert wire.tick_difference(np.uint32(later), np.uint32(earlier)) == ms


def test_state_crc_covers_every_field_and_no_padding():
    payload = random_payload(0, wire.LOW_STATE.itemsize)
    assert wire.state_crc(payload) == bitwise_crc(deserialize_message(payload, LowState))
