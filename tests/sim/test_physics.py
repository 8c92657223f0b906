"""The fused kernel against MuJoCo, its oracle."""

import numpy as np
import pytest
from transforms3d.euler import euler2quat

from rlco_policy import go2
from rlco_policy.kinematics import foot_positions
from rlco_sim.ground import FLAT, Slab
from rlco_sim.mujoco_physics import MujocoPhysics
from rlco_sim.physics import Physics

STATE = ("position_w", "quaternion", "velocity_w", "angular_velocity_b", "joint_position", "joint_speed")
FLIGHT_TOLERANCE = 1e-4
STANDING_TOLERANCE = 0.01
WEIGHT = go2.MASS * go2.GRAVITY


def both(ground=FLAT, count=1, **values):
    pair = [back_end(count, [ground], (8, 8)) for back_end in (Physics, MujocoPhysics)]
    for physics in pair:
        for name, value in values.items():
            getattr(physics.robots, name)[:] = value
    return pair


def run(pair, seconds):
    for physics in pair:
        for _ in range(round(seconds / go2.CONTROL_DT)):
            physics.step()
    return [physics.robots for physics in pair]


def difference(fused, reference, names=STATE):
    return max(np.abs(getattr(fused, name) - getattr(reference, name)).max() for name in names)


def riser(x, height):
    return [*FLAT, Slab((x, 4), (-4, 4), height)]


def test_tumbling_flight_matches_with_every_parameter_in_play():
    rng, count = np.random.default_rng(0), 19
    pair = both(
        count=count,
        position_w=(0, 0, 3),
        angular_velocity_b=rng.uniform(-3, 3, (count, 3)),
        velocity_w=rng.uniform(-1, 1, (count, 3)),
        target=go2.STANDING_POSE + rng.uniform(-0.4, 0.4, (count, 12)),
        latency=rng.uniform(0, 0.04, count),
        payload=rng.uniform(-1, 5, count),
        centre_of_mass_shift=rng.uniform(-0.05, 0.05, (count, 3)),
        push_force_w=rng.uniform(-10, 10, (count, 3)),
        strength=rng.uniform(0.7, 1.1, count),
        joint_friction=0,
    )
    fused, reference = run(pair, 0.5)
    assert np.abs(fused.joint_position - go2.STANDING_POSE).max() > 0.3
    assert difference(fused, reference) < FLIGHT_TOLERANCE


def test_the_torque_speed_curve_matches():
    speed = np.outer([-0.9, -0.3, 0.3, 0.9], go2.SPEED_LIMIT)
    pair = both(count=4, position_w=(0, 0, 3), joint_speed=speed * 0.5, kp=150, kd=0, joint_friction=0)
    for physics in pair:
        physics.robots.target[:] = go2.STANDING_POSE + np.tile([0, 2.0, 0], 4)
        physics.robots.joint_speed[:, 1::3] = speed[:, 1::3]
    fused, reference = run(pair, 0.02)
    assert fused.torque[3, 1] < 0.7 * go2.TORQUE_LIMIT[1] < fused.torque[0, 1]
    assert difference(fused, reference, ["torque"]) < 0.01


def test_standing_matches_and_the_feet_carry_the_weight():
    fused, reference = run(both(), 3)
    assert difference(fused, reference) < STANDING_TOLERANCE
    assert fused.foot_force.sum() == pytest.approx(WEIGHT, rel=1e-3)
    assert fused.foot_force == pytest.approx(reference.foot_force, abs=1)


@pytest.mark.parametrize("friction", [0.15, 0.9])
def test_a_robot_slides_down_a_slope_as_coulomb_says(friction):
    angle = np.radians(15)
    slope = [Slab((-4, 4), (-4, 4), -4 * np.tan(angle), (np.tan(angle), 0))]
    pair = both(slope, quaternion=euler2quat(0, -angle, 0), position_w=(0, 0, 0.35), friction=friction, kp=60, kd=1.5)
    before = [np.linalg.norm(robots.velocity_w) for robots in run(pair, 1.2)]
    after = [np.linalg.norm(robots.velocity_w) for robots in run(pair, 0.6)]
    expected = max(go2.GRAVITY * (np.sin(angle) - friction * np.cos(angle)), 0) * 0.6
    assert after[0] - before[0] == pytest.approx(expected, abs=0.03)
    assert after[0] == pytest.approx(after[1], abs=0.05)


def test_a_riser_stops_the_front_feet():
    pair = both(riser(0.25, 0.1), friction=0.01, push_force_w=(15, 0, 0), kp=60, kd=1.5)
    fused, reference = run(pair, 3)
    assert fused.foot_wall_force[0, :2].sum() == pytest.approx(15, abs=2)
    assert fused.foot_wall_force == pytest.approx(reference.foot_wall_force, abs=2)
    assert difference(fused, reference, ["position_w", "joint_position"]) < STANDING_TOLERANCE


def test_a_foot_lands_on_an_edge():
    # The front feet's centres are 8 mm short of the step, so only its edge can stop them.
    fused, reference = run(both(riser(0.2, 0.04), position_w=(0.016, 0, 0.375), kp=100, kd=2), 0.1)
    assert (fused.foot_wall_force[0, :2] > 50).all()
    assert not fused.foot_force.any()
    assert fused.foot_wall_force == pytest.approx(reference.foot_force + reference.foot_wall_force, rel=0.1)
    assert difference(fused, reference, ["position_w", "joint_position"]) < STANDING_TOLERANCE


