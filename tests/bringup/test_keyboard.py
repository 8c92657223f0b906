from rlco_bringup.keyboard import Keyboard


def test_a_key_drives_through_the_wait_for_its_first_repeat_and_stops_soon_after_its_last():
    keyboard = Keyboard()
    keyboard.press("KEY_UP", 0.0)
    assert keyboard.twist(0.66) == (0.5, 0, 0)
    keyboard.press("W", 0.66)
    assert (keyboard.twist(0.9), keyboard.twist(0.92)) == ((0.5, 0, 0), (0, 0, 0))


def test_any_other_key_ends_a_drive():
    keyboard = Keyboard()
    keyboard.press("a", 0.0)
    assert keyboard.twist(0.0)[2] > 0
    assert (keyboard.press(" ", 0.1), keyboard.twist(0.1)) == ("stop", (0, 0, 0))


def test_a_held_key_acts_once_except_for_damp():
    keyboard = Keyboard()
    actions = [keyboard.press(key, 0.03 * index) for index, key in enumerate("nnn00")]
    assert actions == ["next_policy", "", "", "damp", "damp"]


def test_speed_steps_up_and_down_but_never_reverses():
    keyboard = Keyboard()
    for key in "-" * 20 + "+w":
        keyboard.press(key, 0.0)
    assert keyboard.twist(0.0) == (0.2, 0, 0)
