import time
from pathlib import Path

import pytest
from support.stack import Stack

FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


@pytest.mark.skipif(FAKETIME is None, reason="needs Debian's libfaketime")
def test_the_robot_walks_on_when_the_wall_clock_jumps(tmp_path, monkeypatch):
    """As when a Jetson that booted with the wrong date first reaches a time server."""
    offset = tmp_path / "offset"
    offset.write_text("+0")
    monkeypatch.setenv("LD_PRELOAD", str(FAKETIME))
    monkeypatch.setenv("FAKETIME_TIMESTAMP_FILE", str(offset))
    monkeypatch.setenv("FAKETIME_CACHE_DURATION", "1")
    monkeypatch.setenv("FAKETIME_DONT_FAKE_MONOTONIC", "1")
    monkeypatch.setenv("FAKETIME_FORCE_MONOTONIC_FIX", "0")
    # libfaketime 0.9.10 breaks the system call behind Python 3.11's sleep.
    (tmp_path / "sitecustomize.py").write_text(
        "import select, time; time.sleep = lambda s: select.select([], [], [], s)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with Stack() as stack:
        stack.start_walking()
        stack.drive(0.5)
        for jump in (3600, -3600):
            (tmp_path / "next").write_text(f"{jump:+}")
            (tmp_path / "next").replace(offset)
            stack.wait_for(lambda jump=jump: abs(stack.status.stamp.sec - time.time() - jump) < 60)
            goal = stack.truth.pose.pose.position.x + 0.7
            stack.wait_for(lambda goal=goal: stack.truth.pose.pose.position.x > goal)
        assert stack.status.mode == "walk"
