import numpy as np
import pytest
from support import foreign
from support.foreign import MOTORS, assert_same_targets, description, linear_network, scaled_terms, targets_of, terms_of

from rlco_policy import frame
from rlco_policy.errors import RlcoError
from rlco_training.importing.adopt import read_contract

LAB = MOTORS["isaac_lab"]


def deploy_yaml(history=1, switches=None, **changes):
    scales = {"base_ang_vel": [0.25] * 3, "projected_gravity": None, "velocity_commands": [2, 2, 0.25]}
    scales |= {"joint_pos_rel": [1] * 12, "joint_vel_rel": [0.05] * 12, "last_action": [1] * 12}
    terms = {
        name: {"params": {}, "clip": [-0.7, 0.9], "scale": s, "history_length": history} for name, s in scales.items()
    }
    action = {"clip": None, "joint_names": [".*"], "scale": foreign.ACTION_SCALE[LAB], "offset": foreign.POSE[LAB]}
    ranges = {"lin_vel_x": [0.2, 1.5], "lin_vel_y": [-0.3, 0.3], "ang_vel_z": [-1, 1], "heading": None}
    return {
        "joint_ids_map": LAB,
        "step_dt": 0.02,
        "stiffness": foreign.KP,
        "damping": [0.5] * 12,
        "default_joint_pos": foreign.POSE[LAB],
        "commands": {"base_velocity": {"ranges": ranges}},
        "actions": {"JointPositionAction": action},
        "observations": (switches or {}) | terms,
    } | changes


def rl_sar_yaml(**changes):
    settings = {
        "model_name": "net.onnx",
        "observations": ["commands", "ang_vel", "gravity_vec", "dof_pos", "dof_vel", "actions"],
        "observations_history": [],
        "clip_obs": 0.8,
        "clip_actions_lower": -0.1 - 0.02 * np.arange(12),
        "clip_actions_upper": [0.3] * 12,
        "rl_kp": foreign.KP[LAB],
        "rl_kd": [1] * 12,
        "action_scale": foreign.ACTION_SCALE[LAB],
        "default_dof_pos": foreign.POSE[LAB],
        "joint_mapping": LAB,
        "commands_scale": [2, 2, 0.25],
    }
    return {"go2/mine": settings | {"ang_vel_scale": 0.25, "dof_pos_scale": 1, "dof_vel_scale": 0.05} | changes}


def flatten(frames, by_frame):
    """From a list of frames, each a list of terms."""
    return np.concatenate([np.concatenate(part) for part in (frames if by_frame else zip(*frames, strict=True))])


@pytest.mark.parametrize("order", MOTORS)
@pytest.mark.parametrize("by_name", [False, True])
def test_twelve_distinct_values_reach_the_right_motors(adopted, net, order, by_name):
    network, motors = linear_network(net, 45), MOTORS[order]
    policy = adopted(description(order, joint_order=foreign.JOINTS[order].split() if by_name else order))
    assert_same_targets(policy, lambda h: targets_of(network(np.concatenate(scaled_terms(h[0], motors))), motors))


@pytest.mark.parametrize("layout", ["by_frame", "by_term"])
@pytest.mark.parametrize("order", ["oldest_first", "newest_first"])
def test_history_goes_by_frame_or_by_term_in_either_direction(adopted, net, layout, order):
    def reference(history):
        frames = [scaled_terms(raw, LAB) for raw in (history if order == "oldest_first" else history[::-1])]
        return targets_of(network(flatten(frames, layout == "by_frame")), LAB)

    network = linear_network(net, 3 * 45)
    policy = adopted(description("isaac_lab", history={"length": 3, "layout": layout, "order": order}))
    assert_same_targets(policy, reference)


def test_terms_may_differ_in_order_history_and_clips(adopted, net):
    def reference(history):
        speeds = [-2 * terms_of(raw, LAB)["speed"].clip(-0.3, 0.6) for raw in history]
        seen = np.concatenate([*speeds, history[-1, frame.JOINT_POSITION][LAB]]).clip(-1, 1)
        return targets_of(network(seen).clip(-0.2, 0.2), LAB)

    network = linear_network(net, 5 * 12)
    observations = {"joint_speed": {"scale": -2, "clip": [-0.3, 0.6], "history": 4}, "absolute_joint_position": None}
    history = {"length": 1, "layout": "by_term", "order": "oldest_first"}
    changes = {"observations": observations, "history": history, "clip_observations": 1, "clip_actions": 0.2}
    assert_same_targets(adopted(description("isaac_lab", **changes)), reference)


def test_a_phase_follows_the_clock_back_through_the_history_and_stops_at_rest(adopted, net):
    network = linear_network(net, 6)
    observations = {"phase": {"period": 0.6, "still_below": 0.1}}
    history = {"length": 3, "layout": "by_frame", "order": "newest_first"}
    policy = adopted(description("isaac_lab", observations=observations, history=history))
    frames = policy.resting_history()
    frames[:, frame.COMMAND] = [(0.05, 0.05, 0), (0, 0, -0.2), (0.5, 0, 0)]
    newest, older = 2 * np.pi * np.array([1.0, 0.98]) / 0.6
    seen = np.array([np.sin(newest), np.cos(newest), np.sin(older), np.cos(older), 0, 0])
    assert policy.run(frames, clock=1.0)["joint_target"] == pytest.approx(targets_of(network(seen), LAB), abs=1e-5)


