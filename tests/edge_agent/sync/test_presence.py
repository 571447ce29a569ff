"""What a home tells its carers, with the real monitor and store."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.command_json import command_to_json
from edge_agent.messages.commands import GiveAnswer, ImOk, NeedHelp
from edge_agent.messages.events import Activity, FallCheck, fall_id
from edge_agent.store import Store
from edge_agent.sync.carers.coverage import Coverage
from edge_agent.sync.carers.ledger import MOST_FALLS, Ledger
from edge_agent.sync.carers.messages import HEARTBEAT_S, LAPSES_AFTER_S, CarerWord
from edge_agent.sync.payloads import PayloadError, pack
from edge_agent.sync.session import Received
from tests.edge_agent.sync.household import house
from tests.helpers import wait_for

HOME = "0123456789abcdef"


class Wire(SimpleNamespace):
    """In a session's place: it holds what a broker would retain."""

    def __init__(self, home):
        super().__init__(home=home, connected=True, held={})
        home.presence.connected(self)

    def wake(self):
        pass

    def publish(self, topic, payload, *, retain):
        assert retain
        self.held[topic.rpartition("/")[2]] = json.loads(payload)
        return True

    def latest(self, leaf):
        self.home.skipped_s += 1
        self.home.tick()
        self.home.presence.step(self)
        return self.held[leaf]

    def falls(self):
        return [(f["state"], f["reached_by"]) for f in self.latest("alerts")["falls"]]

    def say(self, retained=False, **word):
        payload = pack(CarerWord(**{"carer": "kin", "watch": "w"} | word))
        self.home.presence.receive(self, Received("", payload, retained))


@pytest.fixture
def home(tmp_path, models):
    with house(tmp_path, HOME, models) as made:
        yield made


def test_the_status_holds_only_what_a_carer_needs_and_a_stop_is_not_a_loss(home):
    wire = Wire(home)
    home.obey(GiveAnswer("a", pain=7, note="private"))
    status = wire.latest("status")
    assert status.pop("unmonitored_s") >= 1
    assert status.pop("synced_ago_s") == pytest.approx(300, abs=5)
    assert status == {
        **{"link": "online", "simulated": False, "monitoring": False, "reason": "no_signal"},
        **{"batteries": {"lower_back": 81}, "coverage": 0, "open_falls": 0, "watched": False},
        "updates": {"plan": 3},
    }
    wire.held.clear()
    home.skipped_s += HEARTBEAT_S
    assert wire.latest("status")["link"] == "online"
    home.presence.closing(wire)
    assert wire.held["status"]["link"] == "stopped"
    assert json.loads(home.presence.will[1])["link"] == "lost"


def test_a_fall_that_came_and_went_offline_is_told_even_after_a_restart(tmp_path, models):
    with house(tmp_path, HOME, models) as home:
        home.say(ImOk, home.fall())  # never escalated, so nobody's business
        fall_id = home.fall()
        home.tick(61)
        home.say(ImOk, fall_id)
        assert Wire(home).falls() == Wire(home).falls() == [("ok", None)]
    with house(tmp_path, HOME, models) as home:
        wire = Wire(home)
        assert wait_for(wire.falls) == [("ok", None)]
        wire.say(acknowledges=f"{fall_id}/0")
        assert wire.falls() == [("ok", "kin")]


def test_only_an_acknowledgement_of_this_very_call_counts_and_it_outlives_a_restart(
    tmp_path, models
):
    with house(tmp_path, HOME, models) as home:
        wire, fall_id = Wire(home), home.fall()
        wire.say(acknowledges=f"{fall_id}/0")
        home.say(NeedHelp, fall_id)
        wire.say(can_notify=True, notified=True)
        wire.say(acknowledges=f"{fall_id}/0", retained=True)
        ok = json.dumps(command_to_json(ImOk("1", fall_id))).encode()
        with pytest.raises(PayloadError):
            home.presence.receive(wire, Received("", ok))
        assert wire.falls() == [("escalated", None)]

        for carer in ("kin", "kin", "other"):
            wire.say(acknowledges=f"{fall_id}/0", carer=carer)
        assert [event.carer for event in home.stored("reached")] == ["kin"]
        assert home.monitor.situation.falls[0].reached

        home.say(ImOk, fall_id)
        home.say(NeedHelp, fall_id)
        home.skipped_s += 10
        wire.say(acknowledges=f"{fall_id}/0")
        assert wire.falls() == [("escalated", None)]
        wire.say(acknowledges=f"{fall_id}/1", carer="other")
    with house(tmp_path, HOME, models) as home:
        wire = Wire(home)
        wait_for(lambda: wire.falls() == [("escalated", "other")])


