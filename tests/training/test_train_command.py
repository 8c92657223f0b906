"""`rlco train` as users call it."""

import json
import os
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from support.policies import policy_file
from support.training import TINY
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.commands.train import main
from rlco_training.config import Config, preset
from rlco_training.learner.trainer import Trainer
from rlco_training.run import checkpoint
from rlco_training.run.log import read_metrics
from rlco_training.run.revival import revive

ROOT = Path(__file__).parents[2]


@pytest.fixture
def flags(tmp_path):
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY))
    return ["--config", str(tmp_path / "tiny.yaml"), "--device", "cpu", "--out", str(tmp_path / "run")]


def test_a_run_leaves_its_files_and_is_never_overwritten(flags, tmp_path, capsys):
    assert main([*flags, "--seed", "3", "--ppo.learning-rate", "2e-3", "--json"]) == 0
    printed, run = capsys.readouterr(), tmp_path / "run"
    assert "the preset is `cpu`" in printed.err
    assert Policy.load(Path(json.loads(printed.out)["policy"])).metadata.provenance["seed"] == 3
    assert Config().with_file(run / "config.yaml").ppo.learning_rate == 2e-3
    board = EventAccumulator(str(run / "tensorboard")).Reload()
    assert [e.value for e in board.Scalars("tracking")] == pytest.approx([r["tracking"] for r in read_metrics(run)])
    before = (run / "policy.onnx").read_bytes()
    with pytest.raises(RlcoError, match="already exists"):
        main(flags)
    assert (run / "policy.onnx").read_bytes() == before


def test_resuming_after_a_crash_carries_on_from_the_checkpoint(flags, tmp_path):
    run = tmp_path / "run"
    main([*flags, "--iterations", "3", "--checkpoint-every", "2"])
    checkpoint.newest_in(run).unlink()
    with (run / "metrics.jsonl").open("a") as log:
        log.write('{"iteration": 4, "tra')
    with pytest.raises(RlcoError, match="cannot change `seed`"):
        main(["--out", str(run), "--resume", "--seed", "5"])
    assert main(["--out", str(run), "--resume", "--iterations", "4"]) == 0
    assert [(row["iteration"], row["samples"]) for row in read_metrics(run)] == [(i, i * 256) for i in (1, 2, 3, 4)]
    assert checkpoint.load(run).optimiser["step"] == 4 * 2


def test_init_fine_tunes_in_a_new_run(flags, tmp_path):
    main(flags)
    tune = ["--init", str(tmp_path / "run"), "--ppo.learning-rate", "1e-9", "--ppo.target-kl", "0", "0", "--envs", "48"]
    main([*tune, "--ppo.critic-rate", "0", "--out", str(tmp_path / "tuned")])
    first, tuned = checkpoint.load(tmp_path / "run"), checkpoint.load(tmp_path / "tuned")
    assert all(torch.allclose(tuned.agent[name], weights, atol=1e-6) for name, weights in first.agent.items())
    assert (tuned.samples, tuned.ancestors[0]["config"]["envs"]) == (2 * 8 * (32 + 48), 32)
    assert read_metrics(tmp_path / "tuned")[0]["cost_weight"] > read_metrics(tmp_path / "run")[-1]["cost_weight"]
    with pytest.raises(RlcoError, match="networks differ"):
        main([*tune, "--window", "3", "--out", str(tmp_path / "other")])


@pytest.mark.parametrize("method", [[], ["--symmetry", "phase"], ["--variant", "baseline"]])
def test_init_takes_a_policy_file_in_place_of_its_checkpoint(flags, method, tmp_path):
    main([*flags, *method, "--task.commands.raise-above", "0", "--task.commands.raise-step", "0.2"])
    source = tmp_path / "run" / "policy.onnx"
    still = ["--ppo.learning-rate", "1e-9", "--ppo.target-kl", "0", "0", "--task.commands.raise-step", "0"]
    main(["--init", str(source), *still, "--out", str(tmp_path / "tuned")])
    first, tuned = Policy.load(source), Policy.load(tmp_path / "tuned" / "policy.onnx")
    history = first.resting_history() + 0.1
    assert tuned.run(history)["joint_target"] == pytest.approx(first.run(history)["joint_target"], abs=1e-5)
    assert tuned.command_limits == pytest.approx(first.command_limits, abs=0.011) and first.command_limits.max() > 2
    assert tuned.metadata.provenance["fine_tuned_from"][0]["config"] == first.metadata.provenance["config"]
    assert [policy.metadata.provenance["config"]["threads"] for policy in (first, tuned)] == [1, 0]


