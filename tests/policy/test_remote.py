import struct

import pytest

from rlco_policy.remote import DAMP_CHORD, FROZEN_AFTER, Key, Radio, Remote
from rlco_policy.wire import REMOTE_TIMEOUT


def test_bytes_are_read_in_unitrees_order():
    data = struct.pack("<2sH5f16x", b"UQ", 0b10_0010_0100, 0.125, 0.25, 0.375, 0.5, 0.625)
    remote = Remote.decode(data)
    assert remote == Remote(keys=Key.L2 | Key.B | Key.START, lx=0.125, rx=0.25, ry=0.375, ly=0.625)
    assert remote.velocity == (0.625, -0.125, -0.25)
    assert Remote.decode(remote.encode()) == remote


def test_a_chord_needs_all_its_keys():
    assert Remote(Key.L2 | Key.B | Key.X).holds(DAMP_CHORD)
    assert not Remote(Key.B).holds(DAMP_CHORD)


@pytest.mark.parametrize(
    ("data", "bit_flag", "after"),
    [
        (bytes(40), 0, 0.02),
        (Remote(ly=0.5).encode(), REMOTE_TIMEOUT, 0.02),
        (Remote(ly=0.5).encode(), 0, FROZEN_AFTER + 0.02),
    ],
    ids=["cleared", "flagged", "frozen"],
)
def test_a_dropped_link_is_no_remote(data, bit_flag, after):
    radio = Radio()
    radio.listen(Remote(ly=0.25).encode(), 0, 9.9)
    assert radio.listen(Remote(ly=0.5).encode(), 0, 10.0) == Remote(ly=0.5)
    assert radio.listen(data, bit_flag, 10.0 + after) is None


def test_bytes_left_from_before_we_started_do_not_drive():
    assert Radio().listen(Remote(ly=1.0).encode(), 0, 10.0) is None
