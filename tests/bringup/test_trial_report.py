import shutil
import sqlite3
from contextlib import closing
from html.parser import HTMLParser

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin
from support.bags import MARKER, PLAIN, SWAPPED_IN, TRIAL, messages, refusal, survey, trial, trial_json, write_bag

from rlco_bringup.trial.envelope import Envelope
from rlco_bringup.trial.signals import Signal
from rlco_bringup.trial.symmetry import Symmetry
from rlco_policy import wire


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data.strip())


def states(count, change):
    """/lowstate at 500 Hz. `change` edits each state, given its time."""
    for index in range(count):
        state = wire.blank_state()
        change(state, index / 500)
        yield "/lowstate", 10**9 + 2_000_000 * index, state.tobytes()


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    bag = shutil.copytree(TRIAL, tmp_path_factory.mktemp("trials") / "<iframe> it's 50%")
    assert trial("report", bag) == 0
    return Page(bag.with_name(f"{bag.name}.html"))


def test_the_stored_trial_has_every_section(page):
    sections = {"Timeline", "Velocity", "Joints", "Torques", "Temperatures and battery", "Symmetry", "Loop timing"}
    assert sections | {"commanded", "estimated", "first.onnx", "/bridge"} <= set(page.texts)
    heading = page.texts.index("Fault at 2.80 s")
    assert page.texts[heading + 1] == "motor fault: FL_thigh_joint reports error 0x1"


def test_policy_names_marker_text_and_paths_stay_text(page):
    assert {SWAPPED_IN, MARKER, "Report on <iframe> it's 50%"} <= set(page.texts)
    assert not page.tags & {"script", "img", "iframe"}


def test_the_page_needs_nothing_outside_itself(page):
    assert all(link.startswith(("#", "data:")) for link in page.links)


def test_the_timeline_has_modes_swaps_markers_and_faults_in_order():
    events = [(event.kind, event.title) for event in survey(TRIAL).events]
    assert events == [
        ("mode", "stand"),
        ("mode", "walk"),
        ("policy", "loaded first.onnx"),
        ("policy", f"swapped to {SWAPPED_IN}"),
        ("marker", MARKER),
        ("fault", "motor fault: FL_thigh_joint reports error 0x1"),
        ("mode", "damp"),
    ]


def test_a_plain_sqlite_bag_without_definitions_has_its_fault_inferred(tmp_path, capsys):
    bag = write_bag(tmp_path / "bag", [message for message in messages() if message[0] in PLAIN], StoragePlugin.SQLITE3)
    with closing(sqlite3.connect(bag / "bag.db3")) as database:  # As Humble writes it.
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    result = trial_json(capsys, "report", bag)
    assert [event["title"] for event in result["events"]] == ["driven", "a motor reports an error", "damp"]
    assert result["events"][1]["time"] == pytest.approx(2.8, abs=0.05)


def test_a_close_up_covers_the_seconds_before_a_fall(tmp_path):
    def roll_over(state, time):
        half_roll = np.radians(10 * time) / 2
        state["imu_state"]["quaternion"] = np.cos(half_roll), np.sin(half_roll), 0, 0

    [(fault, signals)] = survey(write_bag(tmp_path / "bag", list(states(4000, roll_over)))).close_ups
    times, (roll, pitch), _, _ = signals[Signal.ATTITUDE]
    assert fault.time == pytest.approx(6.5, abs=0.01) and times[[0, -1]] == pytest.approx((2.5, 7.5), abs=0.03)
    assert roll == pytest.approx(10 * times, abs=0.1) and pitch == pytest.approx(0, abs=0.01)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("count", "value"), [(1, 0.0), (100, np.nan), (100, 3e38)])
def test_nonsense_from_the_robot_still_gives_a_report(tmp_path, capsys, count, value):
    def spoil(state, _):
        state["imu_state"]["quaternion"] = state["imu_state"]["gyroscope"] = state["power_v"] = value
        for field in ("q", "dq", "tau_est"):
            state["motor_state"][field] = value

    result = trial_json(capsys, "report", write_bag(tmp_path / "bag", list(states(count, spoil))))
    assert ("non-finite readings" in [event["title"] for event in result["events"]]) == (count > 1)


def test_an_earlier_report_is_never_overwritten(tmp_path, capsys):
    bag = write_bag(tmp_path / "bag", list(states(1, lambda *_: None)))
    (earlier := tmp_path / "bag.html").write_text("mine")
    assert "exists already" in refusal(capsys, "report", bag, "--out", earlier)
    assert trial_json(capsys, "report", bag)["report"] == str(tmp_path / "bag-2.html")
    assert earlier.read_text() == "mine"


def test_an_envelope_keeps_a_spike_and_breaks_at_a_silence():
    envelope, times = Envelope((0, 100), bins=10, channels=1), np.r_[0:30:0.01, 70:100:0.01]
    values = np.where(np.arange(len(times)) == 1500, 1000.0, 0.0)[:, None]
    for part in np.array_split(np.arange(len(times)), 7):
        envelope.add(times[part], values[part])
    curves = envelope.curves()
    np.testing.assert_allclose(curves.high[0], [0, 1000, 0, np.nan, 0, 0, 0])
    np.testing.assert_allclose(curves.mean[0], [0, 1, 0, np.nan, 0, 0, 0])


def test_symmetry_names_the_joint_pair_and_the_side_that_works_harder():
    def limp(state, _):
        state["motor_state"]["dq"], state["motor_state"]["tau_est"] = 2, 4
        state["motor_state"]["tau_est"][11] = -6  # RL_calf

    symmetry = Symmetry()
    symmetry.add(np.frombuffer(b"".join(payload for _, _, payload in states(5, limp)), wire.LOW_STATE))
    assert {name: torque.asymmetry for name, (torque, _) in symmetry.pairs().items() if torque.asymmetry} == {
        "rear calf": 40
    }
