"""The console's page: status, buttons and the parts that draw."""

import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import viser
from markupsafe import Markup

from rlco_bringup.console.access import LocalServer
from rlco_bringup.console.drive import Drive
from rlco_bringup.console.feed import Action, Controls, Headline, Motion
from rlco_bringup.console.plots import Plots
from rlco_bringup.console.scene import Scene
from rlco_sim.ground import Ground

_MODE_BUTTONS: dict[str, Action] = {"Stand": "stand", "Walk": "walk", "Lie down": "lie_down"}
_SIMULATION_BUTTONS: dict[str, Action] = {"Push": "push", "Reset": "reset"}
_CARD = Markup('<div class="rlco-card {}"><h2>{}</h2><p>{}</p><div class="rlco-readings">{}</div></div>')
_READING = Markup("<span>{}<b>{}</b></span>")
_POLICY = Markup('<div class="rlco-policy"><b>{}</b>{}</div>')
_ALERT = Markup('<div class="rlco-alert">{}</div>')


class Console:
    """`mark` takes a marker's text. Without it the console is the only driver, and there is no one to hand back to."""

    def __init__(
        self,
        controls: Controls,
        ground: Ground,
        port: int,
        *,
        simulated: bool,
        mark: Callable[[str], None] | None = None,
    ) -> None:
        self._controls = controls
        self._server = server = LocalServer(port)
        self.url, gui = server.url, server.gui
        gui.configure_theme(dark_mode=True, show_logo=False, show_share_button=False, brand_color=(14, 165, 233))
        gui.set_panel_label("RLCO: simulated Go2" if simulated else "RLCO: real Go2")
        gui.main_panel.dock_right()
        gui.main_panel.set_width(360)
        gui.add_html(f"<style>{files(__package__).joinpath('console.css').read_text('utf-8')}</style>")
        damp = gui.add_button("DAMP", color=(220, 38, 38), icon=viser.Icon.HAND_STOP)
        damp.on_click(lambda _: self._press("damp"))
        self._card = gui.add_html("")
        self._add_buttons("Mode", _MODE_BUTTONS)
        if simulated:
            self._add_buttons("Simulation", _SIMULATION_BUTTONS)
        with gui.add_folder("Drive"):
            self.drive = Drive(server, on_stop=lambda: self._press("stop"))
            if mark:
                self._add_button("Hand back to /cmd_vel", viser.Icon.ROBOT, "hand_back")
        self._alerts = gui.add_html("")
        with gui.add_folder("Policy"):
            self._add_policy_controls()
        if mark:
            self._add_marker_form(mark)
        self._scene, self._plots = Scene(server, ground), Plots(gui)

    @property
    def watched(self) -> bool:
        return bool(self._server.get_clients())

    def show_headline(self, headline: Headline) -> None:
        """`Markup.format` escapes what it fills in, so names and reasons stay text."""
        readings = Markup().join(_READING.format(*reading) for reading in headline.readings.items())
        self._card.content = str(
            _CARD.format(headline.mode, headline.mode.replace("_", " "), headline.reason, readings)
        )
        self._policy.content = str(_POLICY.format(headline.policy, headline.policy_event))
        self._alerts.content = "".join(_ALERT.format(alert) for alert in headline.alerts)
        self.drive.allow(headline.mode == "walk")

    def show_motion(self, motion: Motion) -> None:
        with self._server.atomic():
            self._scene.show(motion)
            self._plots.show(motion, time.monotonic())

    def close(self) -> None:
        self._server.stop()

    def _press(self, action: Action) -> None:
        if action not in ("push", "rollback", "walk"):
            self.drive.zero()
        self._controls.press(action)

    def _add_button(self, label: str, icon: viser.IconName, action: Action) -> None:
        self._server.gui.add_button(label, icon=icon, color="gray").on_click(lambda _: self._press(action))

    def _add_buttons(self, label: str, actions: dict[str, Action]) -> None:
        group = self._server.gui.add_button_group(label, list(actions))
        group.on_click(lambda event: self._press(actions[event.target.value]))

    def _add_policy_controls(self) -> None:
        gui = self._server.gui
        self._policy = gui.add_html("")
        upload = gui.add_upload_button("Swap policy", icon=viser.Icon.UPLOAD, mime_type=".onnx")
        upload.on_upload(lambda _: self._controls.swap(upload.value.name, upload.value.content))
        self._add_button("Roll back", viser.Icon.ARROW_BACK_UP, "rollback")

    def _add_marker_form(self, mark: Callable[[str], None]) -> None:
        gui = self._server.gui
        with gui.add_form("Trial") as form:
            note: Any = gui.add_text("Note", "")
            gui.add_button("Add marker", icon=viser.Icon.FLAG, color="gray").on_click(lambda _: form.submit())

        @form.on_submit
        def _(_: object) -> None:
            mark(note.value)
            note.value = ""
