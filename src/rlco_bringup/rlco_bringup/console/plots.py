"""Live plots of the last few seconds."""

from collections import deque

import numpy as np
import viser
from viser import uplot

from rlco_bringup.console.feed import Motion
from rlco_policy import go2

_WINDOW_S = 10.0
_REDRAW_S = 0.15
_AXIS = uplot.Axis(font="10px sans-serif", ticks={"show": False}, space=28)
_ASKED = uplot.Series(label="command", stroke="#94a3b8", dash=(5, 4), width=1.5)
_ACTUAL = uplot.Series(label="actual", stroke="#38bdf8", width=1.5)
_TORQUES = tuple(
    uplot.Series(label=part, stroke=colour, width=1.2)
    for part, colour in zip(go2.LEG_PARTS, ("#a78bfa", "#34d399", "#fbbf24"), strict=True)
)
_LINES = {
    "Forward, m/s": (_ASKED, _ACTUAL),
    "Left, m/s": (_ASKED, _ACTUAL),
    "Turn, rad/s": (_ASKED, _ACTUAL),
    "Highest torque, N m": _TORQUES,
}


class Plots:
    def __init__(self, gui: viser.GuiApi) -> None:
        self._samples: deque[tuple[float, ...]] = deque()
        self._drawn_at = -np.inf
        panel = gui.add_panel()
        with panel.add_tab("Live", viser.Icon.CHART_LINE):
            self._plots = [_add_plot(gui, title, lines) for title, lines in _LINES.items()]
        panel.dock_left()
        panel.set_width(300)

    def show(self, motion: Motion, now: float) -> None:
        tracking = np.column_stack([motion.command, motion.twist]).ravel()
        self._samples.append((now, *tracking, *np.abs(motion.torque).reshape(4, 3).max(0)))
        while self._samples[0][0] < now - _WINDOW_S:
            self._samples.popleft()
        if now - self._drawn_at >= _REDRAW_S:
            self._drawn_at = now
            times, *values = np.transpose(self._samples)
            columns = iter(values)
            for plot, lines in zip(self._plots, _LINES.values(), strict=True):
                plot.data = (times - now, *(next(columns) for _ in lines))


def _add_plot(gui: viser.GuiApi, title: str, lines: tuple[uplot.Series, ...]) -> viser.GuiUplotHandle:
    key = "".join(f'<span style="color: {line["stroke"]}">{line["label"]}</span>' for line in lines)
    gui.add_html(f'<div class="rlco-plot"><b>{title}</b>{key}</div>')
    return gui.add_uplot(
        (np.zeros(1),) * (len(lines) + 1),
        (uplot.Series(label="s"), *lines),
        scales={"x": uplot.Scale(time=False, range=(-_WINDOW_S, 0))},
        axes=(_AXIS | {"size": 22}, _AXIS | {"size": 34}),
        legend=uplot.Legend(show=False),
        height=135,
    )
