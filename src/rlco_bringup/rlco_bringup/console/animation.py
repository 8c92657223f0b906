"""A short film of a policy walking a course, drawn by MuJoCo without a window."""

from pathlib import Path

import mujoco
import numpy as np
from PIL import Image

from rlco_bringup.console import looks
from rlco_bringup.simulation.lockstep import Lockstep
from rlco_policy.errors import RlcoError
from rlco_policy.modes import Mode
from rlco_policy.policy import Policy
from rlco_sim.ground import Ground, height_at
from rlco_sim.mjcf import BASE, build_spec

_SIZE = (720, 360)
_OVERSAMPLING = 2
_FRAME_S = 0.05
_LEAD_IN = 0.9
"""Metres before the first obstacle at which the film starts."""
_LONGEST_LEAD_IN_S = 5.0
_FOLLOW_RATE = 0.12
_SHOWN_WIDTH = (-0.5, 0.9)
"""Obstacles are drawn cut to this, which shows their profile."""
_HIDDEN_GROUP = 3


def film(policy: Policy, world: str, out: Path, speed: float, seconds: float) -> str:
    """Writes a WebP or GIF, and says how the walk went."""
    if out.suffix.lower() not in (".webp", ".gif"):
        raise RlcoError(f"{out}: name a .webp or .gif file")
    if out.exists():
        raise RlcoError(f"{out}: exists already; remove it or choose another name")
    stack = Lockstep(policy, world)
    out.parent.mkdir(parents=True, exist_ok=True)
    poses = _walk(stack, speed, seconds)
    first, *rest = _draw(stack.go2.robot.ground, poses)
    first.save(out, save_all=True, append_images=rest, duration=round(1000 * _FRAME_S), loop=0, quality=75)
    climbed = max(height_at(stack.go2.robot.ground, *pose[:2]) for pose in poses)
    ending = "" if stack.machine.mode is Mode.WALK else f", and stopped: {stack.machine.reason}"
    return f"walked {poses[-1][0] - poses[0][0]:.1f} m, climbed {100 * climbed:.0f} cm{ending}"


def _walk(stack: Lockstep, speed: float, seconds: float) -> list[np.ndarray]:
    robot, poses = stack.go2.robot, []
    stack.start_walking()
    stack.velocity = (speed, 0.0, 0.0)
    first_obstacle = min((slab.x[0] for slab in robot.ground if slab.x[0] > 0), default=0.0)
    stack.run(_LONGEST_LEAD_IN_S, until=lambda: robot.position_w[0] > first_obstacle - _LEAD_IN)
    for _ in range(max(round(seconds / _FRAME_S), 1)):
        astray = float(robot.rotation[1, 0] + robot.position_w[1])
        stack.velocity = (speed, 0.0, -2 * astray)  # keeps to the middle, as an operator would
        stack.run(_FRAME_S)
        poses.append(robot.data.qpos.copy())
    return poses


def _draw(ground: Ground, poses: list[np.ndarray]) -> list[Image.Image]:
    model = _dressed_model(ground)
    data, camera, frames = mujoco.MjData(model), mujoco.MjvCamera(), []
    camera.lookat, camera.distance, camera.azimuth, camera.elevation = poses[0][:3], 1.9, 66, -14
    with _renderer(model) as renderer:
        for pose in poses:
            camera.lookat += _FOLLOW_RATE * (pose[:3] + np.array([0.2, 0, -0.08]) - camera.lookat)
            data.qpos, model.light_pos[0] = pose, camera.lookat - 3 * model.light_dir[0]
            mujoco.mj_forward(model, data)
            renderer.update_scene(data, camera)
            renderer.scene.flags[mujoco.mjtRndFlag.mjRND_FOG] = True
            frames.append(Image.fromarray(renderer.render()).reduce(_OVERSAMPLING))
    return frames


def _renderer(model: mujoco.MjModel) -> mujoco.Renderer:
    try:
        return mujoco.Renderer(model, model.vis.global_.offheight, model.vis.global_.offwidth)
    except Exception as error:  # Each OpenGL back end has errors of its own.
        raise RlcoError(f"cannot draw: {' '.join(str(error).split())[:200]}; install Mesa (libgl1-mesa-dri)") from error


def _dressed_model(ground: Ground) -> mujoco.MjModel:
    spec = build_spec([slab._replace(y=_SHOWN_WIDTH) if slab.x[0] > 0 else slab for slab in ground])
    for geom in spec.body(BASE).find_all("geom"):
        geom.group = _HIDDEN_GROUP
    for geom, slab in zip(spec.worldbody.geoms, ground, strict=True):
        geom.rgba = _rgba(looks.ground_colour(slab))
    links = [(BASE, looks.TRUNK), *((f"{leg}_{name}", parts) for leg, name, _, parts in looks.leg_links())]
    for body, parts in links:
        for index, part in enumerate(parts):
            mesh = spec.add_mesh(name=f"{body}{index}", uservert=part.vertices.ravel(), userface=looks.FACES.ravel())
            mesh.smoothnormal = True
            spec.body(body).add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, rgba=_rgba(part.colour), contype=0, conaffinity=0
            )
    _light(spec)
    return spec.compile()


def _light(spec: mujoco.MjSpec) -> None:
    sky, visual = _rgba(looks.SKY), spec.visual
    spec.add_texture(
        name="sky",
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_FLAT,
        rgb1=sky[:3],
        rgb2=sky[:3],
        width=8,
        height=48,
    )
    spec.stat.extent = 1.0  # The distances below are in units of this.
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, dir=(-0.15, 0.4, -1), diffuse=(0.75,) * 3)
    visual.headlight.ambient, visual.headlight.diffuse, visual.headlight.specular = (0.3,) * 3, (0.3,) * 3, (0,) * 3
    visual.global_.offwidth, visual.global_.offheight = (_OVERSAMPLING * pixels for pixels in _SIZE)
    visual.global_.fovy, visual.quality.offsamples, visual.quality.shadowsize = 36, 0, 2048
    visual.map.shadowclip, visual.map.znear, visual.map.zfar = 2.5, 0.1, 20
    visual.map.fogstart, visual.map.fogend, visual.rgba.fog = 2.5, 9, sky


def _rgba(colour: looks.Colour) -> list[float]:
    return [*(channel / 255 for channel in colour), 1.0]
