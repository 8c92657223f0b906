from signal import SIGHUP, SIGINT, SIGTERM

import pytest

from rlco_policy.shutdown import StopRequest


@pytest.mark.parametrize(
    ("signals", "urgent"),
    [
        ([(SIGINT, 0), (SIGINT, 0.3)], True),
        ([(SIGTERM, 0), (SIGINT, 0.3)], True),
        ([(SIGINT, 0), (SIGINT, 0.01)], False),
        ([(SIGHUP, 0), (SIGHUP, 0.3), (SIGTERM, 0.6)], False),
    ],
)
def test_only_a_deliberate_second_ctrl_c_is_urgent(signals, urgent):
    stop = StopRequest()
    for number, now in signals:
        stop.on_signal(number, now)
    assert (stop.requested, stop.urgent) == (True, urgent)
    assert not stop.overdue(4.0) and stop.overdue(4.9)
