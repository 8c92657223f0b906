import numpy as np
import pytest
from support.policies import policy_bytes
from support.walker import Walker, retuned

from rlco_policy import frame, go2
from rlco_policy.controller import Controller
from rlco_policy.errors import RlcoError
from rlco_policy.estimator import proprioception
from rlco_policy.policy import Policy
from rlco_policy.swapper import BLEND_STEPS, PROBATION_STEPS, SHADOW_STEPS

POSE = go2.STANDING_POSE
STILL = (0, 0, 0)


def policy(name, **options):
    return Policy(policy_bytes(**options), name)


def reacting(name, column, gain, **options):
    """Adds `gain` times one column of the newest frame to every target."""
    weights = np.zeros((45, 12))
    weights[column] = gain
    return policy(name, weights=weights, **options)


def run(controller, steps, spin=0.0, command=STILL, quaternion=(1, 0, 0, 0), pose=POSE):
    """`spin` is the gyro's x, which is column 0 of a frame."""
    readings = proprioception(quaternion, (spin, 0, 0), pose, np.zeros(12))
    return np.array([controller.step(readings, command) for _ in range(steps)])


def swapping_to(newcomer, steps=0):
    controller = Controller(policy("old"))
    run(controller, 3)
    controller.swapper.offer(newcomer)
    run(controller, steps)
    return controller


def test_a_frame_is_the_readings_the_command_and_the_previous_target():
    controller = Controller(policy("offset", target=POSE + 0.1))
    readings = proprioception((1, 0, 0, 0), (1, 2, 3), np.arange(12), -np.arange(12))
    first, second = (controller.step(readings, (0.4, 0.5, 0.6))["frame"] for _ in range(2))
    np.testing.assert_allclose(first, [1, 2, 3, 0, 0, -1, 0.4, 0.5, 0.6, *range(12), *range(0, -12, -1), *POSE], 1e-6)
    np.testing.assert_allclose(second[frame.PREVIOUS_TARGET], POSE + 0.1, atol=1e-6)


def test_history_is_oldest_first_and_a_new_walk_forgets_it_and_the_clock():
    weights = np.zeros((3 * 45, 12))
    weights[[0, 45, 90], [0, 1, 2]] = 1  # the first joints show the three frames' gyro x, and the fourth the clock
    controller = Controller(policy("echo", history=3, weights=weights, target=np.zeros(12), clock_gain=np.eye(12)[3]))
    shown = [run(controller, 1, spin)["position"][0, :4] for spin in (1, 2, 3, 4)]
    np.testing.assert_allclose(shown, [[1, 1, 1, 0], [1, 1, 2, 0.02], [1, 2, 3, 0.04], [2, 3, 4, 0.06]], 1e-6)
    controller.start(walk_id=5)
    target = run(controller, 1, spin=9)[0]
    assert (target["position"][:4].tolist(), target["step"], target["walk_id"]) == ([9, 9, 9, 0], 0, 5)
    np.testing.assert_allclose(target["frame"][frame.PREVIOUS_TARGET], POSE, 1e-6)


def test_a_swap_shadows_then_blends_targets_and_gains_then_ends_its_probation():
    controller = swapping_to(policy("new", target=POSE + 0.5, kp=[55] * 12, kd=[2] * 12))
    targets = run(controller, SHADOW_STEPS + BLEND_STEPS)
    share = np.concatenate([np.zeros(SHADOW_STEPS), np.arange(1, BLEND_STEPS + 1) / BLEND_STEPS])
    np.testing.assert_allclose(targets["position"][:, 1], POSE[1] + 0.5 * share, atol=1e-5)
    np.testing.assert_allclose(targets["kp"][:, 0], 30 + 25 * share, atol=1e-4)
    np.testing.assert_allclose(targets["kd"][:, 0], 0.75 + 1.25 * share, atol=1e-5)
    assert (controller.swapper.phase, controller.swapper.event) == ("probation", "swapped to new")
    run(controller, PROBATION_STEPS)
    assert controller.swapper.phase == "steady"


def test_targets_alone_replay_across_swaps_rollbacks_and_new_walks():
    rng = np.random.default_rng(0)
    policies = [
        policy(f"p{h}", history=h, weights=rng.normal(0, 1e-3, (h * 45, 12)), clock_gain=0.01) for h in (1, 64, 5)
    ]
    controller = Controller(policies[0])
    swapper, targets = controller.swapper, []
    script = {
        10: lambda: swapper.offer(policies[1]),
        70: lambda: swapper.offer(policies[2]),
        105: swapper.rollback,
        140: controller.start,
    }
    for step in range(150):
        script.get(step, lambda: None)()
        targets.extend(run(controller, 1, spin=rng.normal()))

    by_id = {entry.id.encode(): entry for entry in policies}
    assert {target["policy_id"] for target in targets} == set(by_id)
    for target in targets:
        if target["step"] == 0:
            history = frame.History(target["frame"])
        history.push(target["frame"])
        shares = {target["policy_id"]: target["blend"], target["outgoing_id"]: 1 - target["blend"]}
        replayed = sum(
            share * by_id[key].run(history.last(by_id[key].history_length), target["step"] / 50)["joint_target"]
            for key, share in shares.items()
            if share
        )
        np.testing.assert_allclose(replayed, target["position"], atol=1e-5)


