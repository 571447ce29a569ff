"""Each reply, from a real agent through its control socket."""

import json
import socket
import time
from contextlib import contextmanager
from dataclasses import fields, replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tzlocal import get_localzone

from companion_app.link import open_link
from edge_agent.desk import requests as r
from edge_agent.desk import wire
from edge_agent.live.control import ask_status
from edge_agent.messages import events
from edge_agent.messages.commands import GiveAnswer, LabelGuarding
from edge_agent.monitor import Monitor
from edge_agent.settings import load_plan, load_settings
from edge_agent.store import Store, read_events
from firmware_bridge.simulator import Wearer
from tests.companion_app.link.users import using
from tests.helpers import of_kind, wait_for


@contextmanager
def home_with(home, stored=(), chunks=(), state=None):
    with Store(home, origin="live") as store:
        store.add(stored, chunks, clock_trusted=True)
        store.commit(state or {})
    with using(open_link(home)) as user:
        yield user.in_touch()


def noon_s(days_ago):
    then = datetime.now(get_localzone()) - timedelta(days_ago)
    return then.replace(hour=12, minute=0, second=0, microsecond=0).timestamp()


def bend(t, range_deg, speed_dps, guarded):
    markers = events.Markers(3, range_deg, speed_dps, -1.5, 0)
    return events.Movement(t, t + 3, "bend", 0.5, guarded, markers, {}, "model")


def test_trends_show_what_was_measured_and_leave_the_rest_unknown(tmp_path, monkeypatch):
    t = noon_s(3)
    stored = [
        events.Activity(t, t + 600, "walking"),
        events.Activity(t + 600, t + 3600, "sitting"),
        *(bend(t + 10, 30, 50, True), bend(t + 20, 40, 90, False), bend(t + 30, 80, 60, None)),
        *(events.Answer(t, None, 2, None, 7, ""), events.Answer(t + 9, None, 5, None, 7, "")),
        events.Exercise(t, t + 60, "bend", 4, 5, 30.0, 40.0),
        *(events.Fall(t + n, t + n + 2, 0.9, "model") for n in (100, 200)),
        events.FallLabel(t + 300, f"fall-{round((t + 200) * 1000)}", True),
        events.BadDay(t, True),
        events.Answer(noon_s(1), None, 8, None, None, ""),
    ]
    with home_with(tmp_path, stored) as user:
        before, watched, off, answered, today = user.ask(r.GetTrends(5)).days
        monkeypatch.setattr("edge_agent.store.queries.READ_AT_ONCE_S", 100_000)
        assert user.ask(r.GetTrends(5)).days == (before, watched, off, answered, today)
        assert user.ask(r.GetMovements()).movements == ()  # there is no signal behind them
        gone = r.PastMovement(t + 10, t + 13, "bend", 30, 50, True)
        assert "no longer kept" in user.refused(r.GetReplay(gone))
    assert today.date == datetime.now(get_localzone()).date().isoformat()
    assert watched == r.TrendDay(watched.date, 3600, 600, 3.5, None, 7, 60, 40, 0.5, 4, 1, True)
    assert answered == r.TrendDay(answered.date, pain=8)
    for day in (before, off, today):
        assert day == r.TrendDay(day.date)


def test_today_lists_the_weeks_closed_falls_that_have_no_label(tmp_path):
    def checked(name, days_ago, *states):
        return [events.FallCheck(noon_s(days_ago) + n, name, s) for n, s in enumerate(states)]

    stored = [
        *checked("long ago", 9, "open", "ok"),
        *checked("asked twice", 4, "open", "open", "escalated", "ok"),
        *checked("labelled", 3, "open", "ok"),
        *checked("walked on", 2, "open", "recovered"),
        *checked("still calling", 1, "open", "ok", "escalated"),
        events.FallLabel(noon_s(1), "labelled", False),
    ]
    with home_with(tmp_path, stored) as user:
        assert user.ask(r.GetToday()).unlabelled_falls == (
            r.ClosedFall("walked on", noon_s(2), noon_s(2) + 1),
            r.ClosedFall("asked twice", noon_s(4), noon_s(4) + 3),
        )


