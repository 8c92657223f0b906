"""The exported file against the trainer, and stored files against today's code."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from support.training import tiny_config

from rlco_policy import frame
from rlco_policy.controller import Controller
from rlco_policy.errors import RlcoError
from rlco_policy.estimator import proprioception
from rlco_policy.policy import Policy
from rlco_training import mirror
from rlco_training.commands import export as export_command
from rlco_training.learner.trainer import Trainer
from rlco_training.run import checkpoint
from rlco_training.run.export import export
from rlco_training.run.training import Run, train

FIXTURE = Path(__file__).parents[2] / "fixtures" / "run-format-1"
PERFECT_SENSORS = {
    "observation": dict.fromkeys(("gyro_noise", "gravity_noise", "position_noise", "speed_noise"), 0),
    "randomisation": dict.fromkeys(("gyro_bias", "imu_tilt", "encoder_offset"), 0),
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(Run(tiny_config(seed=7), tmp_path_factory.mktemp("run")))


@pytest.mark.parametrize(
    "method",
    [{"symmetry": name} for name in ("none", "dup", "loss", "phase", "net")] + [{"variant": "baseline", "window": 3}],
    ids=str,
)
def test_the_same_raw_states_give_the_same_targets_in_the_trainer_and_the_policy_node(method, tmp_path):
    stored = train(Run(tiny_config(task=PERFECT_SENSORS, **method), tmp_path))
    trainer, node = Trainer(stored.config), Controller(Policy.load(tmp_path / "policy.onnx"))
    stored.give_knowledge(trainer)
    task, robots = trainer.task, trainer.task.robots
    trainer.agent.student.log_std.data.fill_(-30)
    robot, restarts = int(task.commands.velocity[:, 0].argmax()), 0
    task.time_left[robot] = 30
    for _ in range(45):
        readings = (robots.quaternion, robots.angular_velocity_b, robots.joint_position, robots.joint_speed)
        state = proprioception(*(values[robot].numpy() for values in readings))
        answer = node.step(state, task.commands.velocity[robot].numpy())
        with torch.no_grad():
            trainer.rollout.act()
            assert answer["position"] == pytest.approx(task.targets[robot, :12].numpy(), abs=1e-5)
            task.physics.step()
            task.settle()
            if task.age[robot] == 0:
                node.start()
                restarts += 1
            task.physics.observe()
            trainer.rollout.observe()
    assert restarts


def test_an_exported_net_policy_is_equivariant(trained):
    policy = export(trained, "net")
    history = policy.resting_history() + np.random.default_rng(0).normal(0, 0.5, (7, frame.FRAME_SIZE)).astype("f")
    plain, image = policy.run(history), policy.run(mirror.Reflection(mirror.FRAME)(torch.tensor(history)).numpy())
    for name, which in (
        ("joint_target", mirror.JOINTS),
        ("base_velocity", mirror.VECTOR),
        ("foot_contact", mirror.LEGS),
    ):
        assert image[name][which.source] * which.sign == pytest.approx(plain[name], abs=1e-5)
    assert image["joint_target"] != pytest.approx(plain["joint_target"], abs=1e-2)


def test_the_file_says_how_it_was_made_and_holds_no_paths(trained):
    policy = export(trained, "policy")
    provenance = policy.metadata.provenance
    assert (provenance["seed"], provenance["samples"], provenance["config"]["envs"]) == (7, 2 * 32 * 8, 32)
    assert policy.metadata.checks
    assert policy.metadata.command_limits.vx == (-1, 1)
    assert b".py" not in policy.data


def test_non_finite_weights_are_not_exported(trained):
    broken = trained.agent | {"student.actor.0.bias": torch.full((16,), torch.nan)}
    with pytest.raises(RlcoError, match="not finite"):
        export(replace(trained, agent=broken), "broken")


def test_a_stored_checkpoint_exports_its_stored_policy_and_trains_on(tmp_path):
    assert export_command.main([str(FIXTURE), "--out", str(tmp_path / "again.onnx")]) == 0
    stored, again = Policy.load(FIXTURE / "policy.onnx"), Policy.load(tmp_path / "again.onnx")
    for then, now in zip(stored.metadata.checks, again.metadata.checks, strict=True):
        assert now.joint_target == pytest.approx(then.joint_target, abs=1e-5)
    origin = checkpoint.load(FIXTURE)
    assert train(Run(replace(origin.config, iterations=3), tmp_path / "on", origin, resume=True)).iteration == 3
    with pytest.raises(RlcoError, match="already exists"):
        export_command.main([str(FIXTURE), "--out", str(tmp_path / "again.onnx")])


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_bad_checkpoints_are_refused_by_name_and_run_no_code(tmp_path):
    whole = checkpoint.newest_in(FIXTURE)
    content = torch.load(whole)
    (tmp_path / "cut.pt").write_bytes(whole.read_bytes()[:5000])
    weights = content["agent"]["student.actor.0.bias"].numpy().tobytes()
    (tmp_path / "rotten.pt").write_bytes(whole.read_bytes().replace(weights, weights[::-1]))
    torch.save(content | {"format": 2}, tmp_path / "newer.pt")
    torch.save(content | {"agent": Trap(tmp_path / "ran")}, tmp_path / "trap.pt")
    torch.save({"format": 1}, tmp_path / "bare.pt")
    causes = dict.fromkeys(("cut", "rotten", "trap", "bare"), "not a whole") | {"newer": "format 2", "no": "no such"}
    for name, cause in causes.items():
        with pytest.raises(RlcoError, match=f"{name}.pt: .*{cause}"):
            checkpoint.load(tmp_path / f"{name}.pt")
    assert not (tmp_path / "ran").exists()
