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


def bitwise_crc(message):
    """The definition, bit by bit, over a C struct that numpy lays out."""
    motor = np.dtype([("mode", "u1"), ("values", "5f4"), ("reserve", "3u4")], align=True)
    layout = [("start", "4u1"), ("ids", "4u4"), ("bandwidth", "u2"), ("motors", motor, 20), ("rest", "59u1")]
    struct = np.zeros(1, np.dtype([*layout, ("reserve", "u4")], align=True))
    m = message
    struct["start"], struct["ids"] = [*m.head, m.level_flag, m.frame_reserve], [*m.sn, *m.version]
    struct["bandwidth"], struct["reserve"] = m.bandwidth, m.reserve
    struct["rest"] = [m.bms_cmd.off, *m.bms_cmd.reserve, *m.wireless_remote, *m.led, *m.fan, m.gpio]
    struct["motors"]["mode"] = [c.mode for c in m.motor_cmd]
    struct["motors"]["values"] = [[c.q, c.dq, c.tau, c.kp, c.kd] for c in m.motor_cmd]
    struct["motors"]["reserve"] = [c.reserve for c in m.motor_cmd]
    crc = 0xFFFFFFFF
    for word in struct.view("u4").tolist():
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
