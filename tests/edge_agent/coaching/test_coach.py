from datetime import UTC, date

import numpy as np
import pytest

from edge_agent.coaching.baseline import Baseline
from edge_agent.coaching.coach import Coach
from edge_agent.messages.commands import GiveAnswer
from edge_agent.messages.events import Fall, Markers, Movement, Unsteady
from tests.helpers import of_kind

USUAL, CAREFUL = 0.05, 0.95


def bend(t, protective):
    return Movement(t, t + 3, "bend", protective, None, Markers(3, 60, 80, -1.5, 0), {}, "model")


def trained_baseline(day=0):
    baseline = Baseline(None, "model")
    assert [baseline.judge("bend", USUAL, day) for _ in range(11)] == [None] * 10 + [False]
    return baseline


def test_each_kind_of_movement_has_its_own_usual():
    baseline = trained_baseline()
    assert baseline.judge("bend", CAREFUL, 0) is True
    assert baseline.judge("sit_to_stand", CAREFUL, 0) is None


def test_a_flare_stays_visible_all_day_and_a_lasting_change_becomes_usual():
    baseline = trained_baseline()
    assert all(baseline.judge("bend", CAREFUL, 0) for _ in range(30))
    assert baseline.judge("bend", CAREFUL, 1) is False


def test_a_new_model_starts_a_new_baseline():
    state = trained_baseline().state()
    assert Baseline(state, "model").judge("bend", CAREFUL, 0) is True
    assert Baseline(state, "another").judge("bend", CAREFUL, 0) is None


def test_the_baseline_keeps_28_days_of_wear_whatever_the_clock_says():
    baseline = trained_baseline()
    assert baseline.judge("bend", CAREFUL, 20_000) is True
    for day in range(100):
        for _ in range(80):
            baseline.judge("bend", USUAL, day)
    days = baseline.state()["days"]["bend"]
    assert (len(days), max(len(day["usual"]) for day in days)) == (28, 50)


@pytest.mark.parametrize(("centre", "spread"), [(-5, 0.3), (0, 1), (4, 1), (0, 3)])
def test_steady_habits_are_seldom_guarded_however_slow_or_varied(centre, spread):
    scores = 1 / (1 + np.exp(-np.random.default_rng(0).normal(centre, spread, 400)))
    baseline = Baseline(None, "model")
    verdicts = [baseline.judge("bend", score, i // 20) for i, score in enumerate(scores)]
    assert np.mean(verdicts[10:]) < 0.05


def test_a_bad_day_gets_few_cues_and_prompts():
    coach = Coach(
        {"baseline": trained_baseline(date(1970, 1, 1).toordinal()).state()}, UTC, "model"
    )
    events = []
    for t in range(0, 16 * 3600, 60):
        events += coach.notice(bend(t, CAREFUL if t else USUAL), t)
        events += coach.notice(Unsteady(t, t, 0.9, "model"), t)
    cues_s = np.array([cue.t for cue in of_kind(events, "cue")])
    assert len(cues_s) > 10
    assert (cues_s[2:] - cues_s[:-2]).min() >= 3600
    assert len(of_kind(events, "prompt")) == 5


def test_nothing_else_speaks_during_a_fall_check():
    coach = Coach({}, UTC, "model")
    coach.notice(Fall(1, 3, 0.9, "model"), 3)
    assert not of_kind(coach.notice(Unsteady(5, 5, 0.9, "model"), 5), "cue")
    assert not coach.notice_walking(since_s=-4, now_s=6)
    assert [check.state for check in coach.notice_walking(12, 20)] == ["recovered"]
    assert of_kind(coach.notice(Unsteady(30, 30, 0.9, "model"), 30), "cue")


@pytest.mark.parametrize(
    "fields", [{"pain": 11}, {"worry": -1}, {"pain": 2.5}, {"note": "x" * 2001}]
)
def test_an_impossible_answer_is_refused(fields):
    with pytest.raises(ValueError, match=r"0 to 10|at most"):
        GiveAnswer("id", **fields)


def test_a_flare_in_walking_shows_for_days_once_there_are_days_to_compare():
    rng, baseline = np.random.default_rng(0), Baseline(None, "model")

    def guarded_share(day, centre):
        scores = 1 / (1 + np.exp(-rng.normal(centre, 1, 30)))
        return np.mean([bool(baseline.judge("walk", score, day)) for score in scores])

    assert max(guarded_share(day, -4) for day in range(7)) < 0.1
    assert min(guarded_share(day, 3) for day in (7, 8, 9)) > 0.9
