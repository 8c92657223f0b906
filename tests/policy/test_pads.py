import math
import re
from pathlib import Path

import pytest

from rlco_policy import pads
from rlco_policy.errors import RlcoError
from rlco_policy.remote import DAMP_CHORD, Key

MAPS = {"remote": pads.remote_map()} | {name: pads.gamepad_map(name) for name in pads.GAMEPADS}
XBOX_TEXT = (pads.BUILT_IN_MAPS / "xbox.yaml").read_text()


def controls(pad_map, *held, forward=0.0, left=0.0, turn=0.0):
    axes, buttons = [0.0] * 8, [0] * 16
    axes[pad_map.sticks.forward], axes[pad_map.sticks.left], axes[pad_map.sticks.turn] = forward, left, turn
    for button in (pad_map.buttons[name] for name in held):
        if isinstance(button, int):
            buttons[button] = 1
        else:
            axes[button.axis] = button.towards
    return axes, buttons


def reader(pad_map):
    pad = pads.Pad(pad_map, max_speed=1.0)
    return lambda *held, **sticks: pad.read(*controls(pad_map, *held, **sticks))


def edited_map(tmp_path, old, new):
    assert old in XBOX_TEXT
    (tmp_path / "pad.yaml").write_bytes(XBOX_TEXT.replace(old, new).encode())
    return pads.gamepad_map(str(tmp_path / "pad.yaml"))


@pytest.mark.parametrize("name", MAPS)
def test_each_chord_fires_its_own_action_once(name):
    read = reader(MAPS[name])
    for action, chord in MAPS[name].actions.items():
        assert [read(*chord).actions, read(*chord).actions, read().actions] == [[action], [], []]


@pytest.mark.parametrize("name", MAPS)
def test_the_documented_buttons_are_the_configured_ones(name):
    text = (Path(__file__).parents[2] / "docs" / "ros.md").read_text()
    rows = {match[0]: match[1].split(" | ") for match in re.findall(r"^\| `(\w+)` \| (.*) \|$", text, re.MULTILINE)}
    column = list(MAPS).index(name)
    for action, chord in MAPS[name].actions.items():
        assert rows[action][column] == "+".join(chord)
    assert rows["hold_to_drive"][column] == (MAPS[name].hold_to_drive or "none")


def test_the_remotes_map_names_unitrees_bits():
    remote = MAPS["remote"]
    assert all(Key[name.upper()] == 1 << bit for name, bit in remote.buttons.items())
    assert sum(1 << remote.buttons[name] for name in remote.actions["damp"]) == DAMP_CHORD


def test_sticks_give_exactly_zero_in_the_dead_zone_and_rise_from_zero_beyond_it():
    read = reader(MAPS["remote"])
    assert read(forward=0.1, left=-0.09, turn=0.03) == ((0, 0, 0), False, [])
    assert read(forward=0.19, left=-1, turn=7).twist == pytest.approx((0.1, -0.5, 1.2))
    assert read(forward=1, turn=math.nan).twist == (0, 0, 0)


def test_a_gamepad_drives_only_while_its_button_is_held():
    read = reader(MAPS["xbox"])
    assert read(forward=1) == ((0, 0, 0), False, [])
    assert read("RB", forward=1) == ((1, 0, 0), True, [])
    assert read("RB") == ((0, 0, 0), True, [])


def test_damp_silences_what_is_pressed_with_it_and_letting_go_of_it_fires_nothing():
    read = reader(MAPS["xbox"])
    assert [read("LT", "B", "A", "Start").actions, read("LT", "A", "Start").actions] == [["damp"], []]


def test_a_chord_silences_a_shorter_one_within_it(tmp_path):
    assert reader(edited_map(tmp_path, "walk: [Start]", "walk: [A]"))("LT", "A").actions == ["stand"]


def test_a_pad_with_too_few_axes_and_buttons_is_idle():
    assert pads.Pad(MAPS["xbox"], 1.0).read([1.0], []) == ((0, 0, 0), False, [])


def test_an_inverted_axis_runs_the_other_way(tmp_path):
    assert reader(edited_map(tmp_path, "inverted: []", "inverted: [forward]"))("RB", forward=1).twist == (-1, 0, 0)


@pytest.mark.parametrize(("old", "new"), [("\n", "\r\n"), ("# An", "\ufeff# An"), ("0.1", "1e-1"), ("A: 0", "A: 0.0")])
def test_a_map_as_people_save_it_reads_the_same(tmp_path, old, new):
    assert edited_map(tmp_path, old, new) == MAPS["xbox"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("dead_zone", "deadzone", "deadzone: unknown key"),
        ("dead_zone: 0.1", "dead_zone: 1", "dead_zone"),
        ("walk: [Start]", "walk: [Strat]", "'Strat' is not under `buttons`"),
        ("walk: [Start]", "walk: []", "actions.walk"),
        ("walk: [Start]", "walk: [B, LT]", "the same buttons"),
        ("walk: [Start]", "run: [Start]", "actions.run"),
        ("hold_to_drive: RB", "", "hold_to_drive"),
        ("A: 0", "A: -1", "buttons.A"),
    ],
)
def test_a_broken_map_is_refused_by_file_and_key(tmp_path, old, new, reason):
    with pytest.raises(RlcoError, match=f"pad.yaml: .*{re.escape(reason)}"):
        edited_map(tmp_path, old, new)
