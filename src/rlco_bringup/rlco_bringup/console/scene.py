"""The 3D view. The world slides under the robot, so the camera follows it and stays the viewer's to orbit."""

import numpy as np
import viser
from transforms3d.quaternions import axangle2quat

from rlco_bringup.console import looks
from rlco_bringup.console.feed import Motion
from rlco_policy import go2
from rlco_sim.ground import Ground, corners, floor_of

_BASE = "/world/base"
_SLAB_SIDES = np.array([(0, 2, 3, 1), (0, 1, 5, 4), (1, 3, 7, 5), (3, 2, 6, 7), (2, 0, 4, 6)])
_SLAB_FACES = np.vstack([_SLAB_SIDES[:, [0, 1, 2]], _SLAB_SIDES[:, [0, 2, 3]]])
_FOG = (2, 3, 5)
"""Viser takes it as linear light, in which this is the sky's colour."""
_FOLLOW_RATE = 0.15
"""Of the way to the robot in each update: the view does not shake with every step."""


class Scene:
    def __init__(self, server: viser.ViserServer, ground: Ground) -> None:
        self._scene = scene = server.scene
        server.initial_camera.position, server.initial_camera.look_at = (-0.55, -1.9, 0.7), (0.2, 0.0, 0.0)
        server.initial_camera.fov = np.radians(50)
        # A plain light, since viser's environment map does not always take effect.
        scene.configure_environment_map(None)
        scene.add_light_hemisphere("/sky", intensity=1.6, sky_color=(255, 255, 255), ground_color=(190, 195, 210))
        scene.configure_fog(3.0, 12.0, color=_FOG)
        scene.set_background_image(np.full((1, 1, 3), looks.SKY, np.uint8), format="png")
        self._world = scene.add_frame("/world", show_axes=False)
        self._add_ground(ground)
        self._base = self._add_link(_BASE, go2.TRUNK, looks.TRUNK)
        self._joints = [
            (self._add_link(_link_path(leg, name), link, parts), link.axis)
            for leg, name, link, parts in looks.leg_links()
        ]

    def show(self, motion: Motion) -> None:
        self._base.position, self._base.wxyz = motion.position_w, motion.quaternion
        for (frame, axis), angle in zip(self._joints, motion.joint_position, strict=True):
            frame.wxyz = axangle2quat(axis, angle, is_normalized=True)
        behind = motion.position_w + self._world.position
        self._world.position = self._world.position - behind * (_FOLLOW_RATE if np.abs(behind).max() < 2 else 1)

    def _add_ground(self, ground: Ground) -> None:
        bottom = floor_of(ground)
        for index, slab in enumerate(ground):
            colour = looks.ground_colour(slab)
            self._scene.add_mesh_simple(
                f"/world/slab{index}", corners(slab, bottom), _SLAB_FACES, color=colour, flat_shading=True
            )
        self._scene.add_grid(
            "/world/grid",
            width=400,
            height=400,
            cell_color=(62, 74, 100),
            section_color=(82, 98, 132),
            fade_distance=12,
            shadow_opacity=0,
            position=(0, 0, 0.002),
        )

    def _add_link(self, path: str, link: go2.Link, parts: tuple[looks.Part, ...]) -> viser.FrameHandle:
        frame = self._scene.add_frame(path, show_axes=False, position=link.origin)
        for index, part in enumerate(parts):
            self._scene.add_mesh_simple(f"{path}/part{index}", part.vertices, looks.FACES, color=part.colour)
        return frame


def _link_path(leg: str, name: str) -> str:
    chain = go2.LEG_PARTS[: go2.LEG_PARTS.index(name) + 1]
    return "/".join([_BASE, *(f"{leg}_{part}" for part in chain)])
