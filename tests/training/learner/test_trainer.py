"""What each variant trains, and where its gradients go."""

import pytest
import torch
from support.training import tiny_config, tiny_trainer

from rlco_policy import frame
from rlco_sim.ground import FLAT
from rlco_training import mirror
from rlco_training.learner import ppo
from rlco_training.learner.layers import MirroredLinear, mlp
from rlco_training.learner.trainer import Trainer
from rlco_training.task.rewards import RewardTerm
from rlco_training.task.terrain import TerrainKind
from rlco_training.task.walking import Extensions

ALWAYS = {"spread", "policy", "value", "entropy", "sensitivity"}
CONTRAST = {"diagonal", "off_diagonal", "temporal"}
PRIVILEGED = {"privileged", "estimation"}


def reached_by(trainer, loss):
    named = dict(trainer.agent.named_parameters())
    gradients = torch.autograd.grad(loss, list(named.values()), retain_graph=True, materialize_grads=True)
    return {name.removeprefix("student.").split(".")[0] for name, g in zip(named, gradients, strict=True) if g.any()}


def collected(**changes):
    trainer = tiny_trainer(**changes)
    trainer.rollout.collect(torch.tensor(1.0))
    return trainer, trainer.rollout.batch


@pytest.mark.parametrize(
    ("variant", "losses", "costs"),
    [
        ("baseline", set(), False),
        ("costnet", set(), True),
        ("contrasnet", CONTRAST, False),
        ("asymmetricnet", PRIVILEGED, False),
        ("rlco", CONTRAST | PRIVILEGED, True),
    ],
)
def test_each_variant_has_its_own_parts(variant, losses, costs):
    trainer = tiny_trainer(variant=variant, symmetry="none", network={"first_std": 5})
    metrics = trainer.iterate()
    assert {name.removeprefix("loss/") for name in metrics if name.startswith("loss/")} == ALWAYS | losses
    assert bool(trainer.rollout.batch.returns[:, 1].any()) == costs
    inputs = trainer.rollout.batch.inputs
    values, blinded = (trainer.agent.appraise(seen)[0] for seen in (inputs, inputs._replace(truth=inputs.truth * 0)))
    assert torch.equal(values, blinded) == (not losses & PRIVILEGED)


def test_the_temporal_loss_reaches_the_policy_and_the_encoder():
    trainer, batch = collected(losses={"redundancy": 0})
    assert reached_by(trainer, trainer.objective.of_student(batch).contrastive) == {
        "actor",
        "fusion",
        "history_encoder",
        "projector",
    }


def test_a_stop_gradient_leaves_the_encoder_only_what_comes_through_the_action():
    trainer, batch = collected(losses={"stop_gradient": True})
    assert "actor" in reached_by(trainer, trainer.objective.of_student(batch).contrastive)
    trainer.agent.student.actor[-1].weight.data.zero_()
    assert "history_encoder" not in reached_by(trainer, trainer.objective.of_student(batch).contrastive)


def test_actor_and_critics_share_nothing_and_the_teacher_learns_through_the_reward_critic():
    trainer, batch = collected()
    values, _ = trainer.agent.appraise(batch.inputs)
    action = trainer.agent.student.decide(batch.history, batch.phase).action
    assert reached_by(trainer, action.square().sum()) == {"actor", "fusion", "history_encoder"}
    assert reached_by(trainer, values[:, 0].sum()) == {"reward_critic", "privileged_encoder", "terrain_encoder"}
    assert reached_by(trainer, values[:, 1].sum()) == {"cost_critic"}
    assert reached_by(trainer, values[:, 2].sum()) == {"spread_critic"}


def test_a_separate_clip_bounds_the_contrastive_gradient(monkeypatch):
    heavy = {"redundancy": 1e4, "temporal": 1e4}
    norms = []
    for clip in (0, 1e-3):
        trainer = tiny_trainer(losses=heavy | {"contrastive_clip": clip}, ppo={"gradient_clip": 1e3})
        gradients = []
        monkeypatch.setattr(trainer.optimiser, "step", gradients.append)
        trainer.iterate()
        norms.append(gradients[-1].norm())
    assert norms[1] < 10 < 999 < norms[0]


@pytest.mark.parametrize("window", [0, 3, 9])
def test_the_later_window_is_the_next_steps_history(window):
    _, batch = collected(window=window)
    later = torch.cat([batch.history[:, frame.FRAME_SIZE :], batch.next_frame], 1)[:-32]
    assert batch.history.shape[1] == 45 * (window + 1)
    assert torch.equal(later[batch.continues[:-32]], batch.history[32:][batch.continues[:-32]])


@pytest.mark.parametrize("symmetry", ["none", "phase", "net"])
def test_stored_probabilities_are_the_policys_own(symmetry):
    trainer, batch = collected(symmetry=symmetry, gait_period=0.08)
    report = trainer.objective.of_student(batch).report
    assert float(report["policy"]) == pytest.approx(0, abs=1e-5)
    student = trainer.agent.student
    mean, log_std = student.decide(batch.history, batch.phase).action, student.log_std.repeat(4)
    assert (ppo.log_probability(batch.action, mean, log_std) - batch.log_probability).abs().max() < 1e-5


