import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support.policies import policy_bytes

from rlco_bringup.console.playground import Playground
from rlco_bringup.resources import DEFAULT_POLICY
from rlco_policy.command import STILL
from rlco_policy.policy import Policy


@pytest.fixture
def playground():
    return Playground(Policy.load(DEFAULT_POLICY), "flat")


def play(*arguments):
    command = [sys.executable, "-m", "rlco_bringup", "play", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_it_starts_walking_and_lies_down_and_stands_again(playground):
    headline, motion = playground.advance(2.0, (0.6, 0.0, 0.0))
    assert headline.mode == "walk" and motion.position_w[0] > 0.6
    for action, mode in (("lie_down", "damp"), ("stand", "stand"), ("walk", "walk")):
        playground.press(action)
        assert playground.advance(4.0, STILL)[0].mode == mode


def test_a_push_moves_the_robot_sideways_and_a_reset_brings_it_back(playground):
    playground.press("push")
    assert abs(playground.advance(0.02, STILL)[1].twist[1]) > 0.5
    playground.press("damp")
    playground.press("reset")
    headline, motion = playground.advance(0.02, STILL)
    assert headline.mode == "walk" and abs(motion.twist[1]) < 0.1


def test_a_swap_and_its_rollback_show_in_the_headline(playground):
    playground.press("rollback")
    assert "no earlier policy" in playground.advance(0.02, STILL)[0].policy_event
    playground.swap("still.onnx", policy_bytes())
    assert playground.advance(1.2, STILL)[0].policy == "still.onnx"
    playground.press("rollback")
    headline, _ = playground.advance(0.1, STILL)
    assert headline.policy == "default.onnx" and headline.policy_event.startswith("rolled back")


def test_an_animation_shows_a_pale_robot_moving_and_is_never_overwritten(tmp_path):
    arguments = "--world", "stairs", "--seconds", 0.2, "--animation", (out := tmp_path / "stairs.webp")
    result = play(*arguments)
    if "libgl1-mesa-dri" in result.stderr:
        pytest.skip(result.stderr)
    assert result.returncode == 0, result.stderr
    with Image.open(out) as film:
        first = np.array(film.convert("L"), int)
        film.seek(film.n_frames - 1)
        assert 0.01 < np.mean(first > 170) < 0.2 and np.abs(np.array(film.convert("L")) - first).max() > 100
    assert "exists already" in play(*arguments).stderr
