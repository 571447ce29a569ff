import json
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from edge_agent.coaching.load import Tally
from edge_agent.messages.commands import Mute, SetBadDay, StartExercise
from edge_agent.monitor import Monitor
from edge_agent.unlearning import ALWAYS_KEPT, RULES, unlearn
from firmware_bridge.simulator import Wearer
from models_onnx.loader import Models

ZONE = ZoneInfo("Pacific/Auckland")
DAYS = [date(2026, 3, 1) + timedelta(n) for n in range(9)]


def midnight(day):
    return datetime(day.year, day.month, day.day, tzinfo=ZONE).timestamp()


def without(state, day):
    return unlearn(state, midnight(day), midnight(day + timedelta(1)), time_zone=ZONE)


@pytest.fixture(scope="module")
def models():
    return Models.load()


@pytest.fixture(scope="module")
def lived(models):
    """A real monitor's state, all of it from the first minutes of 1970."""
    monitor = Monitor(models)
    monitor.feed(*Wearer().walk(20).stand(3).bend().stand(8).walk(8).fall().lie(8).record())
    for command in (Mute("a", 5), SetBadDay("b")):
        monitor.obey(command, 70.0)
    state = json.loads(json.dumps(monitor.state()))
    assert all(state[part] for part in ("mountings", "unreported", "fall_checks"))
    assert state["baseline"]["days"]
    return state


def test_every_part_of_the_monitors_state_has_a_rule(lived):
    assert lived.keys() == {*RULES, *ALWAYS_KEPT}


def test_erasing_other_days_takes_nothing(lived):
    assert without(lived, DAYS[0]) == lived


def test_erasing_its_day_leaves_a_new_monitor_but_for_the_open_fall(lived, models):
    before = json.dumps(lived)
    after = Monitor(models, state=unlearn(lived, 0, 86_400))
    assert json.dumps(lived) == before
    fresh = Monitor(models).state()
    differing = {part for part, value in after.state().items() if value != fresh[part]}
    assert differing == set(ALWAYS_KEPT)
    checks = [event for event in after.tick(200.0).events if event.kind == "fall_check"]
    assert checks[-1].state == "escalated"


def test_everything_includes_parts_unknown_to_this_release(lived):
    state = lived | {"newer": [1]}
    assert unlearn(state, None, None) == {part: lived[part] for part in ALWAYS_KEPT}
    assert unlearn(state, 5e8, 6e8, undated=True).keys() == set(ALWAYS_KEPT)
    assert without(state, DAYS[0])["newer"] == [1]


def test_only_the_erased_days_leave_the_history():
    scores = [{"day": day.toordinal(), "usual": [0.5], "guarded": []} for day in DAYS]
    loads = [Tally(day.isoformat()).state() for day in DAYS]
    span = [midnight(DAYS[-1]), midnight(DAYS[-1]) + 86_400]
    state = {
        "baseline": {"model": "m", "days": {"bend": scores, "walk": scores[4:5]}},
        "usual_load": loads,
        "pacing": {"today": loads[-1], "span": span, "good_days": 9, "rising_from": 30},
        "rations": {"all": [midnight(day) for day in DAYS[3:6]]},
    }
    assert without(state, DAYS[4]) == {
        "baseline": {"model": "m", "days": {"bend": scores[:4] + scores[5:]}},
        "usual_load": loads[:3] + loads[6:],
        "pacing": state["pacing"] | {"good_days": 6},
        "rations": {"all": [midnight(DAYS[3]), midnight(DAYS[5])]},
    }
    assert without(state, DAYS[-1])["pacing"]["today"] is None
    held = {"tally": loads[0], "span": [midnight(DAYS[0]), midnight(DAYS[1])], "moved_s": 9e5}
    state["pacing"]["set_aside"] = [held]
    assert without(state, DAYS[4])["pacing"]["set_aside"] == [held]
    left = without(state, DAYS[0])["pacing"]
    assert (left["today"], left["set_aside"]) == (None, [])


def test_a_part_in_an_unknown_shape_goes_whole():
    assert without({"baseline": [1, 2], "rations": {"all": "x"}}, DAYS[0]) == {}


def test_an_exercise_under_way_goes_with_its_day_and_anchors(models):
    monitor = Monitor(models)
    monitor.feed(*Wearer().walk(8).stand(2).record())
    monitor.obey(StartExercise("c", "bend"), 10.0)
    state = monitor.state()
    state["exercises"]["anchors"] = {"bend": [30.0, 50.0]}
    assert state["exercises"]["cut_short"]
    assert without(state, DAYS[0])["exercises"] == state["exercises"]
    left = unlearn(state, 0, 86_400)["exercises"]
    assert left == {"day": None, "anchors": {}, "command_id": "c", "cut_short": []}