def test_effort_is_charged_for_only_late_in_a_run():
    def effort(age):
        schedule = {"first_economy": 0.04, "economical_at": 100, "polished_at": 1}
        trainer = tiny_trainer(task={"rewards": schedule})
        trainer.inherited_iterations = age
        metrics = trainer.iterate()
        return torch.tensor([metrics["reward/transport"], metrics["reward/torque_chatter"]])

    full = effort(100)
    for age, share in ((0, 0.04), (50, 0.2), (500, 1)):
        assert (effort(age) / full).tolist() == pytest.approx([share] * 2, rel=1e-4)


def test_terms_and_grounds_of_one_name_are_logged_apart():
    terms = [RewardTerm(lambda step: torch.ones_like(step.unevenness), weight) for weight in (1, 2, 3)]
    grounds = [TerrainKind(lambda size, rng: FLAT, columns=1, hardest=0.1)] * 2
    trainer = Trainer(tiny_config(), Extensions(terms, grounds))
    trainer.task.terrain.level.copy_(trainer.task.terrain.kind)
    metrics = trainer.iterate()
    assert [metrics[f"reward/<lambda>{tail}"] for tail in ("", "-2", "-3")] == [1, 2, 3]
    assert [metrics[f"level/<lambda>{tail}"] for tail in ("", "-2")] == [2, 3]


def test_training_raises_the_reward():
    trainer = tiny_trainer(envs=256, iterations=30, ppo={"steps": 24, "epochs": 2, "minibatches": 4})
    totals = [sum(v for name, v in trainer.iterate().items() if name.startswith("reward/")) for _ in range(30)]
    assert sum(totals[-5:]) / 5 > sum(totals[2:7]) / 5 + 0.1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_gpu_paths_steps_compile_without_graph_breaks_and_give_the_same_update(monkeypatch):
    real_compile = torch.compile
    monkeypatch.setattr(torch, "compile", lambda *args, **options: real_compile(*args, **options, backend="eager"))
    compiled, plain = (tiny_trainer(compile=setting).iterate() for setting in ("on", "off"))
    assert compiled == pytest.approx(plain, rel=1e-4, abs=1e-6)


def test_an_iteration_reads_no_value_back_until_it_reports():
    """A CUDA graph cannot capture a read."""
    trainer = tiny_trainer(ppo={"epochs": 2})
    trainer.iterate()
    with torch.profiler.profile() as profile:
        trainer.learn()
    # Only the CPU's own `std` reads a value back inside itself.
    called = {event.name for event in profile.events() if getattr(event.cpu_parent, "name", "") != "aten::std"}
    assert "aten::addmm" in called
    assert not called & {"aten::item", "aten::nonzero"}


def test_padding_a_layer_for_tensor_cores_changes_neither_its_output_nor_its_gradient():
    layer, values = MirroredLinear(mirror.FRAME, mirror.JOINTS), torch.randn(5, 45)
    plain, padded = layer(values), layer.aligned(values)
    assert torch.allclose(padded, plain, atol=1e-6)
    gradients = [torch.autograd.grad(result.square().sum(), layer.weight)[0] for result in (plain, padded)]
    assert torch.allclose(*gradients, atol=1e-5)


def test_a_large_batch_gets_the_outputs_and_gradients_of_torchs_own_layers():
    torch.manual_seed(0)
    network = mlp(mirror.FRAME, [32, 16], mirror.JOINTS)
    values = torch.randn(512, 45) * torch.logspace(-3, 2, 512)[:, None]
    with torch.profiler.profile() as profile:
        together = network(values)
    assert not {event.name for event in profile.events()} & {"aten::elu_", "aten::addmm"}
    apart = torch.cat([network(part) for part in values.chunk(8)])
    assert torch.allclose(together, apart, atol=1e-5)
    gradients = (torch.autograd.grad(result.square().mean(), [*network.parameters()]) for result in (together, apart))
    assert all(torch.allclose(*pair, atol=1e-5) for pair in zip(*gradients, strict=True))


def test_float16_gives_the_gradient_of_float32(monkeypatch):
    exact, half = (tiny_trainer(precision=name, losses={"sensitivity": 0}) for name in ("float32", "float16"))
    exact.rollout.collect(torch.tensor(1.0))
    for copy, values in zip(half.rollout.batch, exact.rollout.batch, strict=True):
        copy.copy_(values)
    gradients = []
    for trainer in (exact, half):
        monkeypatch.setattr(trainer.optimiser, "step", gradients.append)
        trainer._learn_from(torch.arange(256))
    assert (gradients[0] - gradients[1]).norm() < 0.01 * gradients[0].norm()


def test_a_float16_gradient_that_overflows_is_dropped_until_the_scale_has_fallen(monkeypatch):
    trainer, batch = collected(precision="float16")
    batch.returns.add_(500)
    gradients = []
    monkeypatch.setattr(trainer.optimiser, "step", gradients.append)
    for _ in range(8):
        trainer._learn_from(torch.arange(256))
    assert not gradients[0].any()
    assert float(gradients[-1].norm()) == pytest.approx(trainer.config.ppo.gradient_clip, rel=1e-3)


def test_the_student_is_taught_the_teachers_latents_of_the_same_step():
    trainer, batch = collected()
    assert torch.allclose(batch.teacher, trainer.agent.appraise(batch.inputs)[1], atol=1e-5)


def test_the_kl_of_one_small_step_is_not_lost_in_bfloat16s_rounding():
    def kl(rate):
        one_step = {"learning_rate": rate, "minibatches": 1}
        return tiny_trainer(precision="bfloat16", ppo=one_step, network={"first_std": 0.05}).iterate()["kl"]

    assert kl(1e-3) / kl(1e-4) == pytest.approx(100, rel=0.2)
