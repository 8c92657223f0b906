import numpy as np
import onnx
import pytest
import torch
from onnx import helper
from support.foreign import MOTORS, assert_same_targets, description, linear_network, scaled_terms, targets_of
from support.policies import onnx_model, policy_bytes
from torch import nn
from torch.jit._script import script

from rlco_policy.errors import RlcoError

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit")


def mlp(size=45):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(size, 32), nn.ELU(), nn.Linear(32, 12))


class Normalised(nn.Module):
    """Isaac Lab's export: the running normaliser, then the actor."""

    def __init__(self):
        super().__init__()
        self.actor = mlp()
        self.register_buffer("mean", torch.randn(45))
        self.register_buffer("std", torch.rand(45) + 0.5)

    def forward(self, x):
        return self.actor((x - self.mean) / (self.std + 0.01))


class Recurrent(nn.Module):
    """Like legged_gym's and Isaac Lab's recurrent exports, it keeps its memory in a buffer."""

    def __init__(self):
        super().__init__()
        self.cell, self.actor = nn.GRUCell(45, 8), mlp(8)
        self.register_buffer("memory", torch.zeros(1, 8))

    def forward(self, x):
        self.memory[:] = self.cell(x, self.memory)
        return self.actor(self.memory)


class Smoothing(nn.Module):
    """Its state is a plain attribute, which no list of buffers shows."""

    def __init__(self):
        super().__init__()
        self.actor, self.last = mlp(), torch.zeros(1, 12)

    def forward(self, x):
        self.last = 0.5 * self.last + self.actor(x)
        return self.last


def scripted(module, folder):
    script(module).save(folder / "policy_1.pt")
    return folder / "policy_1.pt"


def through(network, order="legged_gym"):
    motors = MOTORS[order]
    return lambda history: targets_of(network(np.concatenate(scaled_terms(history[0], motors))), motors)


@pytest.mark.parametrize(("order", "build"), [("legged_gym", mlp), ("isaac_lab", Normalised)])
def test_torchscript_imports_and_says_that_it_runs_code(adopted, tmp_path, notices, order, build):
    module = build()
    policy = adopted(description(order), scripted(module, tmp_path))
    assert_same_targets(policy, through(lambda seen: module(torch.tensor(seen).float()).tolist(), order))
    assert "runs the code inside" in notices[0]


@pytest.mark.parametrize(
    ("build", "complaint"),
    [
        (Recurrent, r"hidden state \(`memory`\)"),
        (Smoothing, "hidden state"),
        (lambda: mlp(48), "does not run on the description's 45 observations"),
        (lambda: nn.Linear(45, 29), "one output of 12 actions"),
    ],
)
def test_unusable_torchscript_is_refused_with_the_reason(adopted, tmp_path, build, complaint):
    with pytest.raises(RlcoError, match=complaint):
        adopted(description(), scripted(build(), tmp_path))


def test_no_code_runs_from_a_checkpoint_or_from_a_file_called_onnx(adopted, tmp_path, net, notices):
    torch.save(mlp().state_dict(), tmp_path / "model_1500.pt")
    with pytest.raises(RlcoError, match="a training checkpoint"):
        adopted(description(), tmp_path / "model_1500.pt")
    scripted(mlp(), tmp_path).rename(net)
    with pytest.raises(RlcoError, match="not a whole ONNX"):
        adopted(description())
    assert not notices


def test_weights_in_a_file_beside_the_network_are_taken_in(adopted, net):
    network = linear_network(net, 45)
    onnx.save(onnx.load(net), net, save_as_external_data=True, location="net.onnx.data", size_threshold=0)
    assert_same_targets(adopted(description()), through(network))
    net.with_suffix(".onnx.data").unlink()
    with pytest.raises(RlcoError, match="weights that it keeps in another file"):
        adopted(description())


def test_the_networks_own_names_shapes_and_extra_outputs_do_not_matter(adopted, net):
    weights = np.random.default_rng(0).normal(size=(45, 12))
    nodes = [
        helper.make_node("MatMul", ["history", "weights"], ["actions"]),
        helper.make_node("Neg", ["actions"], ["joint_target"]),
    ]
    outputs = {"joint_target": [1, 12], "actions": [1, 12]}
    net.write_bytes(onnx_model(nodes, {"history": [1, 45]}, outputs, {"weights": weights}).SerializeToString())
    assert_same_targets(adopted(description()), through(lambda seen: seen @ weights))


def onnx_bytes(nodes, inputs, weights=0.0):
    nodes = [helper.make_node("MatMul", ["obs", "weights"], ["mean"]), *(helper.make_node(*node) for node in nodes)]
    constants = {"weights": np.full((inputs["obs"][0], 12), weights)}
    return onnx_model(nodes, inputs, {"actions": [12]}, constants).SerializeToString()


PLAIN = [("Identity", ["mean"], ["actions"])]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (onnx_bytes([("Add", ["mean", "h_in"], ["actions"])], {"obs": [45], "h_in": [12]}), "`h_in`.*hidden state"),
        (onnx_bytes([("RandomNormalLike", ["mean"], ["actions"])], {"obs": [45]}), "random actions"),
        (onnx_bytes(PLAIN, {"obs": [48]}), "takes 48 observations, but the description gives 45"),
        (onnx_bytes(PLAIN, {"obs": [45]}, np.nan), "not finite"),
        (onnx_bytes([("Mystery", ["mean"], ["actions"])], {"obs": [45]}), "does not run"),
        (onnx_bytes(PLAIN, {"obs": [45]})[:-200], "not a whole"),
        (policy_bytes(), "already an RLCO policy"),
        (b"", "not a whole"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not a whole"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_onnx_file_gets_one_line_with_the_file_and_the_cause(adopted, net, data, complaint):
    net.write_bytes(data)
    with pytest.raises(RlcoError, match=f"^[^\n]*net.onnx: [^\n]*{complaint}[^\n]*$"):
        adopted(description())