def test_init_grows_a_policy_file_and_takes_it_as_a_mentor(flags, tmp_path):
    main(flags)
    source = str(tmp_path / "run" / "policy.onnx")
    larger = ["--window", "9", "--network.actor", "24", "--network.reward-critic", "8", "8"]
    still = ["--ppo.learning-rate", "1e-9", "--ppo.target-kl", "0", "0"]
    main(["--init", source, "--mentors", source, *larger, *still, "--out", str(tmp_path / "grown")])
    first, grown = Policy.load(Path(source)), Policy.load(tmp_path / "grown" / "policy.onnx")
    assert [len(policy.resting_history()) for policy in (first, grown)] == [7, 10]
    before, after = (policy.run(policy.resting_history() + 0.1)["joint_target"] for policy in (first, grown))
    assert after == pytest.approx(before, abs=1e-5)


def test_a_policy_file_always_starts_on_the_same_terrain_levels():
    first, second = (revive(Policy.load(DEFAULT_POLICY)).terrain_levels for _ in range(2))
    assert first.equal(second) and len(first.unique()) > 1


def test_the_shipped_policy_waits_for_its_new_critics():
    origin = revive(Policy.load(DEFAULT_POLICY))
    trainer = Trainer(origin.config.changed({"envs": 32, "iterations": 2, "ppo": {"critic_rate": 0}}, "test"))
    new_critic = trainer.agent.reward_critic[0].bias.clone()
    origin.give_knowledge(trainer)
    assert all(now.equal(origin.agent[name]) for name, now in trainer.agent.student.state_dict().items())
    assert not trainer.agent.reward_critic[0].bias.equal(new_critic) and trainer.iteration == 0


@pytest.mark.parametrize("optimiser", ["muon", "adam"])
def test_new_critics_reach_the_shipped_policys_returns(optimiser):
    origin = revive(Policy.load(DEFAULT_POLICY))
    trainer = Trainer(origin.config.changed({"envs": 64, "iterations": 20, "ppo": {"optimiser": optimiser}}, "test"))
    origin.give_knowledge(trainer)
    values = trainer.rollout.appraise()[0][:, 0].detach()
    returns = trainer.rollout.batch.returns[:, 0]
    assert float(values.mean()) == pytest.approx(float(returns.mean()), rel=0.1)
    assert values.std() > 0.6 * returns.std()


def test_init_refuses_a_policy_from_another_trainer(tmp_path):
    with pytest.raises(RlcoError, match="only a policy that `rlco train` made"):
        main(["--init", str(policy_file(tmp_path / "other.onnx")), "--out", str(tmp_path / "tuned")])


def test_a_run_keeps_its_mentors_and_resumes_only_with_them(flags, tmp_path):
    run, mentor = tmp_path / "run", tmp_path / "mentor" / "policy.onnx"
    main([*flags, "--network.actor", "8", "--out", str(mentor.parent)])
    main([*flags, "--mentors", str(mentor), "--rescuer", str(mentor)])
    name = Policy.load(mentor).id
    mentor.unlink()
    assert main(["--out", str(run), "--resume", "--iterations", "3"]) == 0
    assert [row["loss/imitation"] > 0 for row in read_metrics(run)] == [True] * 3
    assert Policy.load(run / "policy.onnx").metadata.provenance["extensions"] == [f"mentor {name}", f"rescuer {name}"]
    for stored in (run / "rescuer.onnx", run / "mentors" / f"{name}.onnx"):
        stored.unlink()
        with pytest.raises(RlcoError, match=f"trained with .*mentor {name}"):
            main(["--out", str(run), "--resume", "--iterations", "4"])


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--window", "3"], "needs this run's `window`, 3, or less, but it has 15"),
        (["--window", "15", "--task.control.kp", "33"], "needs this run's `task.control`, .*kp=33"),
        (["--symmetry", "phase"], "--symmetry phase"),
        ([str(DEFAULT_POLICY)], "the same top speed"),
    ],
)
def test_a_mentor_that_does_not_fit_is_refused_before_any_work(flags, more, cause, tmp_path):
    with pytest.raises(RlcoError, match=f"default.onnx.*{cause}"):
        main([*flags, "--mentors", str(DEFAULT_POLICY), *more])
    assert not (tmp_path / "run").exists()


def test_a_rescuer_needs_a_mentor(flags):
    with pytest.raises(RlcoError, match="--rescuer takes over from --mentors"):
        main([*flags, "--rescuer", str(DEFAULT_POLICY)])