def test_a_call_after_an_acknowledgement_is_a_new_alert_even_after_a_restart(tmp_path, models):
    with house(tmp_path, HOME, models) as home:
        wire, fall_id = Wire(home), home.fall()
        home.tick(61)
        wire.say(acknowledges=f"{fall_id}/0")
        assert wire.falls() == [("escalated", "kin")]
        home.say(NeedHelp, fall_id)
        [alert] = wire.latest("alerts")["falls"]
        assert (alert["reopened"], alert["called_for_help"], alert["reached_by"]) == (1, True, None)
        assert alert["t"] == pytest.approx(home.stored("fall")[0].t, abs=0.001)
        home.say(ImOk, fall_id)
    with house(tmp_path, HOME, models) as home:
        wire = Wire(home)
        assert wait_for(lambda: wire.latest("alerts")["falls"]) == [alert | {"state": "ok"}]


def test_someone_is_watching_only_while_a_watch_that_can_notify_is_heard(home, tmp_path, models):
    wire, watching = Wire(home), lambda: home.presence.someone_is_watching
    wire.say(can_notify=False)
    wire.say(can_notify=True, retained=True)
    assert not watching()
    wire.say(can_notify=True)
    wire.say(can_notify=False, watch="looking")
    assert watching()
    wire.connected = False
    assert not watching()
    wire = Wire(home)
    assert not watching()
    wire.say(can_notify=True)
    home.skipped_s += LAPSES_AFTER_S
    assert not watching()
    with house(tmp_path / "made up", HOME, models, simulated=True) as simulated:
        Wire(simulated).say(can_notify=True)
        assert not simulated.presence.someone_is_watching


def test_falls_that_no_carer_ever_acknowledges_do_not_pile_up():
    ledger, times_s = Ledger(), range(1_700_000_000, 1_700_000_200)
    for t in times_s:
        ledger.hear([FallCheck(t, fall_id(t), state) for state in ("escalated", "recovered")])
        ledger.follow([], t)
    assert [fall.t for fall in ledger._falls.values()] == list(times_s[-MOST_FALLS:])


def test_coverage_comes_from_the_store_after_a_restart(tmp_path, models):
    with house(tmp_path, HOME, models) as home:
        now_s = home.now_s
    with Store(tmp_path, origin="live") as store:
        hours = [*range(-40, -30), *range(-8, -2)]
        store.add([Activity(now_s + 3600 * h, now_s + 3600 * (h + 1), "sitting") for h in hours])
        store.commit({})
    with house(tmp_path, HOME, models) as home:
        wire = Wire(home)
        assert wait_for(lambda: wire.latest("status")["coverage"]) == 0.25


@given(st.lists(st.booleans(), max_size=40), st.sets(st.integers(-30, 45), max_size=20))
def test_coverage_counts_each_moment_once(live, stored):
    coverage, step_s = Coverage(0), 600
    coverage.stored = [(1e9 + n * step_s, 1e9 + (n + 1) * step_s) for n in stored]
    for n, monitoring in enumerate(live):
        for second in range(0, step_s + 1, 10):
            coverage.note(n * step_s + second, monitoring=monitoring)
    steps = {n for n in stored if n < len(live)} | {n for n, on in enumerate(live) if on}
    now_s = len(live) * step_s
    assert coverage.share(now_s, 1e9 + now_s) == pytest.approx(len(steps) / 144, abs=0.001)
