import numpy as np
import pytest

from edge_agent.coaching.baseline import Baseline
from tests.edge_agent.coaching.home import CAREFUL, USUAL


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


def test_a_flare_in_walking_shows_for_days_once_there_are_days_to_compare():
    rng, baseline = np.random.default_rng(0), Baseline(None, "model")

    def guarded_share(day, centre):
        scores = 1 / (1 + np.exp(-rng.normal(centre, 1, 30)))
        return np.mean([bool(baseline.judge("walk", score, day)) for score in scores])

    assert max(guarded_share(day, -4) for day in range(7)) < 0.1
    assert min(guarded_share(day, 3) for day in (7, 8, 9)) > 0.9


@pytest.mark.parametrize("strays", [[400], [-400], [1], [-400, -399]])
def test_a_flare_stays_visible_after_the_clock_has_been_to_another_date(strays):
    baseline = trained_baseline()
    for _ in range(30):
        assert baseline.judge("bend", CAREFUL, 0)
    before = baseline.state()
    for day in strays:
        baseline.judge("bend", CAREFUL, day)
    assert baseline.is_guarded("bend", CAREFUL, 0)
    assert baseline.state() == before
