"""The MuJoCo model of a Go2 on some ground, generated from the table of Go2 facts.

Joints and actuators are in motor order. Bodies are `base_link` and `FR_hip`, `FR_thigh`, `FR_calf` and so on; the
foot geoms are `FR_foot` and so on. `spec.to_xml()` gives the MJCF.
"""

from typing import Literal

import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from rlco_policy import go2
from rlco_sim.ground import Ground, corners, floor_of

Geometry = Literal["shapes", "spheres"]
"""Unitree's collision shapes, or the spheres that the fused simulator uses in their place."""

BASE = "base_link"
FEET = tuple(f"{leg}_foot" for leg in go2.LEGS)
STIFF_CONTACT = (0.005, 1.0)
_KINDS = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "sphere": mujoco.mjtGeom.mjGEOM_SPHERE,
}


def build_spec(ground: Ground, geometry: Geometry = "shapes", timestep: float = 0.002) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.modelname = "go2"
    spec.compiler.degree = False
    spec.option.timestep = timestep
    spec.option.gravity = (0, 0, -go2.GRAVITY)
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 100
    spec.default.geom.solref = spec.default.joint.solref_limit = STIFF_CONTACT
    _add_ground(spec, ground)
    _add_robot(spec, geometry)
    return spec


def _add_ground(spec: mujoco.MjSpec, ground: Ground) -> None:
    bottom = floor_of(ground)
    for index, slab in enumerate(ground):
        points = corners(slab, bottom)
        if any(slab.slope):
            spec.add_mesh(name=f"slab{index}", uservert=points.ravel())
            spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=f"slab{index}")
        else:
            spec.worldbody.add_geom(type=_KINDS["box"], pos=points.mean(0), size=np.ptp(points, axis=0) / 2)


def _add_robot(spec: mujoco.MjSpec, geometry: Geometry) -> None:
    base = _add_link(spec.worldbody, BASE, go2.TRUNK, geometry)
    base.add_freejoint()
    base.add_site(name="imu", pos=go2.IMU_POSITION)
    joints = iter(enumerate(go2.JOINT_NAMES))
    for leg, links, foot in zip(go2.LEGS, go2.LEG_LINKS, FEET, strict=True):
        body = base
        for part, link in zip(go2.LEG_PARTS, links, strict=True):
            index, name = next(joints)
            body = _add_link(body, f"{leg}_{part}", link, geometry)
            body.add_joint(
                name=name,
                axis=link.axis,
                range=(go2.JOINT_LOWER[index], go2.JOINT_UPPER[index]),
                armature=go2.ARMATURE,
                damping=go2.JOINT_DAMPING,
                frictionloss=go2.JOINT_FRICTION,
            )
            spec.add_actuator(name=f"{leg}_{part}", target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        body.add_geom(name=foot, size=(go2.FOOT.radius, 0, 0), pos=go2.FOOT.position)


def _add_link(parent: mujoco.MjsBody, name: str, link: go2.Link, geometry: Geometry) -> mujoco.MjsBody:
    body = parent.add_body(
        name=name,
        pos=link.origin,
        mass=link.mass,
        ipos=link.centre_of_mass,
        fullinertia=link.inertia,
        explicitinertial=True,
    )
    spheres = tuple(go2.Shape("sphere", (sphere.radius,), sphere.position) for sphere in link.spheres)
    for shape in link.shapes if geometry == "shapes" else spheres:
        body.add_geom(
            type=_KINDS[shape.kind],
            size=(*shape.size, 0, 0)[:3],
            pos=shape.position,
            quat=euler2quat(*shape.roll_pitch, 0),
        )
    return body
