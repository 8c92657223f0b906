import json
from pathlib import Path

import onnx
import pytest
from support import foreign

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy import go2
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy
from rlco_training.commands.adopt import main


@pytest.fixture
def run(tmp_path, net):
    def run(document, *options, out=tmp_path / "out.onnx"):
        config = foreign.write_description(tmp_path / "config.yaml", document)
        return main([str(net), "--config", str(config), "--out", str(out), *options])

    return run


@pytest.fixture
def walker_description(net):
    """The shipped policy stripped to a bare network, whose observations are raw and whose actions are offsets."""
    shipped, model = Policy.load(DEFAULT_POLICY), onnx.load(DEFAULT_POLICY)
    del model.metadata_props[:]
    model = onnx.compose.add_prefix(model, "raw_")
    shift = shipped.resting_history()
    shift[:, :9] = 0
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(value.astype("f"), name)
        for name, value in (("shift", shift), ("pose", shipped.default_pose))
    )
    model.graph.node.insert(0, onnx.helper.make_node("Add", ["obs", "shift"], ["raw_history"]))
    model.graph.node.append(onnx.helper.make_node("Sub", ["raw_joint_target", "pose"], ["actions"]))
    model.graph.input[0].name = "obs"
    next(output for output in model.graph.output if output.name == "raw_joint_target").name = "actions"
    onnx.save(model, net)
    return foreign.description(
        "unitree",
        **{"kp": shipped.kp, "kd": shipped.kd, "default_pose": shipped.default_pose, "action_scale": 1},
        observations=dict.fromkeys(foreign.description()["observations"]),
        history={"length": shipped.history_length, "layout": "by_frame", "order": "oldest_first"},
    )


def test_a_real_walker_is_imported_walked_and_reported(run, walker_description, tmp_path, capsys):
    assert run(walker_description, "--json", "--limits", "0.3", "0.5", "1") == 0
    printed, policy = json.loads(capsys.readouterr().out), Policy.load(tmp_path / "out.onnx")
    assert printed["id"] == policy.id and printed["walk"]["passed"]
    assert printed["walk"]["moves"][1]["achieved"] == pytest.approx([0.3, 0, 0], abs=0.12)
    assert policy.metadata.checks and policy.metadata.provenance["imported_from"] == "net.onnx"


def test_a_wrong_description_that_makes_it_fall_is_a_failure(run, walker_description, capsys):
    walker_description["observations"] |= {"gravity": {"scale": -3}, "angular_velocity": {"scale": -8}}
    with pytest.raises(RlcoError, match=r"went down.*off a robot"):
        run(walker_description)
    assert "went down" in capsys.readouterr().out


def test_a_policy_that_stands_but_does_not_follow_commands_is_called_out(run, net, capsys):
    foreign.linear_network(net, 45, gain=0)
    assert run(foreign.description()) == 0
    out, err = capsys.readouterr()
    assert "Walk FAILED" in out and "off its command while walking forward" in err


def test_nothing_is_overwritten_unasked_and_never_an_input(run, net, tmp_path):
    foreign.linear_network(net, 45, gain=0)
    out = tmp_path / "out.onnx"
    out.write_text("mine")
    for document, options, destination, complaint in [
        (foreign.description(), (), out, "exists"),
        (foreign.description(kp=-1), ("--force",), out, "kp"),
        (foreign.description(), ("--force",), net, "one of the inputs"),
        (foreign.description(), ("--force",), tmp_path, "is a folder"),
    ]:
        with pytest.raises(RlcoError, match=complaint):
            run(document, *options, out=destination)
    assert out.read_text() == "mine"
    assert run(foreign.description(), "--force") == 0 and len(Policy.load(out).kp) == len(go2.JOINT_NAMES)


def test_the_manuals_example_is_the_tested_one():
    assert foreign.FIXTURE.read_text() in (Path(__file__).parents[3] / "docs" / "importing.md").read_text()
