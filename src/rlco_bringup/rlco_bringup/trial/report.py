"""A trial's report: what a `Survey` found, as one HTML page or as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np

from rlco_bringup.trial.signals import TIMINGS, Signal, Signals
from rlco_bringup.trial.survey import AFTER_S, BEFORE_S, MOST_CLOSE_UPS, Survey
from rlco_bringup.trial.timeline import Event
from rlco_policy import go2
from rlco_sim.report import Block, Cell, Chart, Facts, Section, Series, Table, render

_TIME = "time, s"
_TWIST = (("Forward", "m/s"), ("Left", "m/s"), ("Turn", "rad/s"))
_TIMING_NAMES = dict(
    zip(TIMINGS, ("between states", "between motor commands", "between policy steps", "computing a step"), strict=True)
)
_MOST_ROWS, _MOST_MARKS, _MARK_LENGTH = 2000, 60, 28
_LOPSIDED_PERCENT = 15


def page(survey: Survey) -> str:
    started = datetime.fromtimestamp(survey.start_ns / 1e9, timezone.utc)
    robot = {True: "A simulated Go2", False: "A real Go2", None: "A Go2"}[survey.timeline.simulated]
    signals = survey.signals
    sections: dict[str, Sequence[Block]] = {
        "Summary": [Facts(_facts(survey))],
        "Timeline": _timeline(survey),
        "Faults and markers": _close_ups(survey),
        "Velocity": [_wide(_velocity(signals, axis)) for axis in range(3)] + [_wide(_attitude(signals))],
        "Joints": [_wide(_by_leg(signals, Signal.JOINT_POSITION, part, "position", "rad")) for part in range(3)],
        "Torques": [_wide(_by_leg(signals, Signal.TORQUE, part, "torque", "N m")) for part in range(3)],
        "Temperatures and battery": _health(signals),
        "Symmetry": _symmetry(survey),
        "Loop timing": _timing(survey),
        "Set-up": _set_up(survey),
    }
    return render(
        f"Report on {survey.path.resolve().name}",
        f"{robot}, from {started:%Y-%m-%d %H:%M:%S} UTC. {survey.path}",
        [Section(title, drawn) for title, blocks in sections.items() if (drawn := list(filter(_has_data, blocks)))],
    )


def summary(survey: Survey) -> dict[str, Any]:
    return {
        "seconds": survey.duration,
        "simulated": survey.timeline.simulated,
        "events": [asdict(event) for event in survey.events],
        "policies": {policy_id: name for policy_id, (name, _) in survey.policies.items()},
        "timing_ms": {signal.name.lower(): asdict(spread) for signal, spread in survey.timings().items()},
        "torque_asymmetry_percent": {name: torque.asymmetry for name, (torque, _) in survey.symmetry.pairs().items()},
    }


def _has_data(block: Block) -> bool:
    return bool(block.rows) if isinstance(block, Table) else not isinstance(block, Chart) or bool(block.series)


def _wide(chart: Chart) -> Chart:
    return replace(chart, wide=True)


def _lines(
    signals: Signals, signal: Signal, channels: Iterable[tuple[int, str]], band: bool = True, **look: Any
) -> list[Series]:
    """Each line is a bin's mean, and its band the bin's extremes."""
    if signal not in signals:
        return []
    times, mean, low, high = signals[signal]
    return [Series(name, times, mean[i], band=(low[i], high[i]) if band else None, **look) for i, name in channels]


def _velocity(signals: Signals, axis: int, band: bool = True) -> Chart:
    asked: dict[str, Any] = {"band": False, "style": "dashed", "colour": 1}
    series = [
        *_lines(signals, Signal.VELOCITY, [(axis, "estimated")], band),
        *(
            _lines(signals, Signal.COMMAND, [(axis, "commanded")], **asked)
            or _lines(signals, Signal.STICKS, [(axis, "the remote's stick, full at 1")], **asked)
        ),
    ]
    return Chart(_TWIST[axis][0], _TIME, _TWIST[axis][1], series)


def _attitude(signals: Signals, band: bool = True) -> Chart:
    return Chart("Attitude", _TIME, "degrees", _lines(signals, Signal.ATTITUDE, enumerate(("roll", "pitch")), band))


def _by_leg(signals: Signals, signal: Signal, part: int, quantity: str, unit: str, band: bool = True) -> Chart:
    series = _lines(signals, signal, zip(range(part, 12, 3), go2.LEGS, strict=True), band)
    return Chart(f"{go2.LEG_PARTS[part].capitalize()} {quantity}", _TIME, unit, series)


def _worst_waits(signals: Signals, timings: Sequence[Signal], title: str) -> Chart:
    curves = {_TIMING_NAMES[signal]: signals[signal] for signal in timings if signal in signals}
    return Chart(title, _TIME, "ms", [Series(name, curve.times, curve.high[0]) for name, curve in curves.items()])


def _facts(survey: Survey) -> dict[str, str]:
    kinds = [event.kind for event in survey.events]
    walked = sum(end - start for start, end, mode in survey.mode_spans() if mode in ("walk", "driven"))
    facts = {
        "Length": _clock(survey.duration),
        "Driven" if survey.timeline.inferred else "Walking": _clock(walked),
        "Faults": str(kinds.count("fault")),
        "Policies": str(len(survey.policies)),
        "Markers": str(kinds.count("marker")),
    }
    if Signal.TEMPERATURE in survey.signals:
        heat, charge = survey.signals[Signal.TEMPERATURE].high, survey.signals[Signal.CHARGE].mean[0]
        hottest = go2.JOINT_NAMES[np.nanmax(heat, axis=1).argmax()].removesuffix("_joint")
        facts["Hottest motor"] = f"{np.nanmax(heat):.0f} C, {hottest}"
        facts["Battery"] = f"{charge[0]:.0f} to {charge[-1]:.0f} %"
    return facts


def _clock(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else str(timedelta(seconds=round(seconds)))


def _timeline(survey: Survey) -> list[Block]:
    notable = [event for kind in ("fault", "marker", "policy") for event in survey.events if event.kind == kind]
    marks = [(event.time, _shortened(event.title)) for event in notable[:_MOST_MARKS]]
    chart = replace(_velocity(survey.signals, 0), title="Modes and events, over forward speed", wide=True)
    rows = [
        (f"{e.time:.2f}", Cell(e.kind, tone="bad" if e.kind == "fault" else "plain"), e.title, e.detail)
        for e in survey.events[:_MOST_ROWS]
    ]
    blocks: list[Block] = [
        replace(chart, marks=marks, spans=survey.mode_spans()[:_MOST_ROWS]),
        Table((_TIME, "kind", "event", "detail"), rows),
    ]
    if survey.timeline.inferred:
        blocks.insert(0, "This bag has no status, so modes and faults are inferred from /lowstate and /lowcmd.")
    if len(survey.events) > _MOST_ROWS:
        blocks.append(f"These are the first {_MOST_ROWS} of {len(survey.events)} events; --json lists them all.")
    return blocks


def _shortened(text: str) -> str:
    return text if len(text) <= _MARK_LENGTH else f"{text[: _MARK_LENGTH - 1]}\N{HORIZONTAL ELLIPSIS}"


def _close_ups(survey: Survey) -> list[Block]:
    if not survey.close_ups:
        return ["There were none."]
    blocks: list[Block] = [f"From {BEFORE_S:g} s before each until {AFTER_S:g} s after it."]
    if len(survey.incidents) > MOST_CLOSE_UPS:
        blocks.append(f"These are {MOST_CLOSE_UPS} of {len(survey.incidents)}, faults first.")
    return blocks + [block for close_up in survey.close_ups for block in _close_up(*close_up)]


def _close_up(event: Event, signals: Signals) -> list[Block]:
    charts = [
        _velocity(signals, 0, band=False),
        _attitude(signals, band=False),
        _worst_waits(signals, TIMINGS[:3], "Longest waits"),
        _by_leg(signals, Signal.JOINT_POSITION, 1, "position", "rad", band=False),
        *(_by_leg(signals, Signal.TORQUE, part, "torque", "N m", band=False) for part in (1, 2)),
    ]
    heading = Facts({f"{event.kind.capitalize()} at {event.time:.2f} s": event.title})
    return [heading, *(replace(chart, marks=[(event.time, event.kind)]) for chart in charts)]


def _health(signals: Signals) -> list[Block]:
    return [
        *(_by_leg(signals, Signal.TEMPERATURE, part, "temperature", "C", band=False) for part in range(3)),
        Chart("Charge", _TIME, "%", _lines(signals, Signal.CHARGE, [(0, "")], band=False)),
        Chart("Voltage", _TIME, "V", _lines(signals, Signal.VOLTAGE, [(0, "")])),
    ]


def _symmetry(survey: Survey) -> list[Block]:
    rows = [
        [name]
        + [
            Cell(
                f"{pair.asymmetry:+.1f} %",
                f"left {pair.left:.2f}, right {pair.right:.2f}",
                "bad" if abs(pair.asymmetry) > _LOPSIDED_PERCENT else "plain",
            )
            for pair in pairs
        ]
        for name, pairs in survey.symmetry.pairs().items()
    ]
    about = "Left minus right over their mean, while the legs move. Turning or stepping sideways is lopsided too."
    return (
        [about, Table(("joints", "RMS torque, N m", "RMS speed, rad/s"), rows)] if rows else ["The legs never moved."]
    )


def _timing(survey: Survey) -> list[Block]:
    rows = [
        (_TIMING_NAMES[signal], *(f"{value:.2f}" for value in asdict(spread).values()))
        for signal, spread in survey.timings().items()
    ]
    return [
        "States and motor commands are timed as the recorder heard them, and policy steps by the policy node. "
        "The table leaves out motor commands in the passive mode, which are not ours.",
        Table(("ms", "median", "99th percentile", "worst"), rows),
        _wide(_worst_waits(survey.signals, TIMINGS, "The worst at each moment")),
    ]


def _set_up(survey: Survey) -> list[Block]:
    policies = [(name, policy_id, f"{size / 1000:,.0f} kB") for policy_id, (name, size) in survey.policies.items()]
    parameters = [(*key, value) for key, value in sorted(survey.parameters.items())]
    return [Table(("policy", "id", "size"), policies), Table(("node", "parameter", "value"), parameters)]
