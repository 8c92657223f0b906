import json
import os
import signal
import subprocess

import numpy as np
import pytest
from support.rig import TappedCable
from support.stack import RLCO, free_domain

from rlco_bringup.commission.procedure import commission, to_the_end
from rlco_bringup.commission.prompts import Task
from rlco_bringup.commission.rehearsal import CONDITIONS
from rlco_bringup.commission.session import Session
from rlco_bringup.simulation.conditions import Conditions
from rlco_policy import go2, wire
from rlco_policy.bridge.link import DAMPING_PAYLOAD
from rlco_policy.kinematics import foot_positions
from rlco_policy.remote import DAMP_CHORD

LEGS = ["front right", "front left", "rear right", "rear left"]


class Workshop(TappedCable):
    """An operator who answers by looking at the simulated legs. `wiring` is the real joint behind each slot."""

    def __init__(self, wiring=range(12), sign=1, tasks=None, **conditions):
        super().__init__(Conditions(**conditions))
        self._wiring, self._sign, self._tasks = list(wiring), sign, CONDITIONS | (tasks or {})
        self.session = Session(self, self.send, self.call)

    def send(self, payload):
        super().send(payload)
        self.session.guards.link.hear(payload, self.now)  # as DDS does

    def assign(self, task):
        self.inject(**self._tasks[task])
        self._answer = True

    def ask(self, question):
        change = np.zeros(12)
        change[self._wiring] = self._sign * (self.go2.robot.joint_position - go2.STANDING_POSE)
        before, after = foot_positions(go2.STANDING_POSE), foot_positions(go2.STANDING_POSE + change)
        leg = np.linalg.norm(after - before, axis=1).argmax()
        forward, left, up = after[leg] - before[leg]
        seen = {"left": left, "right": -left, "backward": -forward, "forward": forward, "straighten": -1.5 * up}
        self._answer = f"the {LEGS[leg]} leg" in question and max(seen, key=seen.get) in question.split(" leg ")[1]

    def answer(self):
        return self._answer

    def findings(self):
        session = self.session
        for _ in to_the_end(session, commission(session, dict)):
            for _ in range(2):
                if state := self.advance(session.guards, session.handover):
                    session.on_state(state, self.now)
            session.now = self.now
        return {finding.name: finding for finding in session.findings}


def failures(findings):
    return [name for name, finding in findings.items() if not finding.ok]


@pytest.mark.parametrize(
    ("when_commands_stop", "radio", "flag", "reaction", "remote"),
    [
        ("hold", "cleared", True, "the last command holds", "the bytes clear, flag 0x20 is set"),
        ("slack", "frozen", False, "the legs sag after 3", "the bytes keep the stick, flag 0x20 is not set"),
    ],
)
def test_a_sound_robot_passes_gently_and_its_unknowns_are_measured(when_commands_stop, radio, flag, reaction, remote):
    workshop = Workshop(
        when_commands_stop=when_commands_stop, radio_flag=flag, tasks={Task.DROP_RADIO: {"radio": radio}}
    )
    findings = workshop.findings()
    assert failures(findings) == [] and findings.keys() >= set(go2.JOINT_NAMES)
    assert reaction in findings["when commands stop"].result and remote in findings["remote, radio off"].result
    assert findings["a bad CRC"].result.startswith("ignored; flag 0x01 rises after 2")
    assert findings["/lowstate"].result.startswith("50")
    assert findings["command to torque"].result == "2 ms there and back"
    commands = np.frombuffer(b"".join(workshop.sent), wire.LOW_CMD)["motor_cmd"]
    assert commands["kp"].max() <= 8 and workshop.sent[-1] == DAMPING_PAYLOAD
    assert (workshop.go2.tally.fights, workshop.go2.tally.released_standing) == (0, False)


@pytest.mark.parametrize(
    ("miswiring", "wrong"),
    [
        ({"wiring": [3, 4, 5, 0, 1, 2, *range(6, 12)]}, go2.JOINT_NAMES[:6]),
        ({"sign": np.repeat([1, -1], [11, 1])}, ["RL_calf_joint"]),
    ],
    ids=["legs swapped", "a sign reversed"],
)
def test_a_wrong_order_or_sign_fails_by_name(miswiring, wrong):
    findings = Workshop(**miswiring).findings()
    assert failures(findings) == [*wrong, "stopped"] and "do not walk" in findings["stopped"].result


@pytest.mark.parametrize(
    ("on_hanging", "reason"),
    [({}, "hang free"), ({"hung": True, "radio": "on", "remote_keys": int(DAMP_CHORD)}, "L2+B")],
    ids=["left on the ground", "damp chord"],
)
def test_it_stops_with_limp_legs(on_hanging, reason):
    workshop = Workshop(tasks={Task.HANG: on_hanging})
    assert reason in workshop.findings()["stopped"].result
    assert workshop.sent[-1] == DAMPING_PAYLOAD and (workshop.go2.conditions.hung or workshop.go2.robot.height < 0.2)


def test_without_a_robot_it_sends_nothing_and_names_the_cure():
    workshop = Workshop(state="silent")
    assert "rlco doctor" in workshop.findings()["stopped"].result
    assert (workshop.sent, workshop.calls) == ([], [])


def test_the_command_rehearses_over_ros_and_ctrl_c_reports_what_it_has():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"ROS_DOMAIN_ID": free_domain()}
    with subprocess.Popen([*RLCO, "commission", "--sim", "--json"], env=environment, text=True, **pipes) as process:
        print("y", "perhaps", " Yes\r", "y", "n", sep="\n", file=process.stdin, flush=True)
        assert any("straighten" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        report = json.load(process.stdout)
    results = {finding["name"]: finding["ok"] for finding in report["findings"]}
    assert (results["FR_hip_joint"], results["FR_thigh_joint"], results["stopped"]) == (True, False, False)
    assert (process.returncode, report["passed"], report["findings"][-1]["result"]) == (1, False, "interrupted")
