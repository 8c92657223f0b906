"""The drill, while one of latency, friction, payload and motor strength is made steadily worse."""

from rlco_policy.policy import Policy
from rlco_training.evaluation import drill
from rlco_training.evaluation.conditions import Protocol, Setup
from rlco_training.evaluation.results import Event, Metric, Plot, Result, curve_of
from rlco_training.evaluation.statistics import Limit, mean_of, percent_of
from rlco_training.evaluation.trial import Trial

_SWEEPS = {
    "delay_ms": ("Latency", Metric("longest_delay_ms", "Longest delay", "ms", "higher"), (0, 20, 30, 40, 50, 60, 80)),
    "friction": ("Friction", Metric("least_friction", "Least friction", "", "lower"), (0.8, 0.5, 0.3, 0.2, 0.1, 0.05)),
    "payload_kg": ("Payload", Metric("most_payload_kg", "Most payload", "kg", "higher"), (0, 3, 5, 10, 15, 20, 25, 30)),
    "strength": (
        "Motor strength",
        Metric("least_strength", "Least motor strength", "", "lower"),
        (1.0, 0.8, 0.6, 0.5, 0.4, 0.3, 0.2),
    ),
}


def _run_drill(policy: Policy, setup: Setup) -> drill.Verdict:
    trial = Trial(policy, setup)
    driver = drill.Drill(trial)
    trial.walk(drill.SECONDS, driver)
    return driver.verdict()


def _sweeps(policy: Policy, protocol: Protocol) -> Result:
    scores, curves = {}, []
    for field, (name, metric, levels) in _SWEEPS.items():
        limit, passes, errors = Limit(levels[0], levels[-1]), [], []
        for level in levels:
            verdicts = [_run_drill(policy, setup.but(**{field: level})) for setup in protocol.setups(4)]
            for verdict in verdicts:
                limit.observe(level, verdict.passed)
            passes.append(percent_of([verdict.passed for verdict in verdicts]))
            errors.append(mean_of([verdict.speed_error for verdict in verdicts]))
            if passes[-1].value == 0:
                break
        scores[metric], tried, axis = limit.estimate(), levels[: len(passes)], metric.unit or name.lower()
        curves.append(curve_of(Plot(f"{name}: drills passed", axis, "%"), tried, passes)._replace(band=None))
        curves.append(curve_of(Plot(f"{name}: velocity error", axis, "m/s"), tried, errors))
    return Result(scores, curves)


SWEEPS = Event(
    "Sweeps",
    f"{drill.METHOD} Each sweep ends at the first level where every drill fails. The score is the level at which "
    "four in five pass.",
    _sweeps,
)