def test_today_offers_the_last_careful_cue_until_it_has_a_label(tmp_path):
    t = round(time.time()) - 3600
    stored = [
        *(bend(t - 900, 30, 50, True), events.Cue(t - 893, "guarded")),
        *(bend(t, 30, 50, True), events.Cue(t + 7, "guarded")),
        *(bend(t + 20, 30, 50, True), bend(t + 30, 80, 50, False), events.Cue(t + 37, "unsteady")),
    ]
    with home_with(tmp_path, stored) as user:
        cued = user.ask(r.GetToday()).unlabelled_cue
        assert cued == r.CuedMovement(events.movement_id(t), t, "bend")
        user.link.send(LabelGuarding("no", cued.movement_id, careful=False))
        wait_for(lambda: user.ask(r.GetToday()).unlabelled_cue is None)


def test_joining_a_study_is_said_to_remove_a_personal_model_only_if_it_would(tmp_path):
    with home_with(tmp_path) as user:
        assert "removes" not in " ".join(user.ask(r.GetSettings()).if_paired)
        (tmp_path / "models").mkdir(exist_ok=True)
        (tmp_path / "models" / "pain.json").write_text('{"personal": {}}')
        assert "your pain" in user.ask(r.GetSettings()).if_paired[0]


def test_a_replay_is_of_the_sensor_as_it_was_worn_then(tmp_path, models):
    monitor, start_s, stored, chunks = Monitor(models), time.time() - 600, [], []
    for mounting in (None, np.eye(3)):
        wearer = Wearer(mounting=mounting).stand(1).walk(20).stand(3).bend(60).stand(6)
        chunks += wearer.record(start_s)
        stored += monitor.feed(chunks[-1]).events
        start_s += 100
    assert of_kind(stored, "remounted")
    state = {"mountings": monitor.state()["mountings"]}
    with home_with(tmp_path, stored, chunks, state) as user:
        bends = [m for m in user.ask(r.GetMovements()).movements if m.label == "bend"]
        assert len(bends) == 2
        assert bends[0].t > bends[1].t
        for movement in bends:
            replay = user.ask(r.GetReplay(movement))
            assert abs(replay.at(replay.start_s)[0].flexion_deg) < 6
            deepest_deg = max(pose.flexion_deg for pose in replay.poses)
            assert deepest_deg == pytest.approx(movement.range_deg, abs=6)
        endless = user.ask(r.GetReplay(replace(bends[1], end=1e300)))
        assert endless.end_s - endless.start_s < 30


def test_changes_keep_the_files_comments_and_a_bad_one_changes_nothing(tmp_path):
    strap = '[[sensors]]\naddress = "AA:00:00:00:00:01"\nplacement = "chest"\nmake = "bitalino"\n'
    strap += 'ports = { A2 = "emg" }\n'
    (tmp_path / "settings.toml").write_text(f"# Mine\n[sound]\nvolume = 0.3  # soft\n{strap}")
    (tmp_path / "plan.toml").write_text("# The clinic's\n[questions]\nat_random = 4  # agreed\n")

    def texts():
        return [(tmp_path / name).read_text() for name in ("settings.toml", "plan.toml")]

    with home_with(tmp_path) as user:
        before = texts()
        user.refused(r.ChangeSettings(volume=1.5, prompts_a_day=1))
        user.refused(r.ChangeSettings(volume=0.5, prompts_a_day=13))
        user.refused(r.ChangeSettings(quiet_hours=("22:00",), send_signal=True))
        user.refused(r.SetSensors((r.SensorChoice("nonsense"),)))
        assert texts() == before

        now = user.ask(r.ChangeSettings(0.8, ("21:30", "6:00"), 2, True))
        assert (now.volume, now.quiet_hours, now.prompts_a_day) == (0.8, ("21:30", "06:00"), 2)
        assert now.send_signal
        assert "To the study: your sensor's full readings." in now.if_paired
        told = " ".join(now.if_paired + now.stored)
        assert "around a fall or an answer stay" in told
        assert not [word for word in ("event", "broker", "raw", "model") if word in told]
        assert user.ask(r.ChangeSettings(quiet_hours=())) == replace(now, quiet_hours=None)
        user.ask(r.SetSensors((replace(now.sensors[0], placement="lower_back"),)))
    for comment in ("# Mine", "# soft", "# The clinic's", "# agreed"):
        assert comment in "".join(texts())
    [sensor] = load_settings(tmp_path).sensors
    assert (sensor.placement, sensor.ports) == ("lower_back", {"A2": "emg"})
    assert load_plan(tmp_path).questions.at_random == 2