def test_a_fine_tune_starts_no_faster_than_its_checkpoint_ended(flags, tmp_path):
    main([*flags, "--ppo.learning-rate", "2e-5", "--ppo.target-kl", "0", "0"])
    tune = ["--init", str(tmp_path / "run"), "--ppo.learning-rate", "1e-2", "--ppo.target-kl", "9", "9"]
    main([*tune, "--out", str(tmp_path / "tuned")])
    assert [row["learning_rate"] for row in read_metrics(tmp_path / "tuned")] == pytest.approx([2e-5, 2e-5 * 1.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ppo:\n  lerning_rate: 1e-3", "ppo.lerning_rate: unknown key"),
        ("envs: 0", "envs: .*greater than or equal to 1"),
        ("envs: 1\nppo: {steps: 2}", "minibatches"),
        ("envs: 200000\nppo: {steps: 99}", "over the limit"),
        ("task: {terrain: {levels: 20, flat_columns: 12, boxes: {columns: 12}}}", "600 tiles"),
        ("ppo: {discount: .nan}", "ppo.discount"),
        ("symmetry: nett", "symmetry: .*'net'"),
        ("task: {randomisation: {friction: [2, 1]}}", "friction: the low end is above the high end"),
        ("network: {actor: [33]}", "network.actor.0: .*multiple of 2"),
    ],
)
def test_a_bad_setting_is_refused_by_name_before_any_work(text, cause, tmp_path):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(RlcoError, match=f"bad.yaml: .*{cause}"):
        main(["--config", str(tmp_path / "bad.yaml"), "--out", str(tmp_path / "run")])
    assert not (tmp_path / "run").exists()


def test_a_config_as_people_save_it_reads_the_same(tmp_path):
    text = "\ufeffenvs: 64.0\nlosses:\n  # temporal: 1\nppo:\n  learning_rate: 2e-3\ntask:\n  control: {kp: 30}\n"
    (tmp_path / "mine.yaml").write_text(text, newline="\r\n")
    clean = {"envs": 64, "ppo": {"learning_rate": 0.002}, "task": {"control": {"kp": 30.0}}}
    assert preset("cpu").with_file(tmp_path / "mine.yaml") == preset("cpu").changed(clean, "")


@pytest.mark.parametrize("path", sorted((ROOT / "examples").rglob("*.yaml")), ids=lambda path: path.name)
def test_each_example_recipe_reads(path):
    assert preset("cpu").with_file(path) != preset("cpu")


def test_a_stored_config_still_reads():
    stored = ROOT / "tests" / "fixtures" / "run-format-1"
    assert Config().with_file(stored / "config.yaml") == checkpoint.load(stored).config


def test_ctrl_c_saves_and_exports_and_a_second_trainer_is_kept_out(flags, tmp_path):
    run = tmp_path / "run"
    command = [
        Path(sys.executable).with_name("rlco"),
        "train",
        *flags,
        "--iterations",
        "99999",
        "--checkpoint-every",
        "3",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not (run / "policy.onnx").exists():
                time.sleep(0.1)
            with pytest.raises(RlcoError, match="in use"):
                main(["--out", str(run), "--resume"])
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert Policy.load(run / "policy.onnx").metadata.provenance["iteration"] == len(read_metrics(run))


def test_the_documented_example_adds_a_reward_and_a_terrain(flags, tmp_path, monkeypatch):
    example = ROOT / "examples" / "own_task.py"
    monkeypatch.setattr(sys, "argv", [str(example), *flags])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(example), run_name="__main__")
    rows = read_metrics(tmp_path / "run")
    assert min(row["reward/stamping"] for row in rows) < 0
    assert "level/hurdles" in rows[0]
    assert example.read_text() in (ROOT / "docs" / "training.md").read_text()
    with pytest.raises(RlcoError, match="stamping"):
        main(["--out", str(tmp_path / "run"), "--resume"])


RANK_SCRIPT = """
import os, sys, torch
from rlco_training.commands import train
from rlco_training.learner.trainer import Trainer

def iterate(self, plain=Trainer.iterate):
    metrics = plain(self)
    shared = [self.weights.vector, self.optimiser.learning_rate, *self.task.commands.curriculum.buffers()]
    torch.save([*shared, self.rollout.batch.action], f"rank{os.environ['RANK']}.pt")
    return metrics

Trainer.iterate = iterate
sys.exit(train.main(sys.argv[1:]))
"""


def test_two_ranks_keep_their_weights_and_curricula_in_step(flags, tmp_path):
    (tmp_path / "rank.py").write_text(RANK_SCRIPT)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    command = [*torchrun, *rendezvous, "rank.py", *flags, "--iterations", "3", "--task.commands.raise-above", "0.05"]
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    assert subprocess.check_output(command, cwd=tmp_path, env=loopback, text=True, timeout=300).count("wrote") == 1
    (*first, first_actions), (*second, second_actions) = (torch.load(tmp_path / f"rank{rank}.pt") for rank in (0, 1))
    assert all(map(torch.equal, first, second))
    assert first[2] > 0
    assert not torch.equal(first_actions, second_actions)
    assert checkpoint.load(tmp_path / "run").samples == 3 * 256 * 2