@pytest.mark.parametrize("use_gym_history", [False, True])
@pytest.mark.parametrize("scale_first", [False, True])
def test_unitrees_deploy_yaml_keeps_its_meaning(adopted, net, use_gym_history, scale_first):
    def frame_of(raw):
        if scale_first:
            return [term.clip(-0.7, 0.9) for term in scaled_terms(raw, LAB)]
        scales = (0.25, 1, np.array([2, 2, 0.25]), 1, 0.05, 1)
        return [s * term.clip(-0.7, 0.9) for s, term in zip(scales, terms_of(raw, LAB).values(), strict=True)]

    network = linear_network(net, 2 * 45, batch=1, opset=11)
    policy = adopted(deploy_yaml(2, {"use_gym_history": use_gym_history, "scale_first": scale_first}))
    assert_same_targets(policy, lambda h: targets_of(network(flatten(list(map(frame_of, h)), use_gym_history)), LAB))
    assert vars(policy.metadata.command_limits) == {"vx": (0, 1.5), "vy": (-0.3, 0.3), "wz": (-1, 1)}


def test_unitrees_action_clip_bounds_the_targets_and_its_terms_may_sit_in_a_group(adopted, net, notices):
    linear_network(net, 45, gain=10)
    document = deploy_yaml(observations={"obs": deploy_yaml()["observations"]})
    document["actions"]["JointPositionAction"]["clip"] = np.add.outer(foreign.POSE[LAB], [-0.01, 0.02])
    policy = adopted(document)
    offsets = policy.run(policy.resting_history())["joint_target"] - foreign.POSE
    assert (offsets.min(), offsets.max()) == pytest.approx((-0.01, 0.02), abs=1e-6)
    assert "clipped last action" in notices[0]


@pytest.mark.parametrize("priority", ["time", "term"])
def test_rl_sars_config_keeps_its_meaning(adopted, net, notices, priority):
    def reference(history):
        frames = [scaled_terms(history[-1 - age], LAB) for age in (0, 1, 4)]
        seen = flatten([[terms[i] for i in (2, 0, 1, 3, 4, 5)] for terms in frames], priority == "time")
        return targets_of(network(seen.clip(-0.8, 0.8)).clip(-0.1 - 0.02 * np.arange(12), 0.3), LAB)

    network = linear_network(net, 3 * 45)
    policy = adopted(rl_sar_yaml(observations_history=[0, 1, 4], observations_history_priority=priority))
    assert_same_targets(policy, reference)
    assert "no command limits" in notices[0]


def test_rl_sars_rate_comes_from_its_base_file(adopted, tmp_path):
    foreign.write_description(tmp_path / "base.yaml", {"go2": {"dt": 0.005, "decimation": 2}})
    with pytest.raises(RlcoError, match="made for 100 Hz"):
        adopted(rl_sar_yaml())


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        (deploy_yaml(switches={"base_lin_vel": {}, "height_scan": {}}), "`base_lin_vel` .* or `height_scan`"),
        (rl_sar_yaml(observations=["lin_vel", "commands"]), "cannot supply `lin_vel`"),
        (description(observations={"foot_contact": None}), "cannot supply `foot_contact`"),
        (description(observations={"gravty": None}), "`gravty`; known: angular_velocity"),
        (deploy_yaml(switches={"gait_phase": {}}), "`gait_phase`"),
        (deploy_yaml(step_dt=0.01), "100 Hz"),
        (deploy_yaml(joint_ids_map=[0] * 12), "joint_ids_map: must hold each"),
        (deploy_yaml(actions={"JointVelocityAction": {}}), "not JointVelocityAction"),
        (deploy_yaml(history=65), "history_length"),
        (deploy_yaml(observations={"a": {"last_action": {}}, "b": {"joint_pos": {}}}), "several groups"),
        (deploy_yaml(observations={"joint_pos": {"params": {"asset_cfg": {"joint_ids": [1, 0]}}}}), "joint_ids"),
        (rl_sar_yaml(observations_history=[0, 1]), "observations_history_priority"),
        (rl_sar_yaml(clip_actions_upper=[-5] * 12), "lower action clip is above"),
        (description(joint_order="isaac_lab"), "_joint at .* rad, outside its range"),
        (description(joint_order="alphabetical"), "joint_order: must be one of"),
        (description(history={"length": 5}), "history.layout"),
        (description(observations={"command": {"scale": [1, 2]}}), "`command` has 3 values"),
        (description(observations={"command": {"scael": 2}}), "command.scael: unknown key"),
        (description(observations={"phase": None}), "needs a period"),
        (description(observations={}), "no observations"),
        (description(action_scale=0), "action scale is zero"),
        (description(clip_actions=-1), "clip_actions: the low end is above"),
        (description(kp=5000), "kp.0"),
        (description(kd=[1, 2]), "kd"),
        ({}, "joint_order"),
    ],
)
def test_a_bad_description_gets_one_line_with_the_file_and_the_cause(adopted, net, document, complaint):
    linear_network(net, 45)
    with pytest.raises(RlcoError, match=f"^[^\n]*config.yaml[^\n]*({complaint})[^\n]*$"):
        adopted(document)


def test_a_description_as_windows_saves_it_means_the_same(tmp_path):
    text = foreign.FIXTURE.read_text().replace("0.05", "5e-2").replace("kp: 20", "kp: 20.0").replace("\n", "\r\n")
    (tmp_path / "saved.yaml").write_bytes(text.encode("utf-8-sig"))
    assert read_contract(tmp_path / "saved.yaml") == read_contract(foreign.FIXTURE)
