from xml.etree import ElementTree

import mujoco
import numpy as np

from rlco_policy import go2
from rlco_sim.robot import Robot
from rlco_sim.urdf import build_urdf


def test_the_urdf_is_one_tree_from_base_link_whose_joints_are_those_of_joint_states():
    robot = ElementTree.fromstring(build_urdf())
    children = [child.get("link") for child in robot.iter("child")]
    assert sorted(link.get("name") for link in robot.iter("link")) == sorted(["base_link", *children])
    assert "imu_link" in children
    assert tuple(joint.get("name") for joint in robot.findall("joint[@type='revolute']")) == go2.JOINT_NAMES
    calf = robot.find("joint[@name='RL_calf_joint']/limit")
    assert (float(calf.get("effort")), float(calf.get("velocity"))) == (45.43, 15.70)


def test_the_urdf_and_the_mjcf_are_the_same_robot():
    pose = np.random.default_rng(0).uniform(go2.JOINT_LOWER, go2.JOINT_UPPER)
    reference = Robot()
    reference.place(pose, height=0.0)
    spec = mujoco.MjSpec.from_string(build_urdf())
    spec.compiler.fusestatic = False
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos[:] = pose
    mujoco.mj_forward(model, data)

    np.testing.assert_allclose(model.jnt_range, reference.model.jnt_range[1:])
    np.testing.assert_allclose(model.body_mass.sum(), go2.MASS)
    np.testing.assert_allclose(data.geom_xpos, reference.data.geom_xpos[1:], atol=1e-9)
    np.testing.assert_allclose(data.geom_xmat, reference.data.geom_xmat[1:], atol=1e-9)
    np.testing.assert_allclose(model.geom_size, reference.model.geom_size[1:], atol=1e-9)
    for name in ("FR_hip", "FL_thigh", "RR_calf"):
        np.testing.assert_allclose(data.body(name).xipos, reference.data.body(name).xipos, atol=1e-9)
        np.testing.assert_allclose(model.body(name).inertia, reference.model.body(name).inertia, rtol=1e-6)
