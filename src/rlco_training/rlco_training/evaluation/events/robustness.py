"""What a real Go2 will differ in, one thing at a time and then all at once."""

from typing import Any

from rlco_policy.policy import Policy
from rlco_training.evaluation import drill, strain
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.events import tracking
from rlco_training.evaluation.results import Event, Metric, Result
from rlco_training.evaluation.statistics import mean_of, percent_of
from rlco_training.evaluation.trace import record
from rlco_training.evaluation.trial import Trial

_CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "delay": ("30 ms of delay", {"delay_ms": 30.0}),
    "payload": ("5 kg of payload", {"payload_kg": 5.0}),
    "friction": ("Friction 0.3", {"friction": 0.3}),
    "soft_ground": ("Soft ground", {"soft_ground": True}),
    "gripping_feet": ("Feet that resist twisting", {"gripping_feet": True}),
    "biased_sensors": ("Biased IMU and encoders", {"biased_sensors": True}),
    "low_gains": ("Gains 20 % low", {"gain_scale": 0.8}),
    "high_gains": ("Gains 20 % high", {"gain_scale": 1.2}),
}
_EVERYTHING = {field: value for _, changes in _CASES.values() for field, value in changes.items()}
_CASES["all"] = ("All at once, with low gains", _EVERYTHING | _CASES["low_gains"][1])

_LEGS_TOUCH = Metric("legs_touch_pct", "Time with two legs in contact", "%", "lower")
_SATURATED = Metric("saturated_pct", "Time with a motor on its torque-speed curve", "%", "lower")
_BIASED_DRIFT = Metric("biased_drift_cm", "Drift in 30 s with biased sensors", "cm", "lower")


def _robustness(policy: Policy, protocol: Protocol) -> Result:
    scores, touching, saturated = {}, [], []
    for key, (label, changes) in _CASES.items():
        verdicts = []
        for setup in protocol.setups(6):
            trial = Trial(policy, setup.but(**changes))
            driver = drill.Drill(trial)
            trace = record(trial, drill.SECONDS, driver)
            verdicts.append(driver.verdict())
            if trial.standing:
                touching.append(100 * trace.legs_touch.mean())
                saturated.append(strain.saturated(trace, setup.strength))
        passes, errors = zip(*verdicts, strict=True)
        scores[Metric(f"robust_{key}_pct", f"{label}: passed", "%", "higher")] = percent_of(passes)
        scores[Metric(f"robust_{key}_error_m_s", f"{label}: error", "m/s", "lower")] = mean_of(errors)
    rests = [tracking.rest(policy, setup.but(biased_sensors=True)) for setup in protocol.setups(3)]
    drift = mean_of([rest[tracking.DRIFT] for rest in rests if rest])
    return Result(scores | {_LEGS_TOUCH: mean_of(touching), _SATURATED: mean_of(saturated), _BIASED_DRIFT: drift})


ROBUSTNESS = Event(
    "Hardware robustness",
    f"{drill.METHOD} Feet at rest sink about 2 cm into the soft ground. Biased sensors are a gyro that is 0.05 rad/s "
    "off on each axis, an IMU tilted by 2 degrees in roll and pitch, and encoders up to 0.035 rad off. Errors and "
    "shares of time are over the drills without a fall.",
    _robustness,
)