@pytest.mark.parametrize(
    ("newcomer", "reason"),
    [
        (lambda: reacting("new", 0, 3e38), "non-finite"),
        (lambda: reacting("new", 0, 5.0), "beyond a joint's range"),
        (lambda: reacting("new", 0, 0.4), "shakes"),
    ],
)
@pytest.mark.parametrize("stage", ["shadow", "probation"])
def test_a_newcomer_that_misbehaves_is_refused_or_rolled_back(newcomer, reason, stage):
    controller = swapping_to(newcomer(), 0 if stage == "shadow" else SHADOW_STEPS + BLEND_STEPS + 5)
    positions = np.concatenate([run(controller, 1, spin=2 * (-1) ** step)["position"] for step in range(20)])
    swapper = controller.swapper
    assert (swapper.policy.name, swapper.phase) == ("old", "steady")
    assert swapper.event.startswith("refused new" if stage == "shadow" else "rolled back from new to old")
    assert reason in swapper.event
    assert np.abs(positions - POSE).max() < (1e-6 if stage == "shadow" else 0.81)


@pytest.mark.parametrize(
    ("trouble", "reason"), [({"quaternion": (0.95, 0.31, 0, 0)}, "tip"), ({"pose": go2.FOLDED_POSE}, "sink")]
)
def test_a_newcomer_under_which_the_robot_fares_badly_is_rolled_back_only_on_probation(trouble, reason):
    on_probation = swapping_to(policy("new", kp=[31] * 12), SHADOW_STEPS + 5)
    trusted = swapping_to(policy("new", kp=[31] * 12), SHADOW_STEPS + BLEND_STEPS + PROBATION_STEPS)
    run(on_probation, 10, **trouble)
    run(trusted, 10, **trouble)
    assert (on_probation.swapper.policy.name, trusted.swapper.policy.name) == ("old", "new")
    assert reason in on_probation.swapper.event


@pytest.mark.parametrize("after", [5, SHADOW_STEPS, SHADOW_STEPS + 10, SHADOW_STEPS + BLEND_STEPS + PROBATION_STEPS])
def test_a_rollback_at_any_stage_returns_without_a_jump(after):
    controller = swapping_to(policy("new", target=POSE + 0.5), after - 1)
    before = run(controller, 1)
    controller.swapper.rollback()
    positions = np.concatenate([before, run(controller, BLEND_STEPS)])["position"]
    assert np.abs(np.diff(positions, axis=0)).max() <= 0.5 / BLEND_STEPS + 1e-5
    np.testing.assert_allclose(positions[-1], POSE, atol=1e-6)
    with pytest.raises(RlcoError, match="no earlier policy"):
        controller.swapper.rollback()


def test_a_second_offer_is_refused_while_a_swap_is_under_way():
    with pytest.raises(RlcoError, match="under way"):
        swapping_to(policy("new"), SHADOW_STEPS + 1).swapper.offer(policy("newer"))


def test_a_probation_goes_on_while_the_next_policy_is_in_the_shadow():
    controller = swapping_to(reacting("new", 0, 3e38), SHADOW_STEPS + BLEND_STEPS)
    controller.swapper.offer(policy("newer", kp=[31] * 12))
    assert np.isfinite(run(controller, 1, spin=2)["position"]).all()
    assert controller.swapper.policy.name == "old"
    run(controller, SHADOW_STEPS)
    assert controller.swapper.policy.name == "newer"


def test_a_newcomer_waits_until_the_command_is_within_its_limits():
    controller = swapping_to(policy("slow", command_limits={"vx": [-2, 0.3], "vy": [0, 0], "wz": [-1, 1]}))
    assert controller.swapper.command_limits.tolist() == [[-1, 0.3], [0, 0], [-1, 1]]
    run(controller, 2 * SHADOW_STEPS, command=(0.9, 0, 0))
    assert controller.swapper.phase == "shadow"
    run(controller, SHADOW_STEPS, command=(0.3, 0, 0))
    assert controller.swapper.policy.name == "slow"


def test_a_policy_swapped_in_at_rest_serves_its_probation_when_walking_begins():
    controller = swapping_to(reacting("new", 0, 3e38))
    controller.start()
    assert controller.swapper.policy.name == "new"
    np.testing.assert_allclose(run(controller, 1, spin=2)["position"][0], POSE, atol=1e-6)
    assert controller.swapper.policy.name == "old"


def test_a_walking_robot_survives_a_newcomer_that_folds_its_legs():
    walker = Walker()
    shipped = walker.swapper.policy
    walker.walk((0.5, 0, 0), 75)
    walker.swapper.offer(policy("folder", target=go2.FOLDED_POSE))
    walker.walk((0.5, 0, 0), 200)
    assert walker.swapper.policy is shipped
    assert walker.robot.position_w[2] > 0.22


def test_sound_policies_pass_their_probation_at_full_speed_and_turn():
    walker = Walker()
    for scale in (0.9, 1.1):
        walker.swapper.offer(Policy(retuned(scale), "retuned"))
        walker.walk((1, 0, 1), SHADOW_STEPS + BLEND_STEPS + PROBATION_STEPS)
        assert (walker.swapper.phase, walker.swapper.event) == ("steady", "swapped to retuned")


@pytest.mark.parametrize("rate", [1, -1])
def test_the_robot_turns_two_full_circles(rate):
    turned = 0.02 * sum(target["frame"][2] for target in Walker().walk((0.2, 0, rate), 850))
    assert rate * turned > 4 * np.pi
