"""Charts, described as data and drawn as inline SVG."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

PALETTE = (
    *("#2563eb", "#ea580c", "#059669", "#9333ea", "#dc2626", "#0891b2"),
    *("#ca8a04", "#db2777", "#475569", "#65a30d", "#78350f", "#818cf8"),
)
_INK, _FAINT = "#475569", "#e2e8f0"
_MANY_POINTS = 200
_CLOUD: dict[str, Any] = {"markersize": 2.5, "alpha": 0.5, "rasterized": True}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "rlco",
    "text.parse_math": False,
    "font.size": 8.5,
    "axes.edgecolor": _FAINT,
    "axes.labelcolor": _INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.xmargin": 0.02,
    "grid.color": _FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": _INK,
    "ytick.color": _INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.2,
    "path.simplify_threshold": 0.4,
}
_LINE_STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "dashed": {"linestyle": "--"},
    "marked": {"marker": "o", "markersize": 3.5},
    "points": {"linestyle": "", "marker": "o", "markersize": 4.5, "markeredgewidth": 0},
}


def colour_of(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


@dataclass(frozen=True)
class Series:
    label: str
    """Empty to stay out of the legend."""
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "marked", "points"] = "line"
    band: tuple[ArrayLike, ArrayLike] | None = None
    """Lower and upper edges of a shaded interval."""
    colour: int | None = None
    """An index into the palette; by default the series' place in its chart."""


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    marks: Sequence[tuple[float, str]] = ()
    """Labelled vertical lines."""
    spans: Sequence[tuple[float, float, str]] = ()
    """Shaded ranges of x. Those with one label share a colour and a legend entry."""
    wide: bool = False
    """The page's full width, rather than a third of it."""

    def legend(self) -> list[tuple[str, str, str]]:
        """Label, colour and style."""
        lines = [(s.label, colour, s.style) for s, colour in zip(self.series, self._colours(), strict=True) if s.label]
        return lines + [(label, colour, "span") for label, colour in self._span_colours().items() if label]

    def draw(self, axes: Axes) -> None:
        span_colours = self._span_colours()
        for start, end, label in self.spans:
            axes.axvspan(start, end, color=span_colours[label], alpha=0.12, linewidth=0)
        for series, colour in zip(self.series, self._colours(), strict=True):
            x = np.asarray(series.x)
            crowded = series.style == "points" and x.size > _MANY_POINTS
            axes.plot(
                x, np.asarray(series.y), color=colour, **(_LINE_STYLES[series.style] | (_CLOUD if crowded else {}))
            )
            if series.band:
                low, high = map(np.asarray, series.band)
                axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        for position, label in self.marks:
            axes.axvline(position, color=_INK, linewidth=0.8, linestyle=":")
            top = axes.get_xaxis_transform()
            axes.text(position, 0.98, label, transform=top, rotation=90, ha="right", va="top", color=_INK, clip_on=True)
        axes.locator_params(axis="x", nbins=12 if self.wide else 6)
        axes.set(xlabel=self.x_label, ylabel=self.y_label)

    def _colours(self) -> list[str]:
        return [colour_of(index if s.colour is None else s.colour) for index, s in enumerate(self.series)]

    def _span_colours(self) -> dict[str, str]:
        labels = dict.fromkeys(label for _, _, label in self.spans)
        return {label: colour_of(len(self.series) + index) for index, label in enumerate(labels)}


@dataclass(frozen=True)
class Bars:
    title: str
    y_label: str
    labels: Sequence[str]
    values: Sequence[float]
    intervals: Sequence[tuple[float, float]] = ()
    wide: bool = False

    def legend(self) -> list[tuple[str, str, str]]:
        return [(label, colour_of(index), "points") for index, label in enumerate(self.labels)]

    def draw(self, axes: Axes) -> None:
        places = range(len(self.values))
        axes.bar(places, self.values, width=0.6, color=[colour_of(index) for index in places])
        if self.intervals:
            axes.vlines(places, *np.transpose(self.intervals), color="#0f172a", linewidth=1.4)
        axes.set(ylabel=self.y_label, xticks=[], xlim=(-1, len(places)))


def svg(chart: Chart | Bars) -> Markup:
    """Safe as markup, because matplotlib escapes the text that it writes."""
    width, height = (12.6, 2.6) if chart.wide else (4.0, 2.6)
    text = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with fonts that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height))
        # Fixed margins, since automatic layout draws every chart twice.
        chart.draw(figure.add_axes((0.62 / width, 0.16, 1 - 0.72 / width, 0.79)))
        figure.savefig(text, format="svg", dpi=150, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