def test_erasing_days_takes_today_and_no_more_than_was_asked(tmp_path):
    stored = [events.Answer(noon_s(ago), None, 1, 1, 1, f"{ago} ago") for ago in (2, 1)]
    with home_with(tmp_path, stored) as user:
        user.say(GiveAnswer("now", note="today"))
        first, second = (user.ask(r.Export()).path for _ in range(2))
        assert first != second
        assert "could not be saved" in user.refused(r.Export(first))
        erased = user.ask(r.Erase(days=2))
        assert (erased.confirmed, user.ask(r.GetToday()).answers) == (None, 0)
    assert [each.event.note for each in read_events(tmp_path, ["answer"])] == ["2 ago"]


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda some: (
        st.lists(some, max_size=3) | st.dictionaries(st.text(max_size=4), some, max_size=3)
    ),
    max_leaves=4,
)
TIME = st.floats() | st.just(time.time())
MOVEMENT = {"label": st.just("bend"), "guarded": st.none(), "t": TIME, "end": TIME}
MOVEMENT |= {"range_deg": st.floats(), "peak_speed_dps": st.floats()}
FOCUS = {"t": TIME, "strength": st.floats(), "shares": st.dictionaries(st.text(), st.floats())}
VALUES = ANYTHING | st.fixed_dictionaries(MOVEMENT) | st.fixed_dictionaries(FOCUS)
REQUESTS = st.one_of(
    st.fixed_dictionaries({"kind": st.just(name)}, optional={f.name: VALUES for f in fields(kind)})
    for name, kind in wire.KINDS.items()
    if fields(kind) and kind is not r.Erase
) | st.dictionaries(st.just("kind"), ANYTHING)


def test_no_request_hurts_the_agent(tmp_path_factory, caplog):
    home = tmp_path_factory.mktemp("h")
    with home_with(home) as user, socket.socket(socket.AF_UNIX) as client:
        client.settimeout(40)
        client.connect(str(home / "lissom.sock"))
        lines = client.makefile("rb")

        def outcome(**message):
            plain = {"kind": "request", "id": str(time.monotonic()), "given_s": time.monotonic()}
            client.sendall(json.dumps(plain | message).encode() + b"\n")
            messages = map(json.loads, lines)
            return next(each for each in messages if each.keys() & {"answer", "refused"})

        @settings(max_examples=60)
        @given(REQUESTS)
        def any_request(request):
            assert outcome(request=request)["answer"].keys() in ({"reply"}, {"problem"})

        any_request()
        erase = {"kind": "Erase", "everything": True}
        for bad in ({"id": 7}, {"given_s": "now"}, {"given_s": 10**400}, {"request": []}):
            assert "refused" in outcome(**{"request": erase} | bad)
        assert "problem" in outcome(request=erase, given_s=time.monotonic() - 60)["answer"]
        for bad in ({"everything": "yes"}, {"days": 1}, {"everything": False, "days": 10**9}):
            assert "did not understand" in outcome(request=erase | bad)["answer"]["problem"]
        lines.close()
        assert "far more" in user.refused(r.Pair("x" * 10**6))
        assert ask_status(home)["problems"] == []
    assert len(list(read_events(home, ["started"]))) == 1
    assert "unexpectedly" not in caplog.text
