"""Results as a table for the terminal and as a page."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from rlco_policy.policy import Policy
from rlco_sim.report import Bars, Block, Cell, Chart, Section, Series, Table, render
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.events import EVENTS
from rlco_training.evaluation.results import Curve, Event, Metric, Plot, Result
from rlco_training.evaluation.runner import Results
from rlco_training.evaluation.statistics import Estimate

_HEADLINES = (
    *("stairs_up_cm", "stairs_down_cm", "ledge_cm", "slope_deg", "push_m_s", "top_speed_m_s"),
    *("speed_error_m_s", "turn_error_rad_s", "drift_cm", "chatter_nm", "transport_cost", "asi_pct"),
)
_KEY = "Brackets are 95 % intervals. A dash means that no trial got far enough to measure."


def terminal_table(results: Results) -> str:
    names = list(next(iter(results.values())))
    rows = [["", *names]]
    for event, by_policy in results.items():
        scores = _scores(by_policy)
        if len(scores) > 1:
            rows.append([f"{EVENTS[event].title if event in EVENTS else event.capitalize()}:", *[""] * len(names)])
        for metric, estimates in scores.items():
            cells = [f"{cell.text} {cell.note}" for cell in _cells(metric, estimates)]
            rows.append(["  " * (len(scores) > 1) + _label(metric), *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join([*("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows), "", _KEY])


def page(policies: Mapping[str, Policy], results: Results, protocol: Protocol) -> str:
    scores = {metric: row for by_policy in results.values() for metric, row in _scores(by_policy).items()}
    headlines = {metric: row for metric, row in scores.items() if metric.key in _HEADLINES}
    sections = [event_section(EVENTS[event], by_policy) for event, by_policy in results.items()]
    if headlines:
        sections.insert(0, _summary(list(policies), headlines))
    files = Table(("Policy", "File", "Id"), [(name, policy.name, policy.id) for name, policy in policies.items()])
    ranges = [(name, f"{low:g} to {high:g}") for name, (low, high) in vars(protocol.conditions).items()]
    sections.append(Section("Set-up", [files, Table(("Drawn for every trial", "Range"), ranges)]))
    subtitle = f"{', '.join(policies)}. Simulated in MuJoCo with seed {protocol.seed} and effort {protocol.effort:g}."
    return render("Policy evaluation", subtitle, sections)


def event_section(event: Event, by_policy: Mapping[str, Result]) -> Section:
    return Section(event.title, [event.method, score_table(by_policy), *_charts(by_policy)])


def score_table(by_policy: Mapping[str, Result]) -> Table:
    return _table(list(by_policy), _scores(by_policy))


def _summary(names: Sequence[str], scores: Mapping[Metric, Sequence[Estimate]]) -> Section:
    blocks: list[Block] = [f"{_KEY} Green marks the best value, even where intervals overlap.", _table(names, scores)]
    if len(names) > 1:
        for metric, row in scores.items():
            axis = f"{metric.unit} ({metric.better} is better)"
            blocks.append(Bars(metric.label, axis, names, [e.value for e in row], [(e.low, e.high) for e in row]))
    return Section("Summary", blocks)


def _scores(by_policy: Mapping[str, Result]) -> dict[Metric, list[Estimate]]:
    results = list(by_policy.values())
    return {metric: [result.scores[metric] for result in results] for metric in results[0].scores}


def _table(names: Sequence[str], scores: Mapping[Metric, Sequence[Estimate]]) -> Table:
    return Table(("", *names), [(_label(metric), *_cells(metric, row)) for metric, row in scores.items()])


def _label(metric: Metric) -> str:
    return f"{metric.label}, {metric.unit}" if metric.unit else metric.label


def _cells(metric: Metric, estimates: Sequence[Estimate]) -> list[Cell]:
    values = {e.value for e in estimates if math.isfinite(e.value)}
    best = (max if metric.better == "higher" else min)(values) if metric.better and len(values) > 1 else None
    return [
        Cell(
            _number(e.value),
            f"[{_number(e.low)}, {_number(e.high)}]" if math.isfinite(e.low) else "",
            "good" if e.value == best else "plain",
        )
        for e in estimates
    ]


def _number(value: float) -> str:
    if math.isnan(value):
        return "-"
    return np.format_float_positional(round(value, 4), precision=3, fractional=False, trim="-")


def _charts(by_policy: Mapping[str, Result]) -> list[Chart]:
    """Charts that are common to all policies, or one set for each."""
    charts: dict[tuple[Plot, str], list[Series]] = defaultdict(list)
    for index, (name, result) in enumerate(by_policy.items()):
        for curve in result.curves:
            if curve.plot.per_policy:
                charts[curve.plot, f"{name}: "].append(_series(curve, curve.label, None))
            else:
                charts[curve.plot, ""].append(_series(curve, f"{name} {curve.label}".strip(), index))
    return [Chart(owner + plot.title, plot.x_label, plot.y_label, series) for (plot, owner), series in charts.items()]


def _series(curve: Curve, label: str, colour: int | None) -> Series:
    return Series(label, curve.x, curve.y, curve.style, curve.band, colour)