@pytest.mark.parametrize("restitution", [0, 0.5, 0.8])
def test_restitution_sets_the_rebound(restitution):
    # Squarely on its back on a post, so that legs and spin absorb little. Sampling at 50 Hz hides up to 0.08.
    post = [*FLAT, Slab((-0.05, 0.05), (-0.05, 0.05), 1)]
    pair = both(post, position_w=(0, 0, 1.4), quaternion=(0, 1, 0, 0), restitution=restitution)
    speeds = np.array([[robots.velocity_w[0, 2] for robots in run(pair, 0.02)] for _ in range(20)])
    fused, reference = speeds.max(0) / -speeds.min(0)
    assert restitution - 0.15 < fused <= restitution + 0.01
    assert fused == pytest.approx(reference, abs=0.15)


def test_joints_stop_at_their_limits():
    target = go2.STANDING_POSE + np.tile([0, 0, 1.5], 4)
    fused, reference = run(both(position_w=(0, 0, 9), target=target, kp=15), 1)
    assert fused.joint_position[0, 2::3] == pytest.approx(go2.JOINT_UPPER[2::3], abs=0.01)
    assert difference(fused, reference, ["joint_position"]) < STANDING_TOLERANCE


def test_feet_that_are_driven_together_stop_at_each_other():
    target = go2.STANDING_POSE + np.tile([0.8, 0, 0, -0.8, 0, 0], 2)
    fused, reference = run(both(position_w=(0, 0, 9), target=target, joint_friction=0), 0.16)
    assert np.abs(fused.joint_position - target).max() > 0.3
    assert difference(fused, reference, ["joint_position", "position_w", "leg_gap"]) < STANDING_TOLERANCE


def test_calves_never_pass_through_each_other_however_the_legs_flail():
    rng, physics = np.random.default_rng(0), Physics(256, [FLAT], (8, 8))
    physics.robots.position_w[:, 2] = 50
    gaps = []
    for _ in range(10):
        physics.robots.target[:] = rng.uniform(go2.JOINT_LOWER, go2.JOINT_UPPER, (256, 12))
        gaps += [run([physics], 0.02)[0].leg_gap.copy() for _ in range(10)]
    assert np.mean(np.array(gaps) < 2.1 * go2.FOOT.radius) > 0.02
    assert np.min(gaps) > go2.FOOT.radius


def test_flattened_feet_resist_the_calves_rolling_in_a_squat():
    def front_thigh(patch):
        pair = both(foot_patch=patch)
        run(pair, 1)
        for physics in pair:
            physics.robots.target[:, 2::3] -= 0.4
        return np.array([robots.joint_position[0, 1] for robots in run(pair, 0.3)])

    # MuJoCo shares one cone between sliding and turning and the kernel does not, so only the size agrees.
    fused, reference = front_thigh(0.02) - front_thigh(0)
    assert 0.01 < reference < fused < 2 * reference


def test_soft_ground_gives_by_its_compliance():
    physics = Physics(1, [FLAT], (8, 8))
    physics.robots.compliance[:] = 3e-4
    (robots,) = run([physics], 3)
    assert -robots.foot_clearance == pytest.approx(robots.foot_force * 3e-4, rel=0.02)


def test_the_head_meets_a_wall():
    fused, reference = run(both(riser(0.4, 0.6), friction=0.01, push_force_w=(15, 0, 0), kp=60, kd=1.5), 1.2)
    assert fused.trunk_force[0] > 5
    assert difference(fused, reference, ["position_w"]) < STANDING_TOLERANCE


def test_a_broken_robot_leaves_its_neighbours_alone():
    clean, mixed = (Physics(16, [riser(0.25, 0.1)], (8, 8)) for _ in range(2))
    mixed.robots.position_w[3], mixed.robots.joint_speed[7], mixed.robots.tile[9] = np.nan, np.inf, 1e9
    run([clean, mixed], 0.2)
    untouched = np.delete(np.arange(16), [3, 7, 9])
    assert np.array_equal(mixed.table[:, untouched], clean.table[:, untouched])


def test_the_scan_turns_with_the_robot_and_tiles_repeat():
    physics = Physics(3, [riser(0.5, 0.2)], (8, 8), scan_points=[(0.6, 0), (0, 0.6)])
    physics.robots.quaternion[1] = euler2quat(0, 0, -np.pi / 2)
    physics.robots.position_w[2, 0] = 16
    physics.scan[:] = np.nan
    physics.observe()
    assert physics.scan == pytest.approx(np.array([[0.14, 0.34], [0.34, 0.14], [0.14, 0.34]]), abs=1e-6)


def test_the_footprint_follows_the_legs_and_the_pitch_but_not_the_yaw():
    pose, pitch = go2.STANDING_POSE + np.random.default_rng(0).uniform(-0.2, 0.2, 12), -0.3
    physics = Physics(1, [FLAT], (8, 8))
    physics.robots.joint_position[:], physics.robots.quaternion[:] = pose, euler2quat(0, pitch, 2)
    physics.observe()
    ahead, left, up = foot_positions(pose).T
    assert physics.robots.stance_width[0] == pytest.approx(left[1::2] - left[::2], abs=1e-5)
    reach = (ahead * np.cos(pitch) + up * np.sin(pitch))[:2].mean()
    assert physics.robots.front_reach[0] == pytest.approx(reach, abs=1e-5)
