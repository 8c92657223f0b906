import math

import pytest

from rlco_policy import frame
from rlco_policy.policy import Policy
from rlco_training.evaluation import crossing
from rlco_training.evaluation.conditions import Protocol
from rlco_training.evaluation.events import EVENTS
from rlco_training.evaluation.presentation import page, terminal_table
from rlco_training.evaluation.quick_score import quick_score
from rlco_training.evaluation.walk_check import walk_check

BRIEF = Protocol(effort=0.15)
SETUP = BRIEF.setup(0)


@pytest.fixture(scope="module")
def policies(walker, faller, overflower):
    return {"walker": walker, "faller": faller, "overflower": overflower}


@pytest.fixture(scope="module")
def results(policies):
    return {key: {name: event.run(p, BRIEF) for name, p in policies.items()} for key, event in EVENTS.items()}


def scores(results, name):
    return {key: score["value"] for event in results.values() for key, score in event[name].to_data().items()}


def test_the_shipped_policy_gets_a_plausible_value_for_every_score(results):
    found = scores(results, "walker")
    assert [key for key, value in found.items() if value is None and not key.startswith("robust_all")] == []
    plausible = {
        "stairs_up_cm": (5, 40),
        "house_up_pct": (50, 101),
        "house_down_pct": (80, 101),
        "slope_deg": (10, 46),
        "push_m_s": (0.5, 9),
        "speed_error_m_s": (0, 0.12),
        "top_speed_m_s": (0.8, 6),
        "drift_cm": (0, 30),
        "transport_cost": (0.2, 1.5),
        "swing_clearance_cm": (1.5, 20),
        "height_cm": (24, 40),
        "stance_width_cm": (12, 45),
        "stride_rate_hz": (1, 5),
        "trial_top_s": (4, 7),
        "trial_peak_force_n": (100, 600),
        "gap_flat_speed_m_s": (-0.05, 0.05),
        "gap_height_cm": (-1, 1),
    }
    assert {key: found[key] for key, (low, high) in plausible.items() if not low < found[key] < high} == {}


def test_no_two_scores_share_a_key(results):
    assert len(scores(results, "walker")) == sum(len(event["walker"].scores) for event in results.values())


@pytest.mark.parametrize("name", ["faller", "overflower"])
def test_a_policy_that_goes_down_is_never_flattered(results, name):
    found = scores(results, name)
    unmeasured = ("stairs_up_cm", "stairs_down_cm", "push_m_s", "drift_cm", "chatter_nm", "longest_delay_ms")
    assert [found[key] for key in unmeasured] == [None] * len(unmeasured)
    assert (found["top_speed_m_s"], found["trial_finished_pct"], found["robust_delay_pct"]) == (0, 0, 0)
    assert (found["house_up_pct"], found["house_down_pct"]) == (0, 0)
    assert found["speed_error_m_s"] > 0.9


def test_the_papers_trial_has_its_nine_traces_over_20_seconds(results):
    curves = results["paper_trial"]["walker"].curves
    assert len({curve.plot for curve in curves}) == 9 and curves[0].x[-1] == pytest.approx(20)


def test_the_table_and_the_page_show_good_and_hopeless_policies_together(policies, results):
    stairs = next(line for line in terminal_table(results).splitlines() if line.startswith("Stairs up"))
    assert "[" in stairs and stairs.split()[-2:] == ["-", "-"]
    html = page(policies, results, BRIEF)
    assert html.count("<section") == len(EVENTS) + 2 and "nan" not in html.partition("<svg")[0]


def test_an_attempt_says_why_it_failed(walker, statue, faller):
    assert crossing.stairs(walker, SETUP, 0.05) == ("passed", 1)
    assert crossing.stairs(statue, SETUP, 0.05).outcome == "stuck"
    assert crossing.push(faller, SETUP, 0.1).outcome == "fell"
    assert crossing.stairs(walker, SETUP, -2.0, steps=1).outcome in ("fell", "hit its head or trunk")


def test_a_slow_attempt_is_given_the_time_that_its_speed_needs(walker):
    """At 0.15 m/s, the 14 s of a usual attempt end well short of the last step."""
    assert crossing.stairs(walker, SETUP, -0.03, steps=8, speed=0.15).outcome == "passed"


def test_a_policy_that_only_stands_neither_passes_house_stairs_nor_falls(statue):
    found = EVENTS["house_stairs"].run(statue, BRIEF).to_data()
    assert [found[f"house_{key}_pct"]["value"] for key in ("up", "down", "fell")] == [0, 0, 0]


def test_the_walk_check_passes_a_walker_and_gives_the_reason_otherwise(walker, statue, faller):
    good, idle, down = map(walk_check, (walker, statue, faller))
    assert good.passed and not good.reason and good.speed_error < 0.12
    assert not idle.passed and idle.reason == "was 0.50 m/s off its command while walking forward"
    assert not down.passed and down.reason.startswith("went down") and down.speed_error is None


def test_the_quick_score_ranks_walking_over_standing_over_falling(walker, statue, faller):
    walking, standing, falling = map(quick_score, (walker, statue, faller))
    assert 100 > walking > standing + 15 and standing > falling >= 0 and math.isfinite(falling)


class StallsAtACreep(Policy):
    def run(self, history, clock=0.0):
        history = history.copy()
        if 0.2 < history[-1, frame.COMMAND.start] < 0.3:
            history[:, frame.COMMAND] = 0
        return super().run(history, clock)


def test_the_quick_score_marks_down_a_policy_that_climbs_only_at_speed(walker):
    assert quick_score(StallsAtACreep(walker.data, "staller")) < quick_score(walker) - 4
