"""A companion and the real monitor, on a study's broker."""

import json
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from edge_agent.agent import Outcome
from edge_agent.command_json import command_to_json
from edge_agent.messages import commands
from edge_agent.messages.commands import GiveAnswer, ImOk, LabelFall, Mute, NeedHelp
from edge_agent.messages.events import Muted
from edge_agent.messages.frames import Pose
from edge_agent.sync.access import Access
from edge_agent.sync.companion.client import CompanionClient, Result
from edge_agent.sync.companion.messages import ASKING_LASTS_S, FRESH_S, Ask, Live
from edge_agent.sync.pairing import load_pairing
from edge_agent.sync.payloads import PayloadError, pack, unpack
from edge_agent.sync.session import Received
from tests.broker import study_broker
from tests.edge_agent.sync.household import house
from tests.helpers import wait_for


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with study_broker(tmp_path_factory.mktemp("companion")) as broker:
        paired = load_pairing(broker.enrol("home"))
        yield paired, load_pairing(broker.enrol("companion", paired.home_id))


@pytest.fixture
def home(study, tmp_path, models):
    with house(tmp_path / "home", study[0].home_id, models) as made:
        yield made


@pytest.fixture
def app(study, tmp_path):
    @contextmanager
    def opened():
        news = []
        with CompanionClient(study[1], tmp_path / "waiting.json", news.append).running() as client:
            yield client, news

    return opened


class Wire:
    """In a session's place, to deliver messages late, twice or out of order."""

    unacknowledged = 0

    def __init__(self, home, access):
        self.home, self.access, self.sent = home, access, []

    def publish(self, topic, payload, **options):
        self.sent.append(SimpleNamespace(live=unpack(payload, Live), **options))

    def ask(self, command=None, stamp=None, *, retained=False, frames=False):
        ask = Ask(command=command and command_to_json(command), stamp=stamp, frames=frames)
        self.home.channel.receive(self, Received("", pack(ask), retained))
        self.home.channel.step(self)
        return self.sent[-1].live if self.sent else None

    def stamp(self):
        self.home.tick()
        return self.ask().stamp


@pytest.fixture
def wire(home, study):
    return Wire(home, study[0].access)


def test_status_events_frames_and_acknowledgements_cross_a_clock_that_is_days_out(study, home, app):
    home.ahead_s = -3 * 86_400
    with home.online(study[0].access), app() as (client, news):
        wait_for(lambda: not client.is_stale)
        client.send(mute := Mute("m", 30))
        wait_for(lambda: Result(mute, "saved") in news)
        assert [event for event in news if isinstance(event, Muted)] == home.stored("muted") != []
        wait_for(lambda: client.status["situation"]["muted_until"])

        client.wants_frames, pose = True, Pose(1.0, 20.0, 0.0, "standing")
        wait_for(lambda: home.channel.publish(Outcome(frames=[pose])) or pose in news)

        fall_id = home.fall()
        wait_for(lambda: client.status["situation"]["falls"])
        client.send(ok := ImOk("ok", fall_id))
        wait_for(lambda: Result(ok, "saved") in news)
        assert home.stored("fall_check")[-1].state == "ok"


def test_an_answer_given_offline_outlives_the_app_and_keeps_its_time(study, home, app, tmp_path):
    with app() as (client, _):
        assert client.is_stale
        client.send(GiveAnswer("a", pain=4, note="<b>é</b>", given_ago_s=600))
        client.send(Mute("m", 30))
    kept = json.loads((tmp_path / "waiting.json").read_text())
    kept[0]["given_s"] -= 7200
    (tmp_path / "waiting.json").write_text(json.dumps(kept))

    home.ahead_s = 86_400
    with home.online(study[0].access), app() as (client, _):
        wait_for(lambda: not client.waiting)
    [answer] = home.stored("answer")
    assert (answer.pain, answer.note) == (4, "<b>é</b>")
    assert answer.t == pytest.approx(kept[0]["given_s"] - 600 + 86_400, abs=20)
    assert not home.stored("muted")
    assert json.loads((tmp_path / "waiting.json").read_text()) == []


def test_a_control_that_nobody_takes_is_given_up_and_the_latest_word_replaces(app, monkeypatch):
    monkeypatch.setattr("edge_agent.sync.companion.waiting.FRESH_S", 0.5)
    with app() as (client, news):
        for command in (ok := ImOk("1", "f"), call := NeedHelp("2", "f"), mute := Mute("3", 5)):
            client.send(command)
        wait_for(lambda: Result(mute, "unconfirmed") in news)
        assert news[0].command == ok
        assert client.waiting == [call]


