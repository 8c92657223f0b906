import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from rlco_msgs.msg import JointTarget, Proprioception
from rlco_policy import messages


@pytest.mark.parametrize(
    ("dtype", "kind"), [(messages.PROPRIOCEPTION, Proprioception), (messages.JOINT_TARGET, JointTarget)]
)
def test_raw_records_agree_with_rclpy_field_by_field(dtype, kind):
    rng, record = np.random.default_rng(0), messages.blank(dtype)
    fields = [name for name in kind.get_fields_and_field_types() if name != "stamp"]
    assert list(dtype.names) == ["cdr", "sec", "nanosec", *fields]
    for name in fields:
        record[name] = (
            rng.bytes(6).hex()
            if name.endswith("_id") and name != "walk_id"
            else rng.integers(1, 250, dtype[name].shape)
        )

    typed = deserialize_message(messages.encode(record), kind)

    assert (typed.stamp.sec, typed.stamp.nanosec) == (record["sec"], record["nanosec"])
    for name in fields:
        value = getattr(typed, name)
        np.testing.assert_array_equal(bytes(value) if dtype[name].kind == "S" else value, record[name])
    assert messages.decode(dtype, serialize_message(typed)).tobytes()[4:] == record.tobytes()[4:]
