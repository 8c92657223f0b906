"""`rlco play`"""

import os
import sys
from ctypes.util import find_library
from pathlib import Path

import tyro
from tyro.conf import Positional

from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy.errors import RlcoError
from rlco_policy.policy import Policy

_LONGEST_FILM_S = 60


def play(
    policy: Positional[Path] = DEFAULT_POLICY,
    world: str = "course",
    port: int = 8080,
    animation: Path | None = None,
    speed: float = 0.6,
    seconds: float = 6.0,
) -> None:
    """Drive a policy on a simulated Go2 in the browser, without ROS.

    Args:
        policy: The policy file.
        world: The ground: flat, stairs, steep_stairs, slope or course.
        port: The console's port on 127.0.0.1; if it is taken, the next free one.
        animation: Start no console, but walk straight ahead and write this .webp or .gif film.
        speed: Of the walk in the film, m/s.
        seconds: The film's length.
    """
    if not 0 <= port <= 65535:
        raise RlcoError("--port must be from 0 to 65535")
    if not 0 < seconds <= _LONGEST_FILM_S:
        raise RlcoError(f"--seconds must be over 0 and at most {_LONGEST_FILM_S}")
    loaded = Policy.load(policy)
    if animation:
        _draw_without_a_window()
        from rlco_bringup.console.animation import film

        print(f"Wrote {animation}: the robot {film(loaded, world, animation, speed, seconds)}")
    else:
        from rlco_bringup.console.playground import Playground

        Playground(loaded, world).serve(port)


def _draw_without_a_window() -> None:
    """MuJoCo reads its choice on import."""
    if sys.platform == "linux" and "MUJOCO_GL" not in os.environ:
        if not find_library("EGL"):
            raise RlcoError("--animation needs EGL; run `sudo apt-get install libegl1 libgl1-mesa-dri`")
        os.environ["MUJOCO_GL"] = "egl"


def main(argv: list[str]) -> int:
    tyro.cli(play, args=argv, prog="rlco play")
    return 0