def test_controls_expire_and_answers_do_not(home, wire):
    stamp = wire.stamp()
    home.skipped_s += FRESH_S + 1
    assert wire.ask(Mute("late", 30), stamp).refused == {"late": "expired"}
    assert wire.ask(Mute("bare", 30)).refused == {"bare": "expired"}
    other_run = wire.stamp().model_copy(update={"run": "before a restart"})
    assert wire.ask(Mute("old", 30), other_run).refused == {"old": "expired"}
    for _ in range(3):
        assert wire.ask(GiveAnswer("a", pain=2), stamp).acknowledged == ("a",)
    assert (len(home.stored("answer")), home.stored("muted")) == (1, [])


def test_an_answer_is_not_acknowledged_before_it_is_saved(home, wire):
    home.channel._obey = lambda command: None
    assert wire.ask(GiveAnswer("a", pain=2)).acknowledged == ()
    home.channel.publish(Outcome(acknowledged=["a", "from the earbuds"]))
    assert wire.ask().acknowledged == ("a",)


def test_an_old_im_ok_closes_neither_a_new_fall_nor_a_call_for_help(home, wire):
    first = home.fall()
    ok, stamp = ImOk("ok", first), wire.stamp()
    assert wire.ask(ok, stamp).acknowledged == ("ok",)
    second = home.fall()
    home.say(NeedHelp, first)
    wire.ask(ok, stamp)
    assert wire.ask(ImOk("crossed", first), stamp).refused == {"crossed": "expired"}
    wire.ask(late := LabelFall("label", first), stamp)
    assert {fall.fall_id for fall in home.monitor.situation.falls} == {first, second}

    wire.ask(ImOk("again", first), wire.stamp())
    assert wire.ask(late, stamp).acknowledged == ("label",)
    assert [fall.fall_id for fall in home.monitor.situation.falls] == [second]


def test_escalations_are_forgotten_once_no_command_could_have_crossed_them(home, wire):
    old, stamp = home.fall(), wire.stamp()
    home.say(NeedHelp, old)
    home.skipped_s += FRESH_S + 1
    home.say(NeedHelp, new := home.fall())
    assert list(home.channel._escalated_s) == [new]
    assert wire.ask(ImOk("late", old), stamp).refused == {"late": "expired"}


def test_a_late_call_for_help_stands_unless_the_fall_is_long_over(home, wire):
    over, still_open = home.fall(), home.fall()
    home.say(ImOk, over)
    stamp = wire.stamp()
    home.skipped_s += 3600
    assert wire.ask(NeedHelp("old", over), stamp).refused == {"old": "expired"}
    wire.ask(NeedHelp("open", still_open), stamp)
    stamp = wire.stamp()
    home.skipped_s += 120
    wire.ask(NeedHelp("lately", over), stamp)
    assert [fall.escalated for fall in home.monitor.situation.falls] == [True, True]


def test_nothing_is_taken_retained_or_unpaired_or_that_only_a_carer_may_say(home, wire):
    stamp = wire.stamp()
    wire.ask(Mute("m", 30), stamp, retained=True)
    with pytest.raises(PayloadError):
        wire.ask(commands.Acknowledge("c", "fall-1", "someone"), stamp)
    for bad in (b"{", b'{"command": {"id": 1}}', b'{"command": {"id": "x", "kind": []}}'):
        with pytest.raises(PayloadError):
            home.channel.receive(wire, Received("", bad))
    home.skipped_s += ASKING_LASTS_S
    anonymous = Wire(home, Access.from_url("mqtt://127.0.0.1:1"))
    assert anonymous.ask(GiveAnswer("a", pain=1), frames=True) is None
    assert home.obeyed == []


def test_frames_are_thinned_and_go_only_while_asked_for(home, wire):
    def shown():
        wire.sent.clear()
        home.channel.publish(Outcome(frames=[Pose(t, 0, 0, "standing") for t in range(50)]))
        time.sleep(0.06)
        home.channel.step(wire)
        return [(m.live.frames["pose"]["t"], m.qos) for m in wire.sent if m.live.frames]

    wire.ask()
    assert shown() == []
    wire.ask(frames=True)
    assert shown() == [(49, 0)]
    home.skipped_s += ASKING_LASTS_S
    home.say(Mute, 5)
    assert shown() == wire.sent == []
