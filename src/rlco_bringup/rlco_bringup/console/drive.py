"""The drive controls: three sliders, and keys that nudge them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import viser

from rlco_policy.command import STILL, Twist

_NUDGE = 0.1
# Viser's camera already has WASD and the arrows.
_AXES: tuple[tuple[str, Any, Any], ...] = (
    ("Forward, m/s", "I", "K"),
    ("Left, m/s", "U", "O"),
    ("Turn, rad/s", "J", "L"),
)


class Drive:
    """The sliders work only while the robot walks and a tab is open."""

    def __init__(self, server: viser.ViserServer, on_stop: Callable[[], None]) -> None:
        self._server, gui = server, server.gui
        self._sliders: list[Any] = []  # To mypy, a viser handle's value is read-only.
        for label, more, less in _AXES:
            slider = gui.add_slider(label, -1.0, 1.0, 0.05, 0.0, marks=(0.0,), disabled=True)
            self._sliders.append(slider)
            gui.add_command(f"{label}: more", hotkey=more).on_trigger(partial(_nudge, slider, _NUDGE))
            gui.add_command(f"{label}: less", hotkey=less).on_trigger(partial(_nudge, slider, -_NUDGE))
        gui.add_button("Stop", icon=viser.Icon.PLAYER_STOP, color="gray").on_click(lambda _: on_stop())
        gui.add_command("Stop", hotkey="space").on_trigger(lambda _: on_stop())
        gui.add_html(
            '<div class="rlco-keys"><span><kbd>I</kbd><kbd>K</kbd> forward</span><span><kbd>U</kbd><kbd>O</kbd> left'
            "</span><span><kbd>J</kbd><kbd>L</kbd> turn</span><span><kbd>Space</kbd> stop</span></div>"
        )
        server.on_client_disconnect(lambda _: self.zero())

    @property
    def velocity(self) -> Twist:
        if not self._server.get_clients():
            return STILL
        vx, vy, wz = (float(min(max(slider.value, slider.min), slider.max)) for slider in self._sliders)
        return vx, vy, wz

    def set_limits(self, limits: np.ndarray) -> None:
        """[3, 2]: the low and high of vx, vy and wz."""
        for slider, (low, high) in zip(self._sliders, limits.tolist(), strict=True):
            slider.min, slider.max = low, high

    def allow(self, walking: bool) -> None:
        """Outside walk the sliders are held at zero, so that the robot never sets off at an old speed."""
        for slider in self._sliders:
            slider.disabled = not walking
        if not walking:
            self.zero()

    def zero(self) -> None:
        for slider in self._sliders:
            if slider.value:
                slider.value = 0.0


async def _nudge(slider: Any, amount: float, _: object) -> None:
    """A coroutine, because viser runs those in order: no nudge can land after the stop that followed it."""
    if not slider.disabled:
        slider.value = float(np.clip(round(slider.value + amount, 2), slider.min, slider.max))
