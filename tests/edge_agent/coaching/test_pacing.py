import pytest

from edge_agent.coaching.plan import Plan
from edge_agent.coaching.routine import Routine
from edge_agent.messages.commands import SetBadDay
from edge_agent.messages.events import Monitoring
from tests.edge_agent.coaching.home import DAY, HOUR, MINUTE, Home

PLAN = {"questions": {"ask": []}, "cues": {"long_stillness": False}}


def live_a_day(home, active_min=(10,) * 6):
    """From 09:00, so many minutes' walking in each hour (None: not worn), and then switched off."""
    for minutes in active_min:
        if minutes is None:
            home.away(HOUR, "not_worn")
        else:
            home.walk(minutes * MINUTE).sit(HOUR - minutes * MINUTE)
    return home.restart(after_s=DAY - len(active_min) * HOUR).wait(1).restart(after_s=-1)


def after_days(days):
    home = Home(**PLAN)
    for active_min in days:
        live_a_day(home, active_min)
    return home


def test_a_day_far_above_the_usual_gets_one_word_while_it_is_going_on():
    home = after_days([(10,) * 6] * 5 + [(13,) * 6, (40,) * 6])
    (cue,) = home.seen("cue", reason="busy_day")
    assert f"{home.local(cue.t):%d %H:%M}" == "07 09:40"
    loads = home.seen("daily_load")
    assert [load.usual_active_s for load in loads] == [None] * 5 + [HOUR] * 2
    assert [load.busy for load in loads] == [False] * 6 + [True]
    assert (loads[-1].date, loads[-1].active_s) == ("2026-06-07", 4 * HOUR)


def test_hours_without_the_sensor_never_make_a_quiet_day():
    lively_mornings = (40, 40, 5, 5, 5, 5, 5)
    home = after_days([lively_mornings] + [(None, None, 5, 5, 5, 5, 5)] * 6 + [lively_mornings])
    assert not home.seen("cue", reason="busy_day")
    *_, short, whole = home.seen("daily_load")
    assert (short.monitored_s, whole.monitored_s) == pytest.approx((5 * HOUR, 7 * HOUR), abs=15)
    for load in (short, whole):
        assert load.usual_active_s == pytest.approx(load.active_s, rel=0.01)


def test_time_on_a_table_is_taken_back_once_it_is_known():
    home = Home(**PLAN).sit(HOUR)
    home.tell(Monitoring(home.now - 15 * MINUTE, False, "not_worn")).wait(2 * DAY)
    assert [load.monitored_s for load in home.seen("daily_load")] == [45 * MINUTE]


def test_the_suggestion_for_breaks_rises_only_through_good_days():
    home = after_days([(10,) * 5] * 6 + [(None,) * 5, (10, 10), (55,) * 5])
    live_a_day(home.obey(SetBadDay), (10,) * 5)
    assert home.situation.break_after_min == 40
    assert live_a_day(home).situation.break_after_min == 44
    for _ in range(28):
        live_a_day(home, (10,) * 5)
    suggestions = [load.break_after_min for load in home.seen("daily_load")]
    assert list(dict.fromkeys(suggestions)) == [40, 44, 48, 53, 59]
    assert home.situation.break_after_min == 60
    assert len(home.coach.state()["usual_load"]) == 28
    home.coach.follow(Routine(Plan(breaks={"after_minutes": 20})))
    assert home.situation.break_after_min == 20


def with_the_clock_out(home, by_s, restart=False):
    """Two hours each before, during and after, and then the night."""
    home.walk(10 * MINUTE).sit(110 * MINUTE).set_clock(by_s).walk(HOUR)
    (home.restart() if restart else home).sit(HOUR).set_clock(-by_s).sit(2 * HOUR)
    return home.away(18 * HOUR, "not_worn")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("by_s", [400 * DAY, -400 * DAY, -DAY, 39 * HOUR, -33 * HOUR])
def test_a_clock_that_is_out_for_a_while_changes_no_days_load(by_s, restart):
    homes = [after_days([(10,) * 6] * 2) for _ in range(2)]
    for home, error_s in zip(homes, (0, by_s), strict=True):
        with_the_clock_out(home, error_s, restart)
    right, wrong = (home.seen("daily_load") for home in homes)
    assert len(right) == 3
    assert wrong == right
    assert homes[1].coach.state()["usual_load"] == homes[0].coach.state()["usual_load"]


def test_after_a_computer_has_slept_each_day_still_gets_its_own_load():
    home = Home(**PLAN).sit(13 * HOUR).set_clock(10 * HOUR).sit(4 * HOUR)
    assert not home.seen("daily_load")
    home.sit(HOUR).away(DAY, "not_worn")
    loads = [(load.date, load.monitored_s / HOUR) for load in home.seen("daily_load")]
    assert loads == [("2026-06-01", 13), ("2026-06-02", 5)]


def test_a_day_is_held_open_no_longer_than_a_day_after_a_start_in_the_past():
    home = Home(**PLAN).sit(HOUR).restart(after_s=-9000 * DAY).away(DAY + MINUTE, "not_worn")
    assert [load.date for load in home.seen("daily_load")] == ["2026-06-01"]


def test_a_clock_that_never_settles_leaves_few_days_open():
    home = Home(**PLAN)
    for _ in range(30):
        home.sit(MINUTE).set_clock(DAY)
    assert len(home.sit(MINUTE).coach.state()["pacing"]["set_aside"]) == 8
    assert len(home.seen("daily_load")) == 22
