import secrets
import time
from contextlib import ExitStack
from zipfile import ZipFile

import pytest

from companion_app.link import Result, open_link, remote
from edge_agent.desk import parcels, wire
from edge_agent.desk import requests as r
from edge_agent.live.attach import in_background
from edge_agent.live.control import ask_status
from edge_agent.live.runner import LiveAgent
from edge_agent.messages.commands import GiveAnswer, ImOk
from edge_agent.messages.events import Answer, FallCheck
from edge_agent.messages.frames import Pose
from edge_agent.settings import load_settings
from edge_agent.store import Store, adopt_home_id, read_events
from edge_agent.sync.companion.client import CompanionClient
from edge_agent.sync.companion.messages import FRESH_S
from edge_agent.sync.pairing import load_pairing
from firmware_bridge.errors import LissomError
from tests.broker import study_broker
from tests.companion_app.link.users import FallingPhone, using
from tests.edge_agent.live.test_study import collecting
from tests.helpers import wait_for


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with study_broker(tmp_path_factory.mktemp("broker")) as running:
        yield running


class Box:
    def __init__(self, broker, folder):
        self.home, self.phone, self.id = folder / "box", folder / "phone", secrets.token_hex(8)
        self.pairing = broker.enrol("home", home_id=self.id)
        self.companion = broker.enrol("companion", self.id, name=f"app-{self.id}")

    def paired(self):
        adopt_home_id(self.home, self.id)
        load_pairing(self.pairing).save(self.home / "pairing.json")
        return self

    def switched_on(self):
        return in_background(LiveAgent(self.home, sources=[FallingPhone()], needs_sensors=False))

    def notes(self):
        return [stored.event.note for stored in read_events(self.home, ["answer"])]


@pytest.fixture
def box(broker, tmp_path):
    return Box(broker, tmp_path)


def test_a_box_is_used_from_afar(box, monkeypatch):
    with Store(box.paired().home, origin="live") as store:  # too much for any one message
        store.add(
            Answer(time.time() - n, None, 1, 1, 1, secrets.token_hex(999)) for n in range(1200)
        )
    with box.switched_on(), using(open_link(box.phone, box.companion)) as user:
        settings = user.ask(r.ChangeSettings(volume=0.25))  # asked before it has connected
        assert (user.link.form, settings.paired_with) == ("remote", "127.0.0.1")
        assert load_settings(box.home).sound.volume == settings.volume == 0.25
        user.ask(r.SetSensors((r.SensorChoice(r.PHONE, r.PHONE),)))
        user.link.want_frames(True)

        exported = user.ask(r.Export())
        assert exported.size_bytes > 2**20
        assert exported.path.startswith(str(box.phone))
        with ZipFile(exported.path) as tables:
            assert tables.read("answer.csv").count(b"\n") == 1201
        monkeypatch.setattr(parcels, "MOST_EVENTS_FROM_AFAR", 1200)
        assert "over 1,200 entries" in user.refused(r.Export())
        assert len(list(user.link.folder.glob("*.zip"))) == 1
        assert len(user.ask(r.GetTrends(r.MOST_DAYS)).days) == r.MOST_DAYS

        user.sees(Pose)
        assert user.say(ImOk("ok", user.sees(FallCheck, state="open").fall_id)) == "saved"
        assert "box itself" in user.refused(r.Unpair())


def test_the_agent_itself_refuses_what_is_late_or_only_for_home(box):
    pairing = load_pairing(box.paired().companion)
    client = CompanionClient(pairing, box.home / "waiting", lambda _: None)

    def ask(plain, ago_s=0):
        return client.ask(plain, 40, time.monotonic() - ago_s).result()

    with box.switched_on(), client.running():
        wait_for(lambda: not client.is_stale)
        erase = wire.request_to_json(r.Erase(everything=True))
        assert "too long" in ask(erase, ago_s=FRESH_S + 1)["problem"]
        assert "reply" in ask({"kind": "GetToday"}, ago_s=FRESH_S + 1)
        for request in (r.Unpair(), r.Pair(box.pairing.read_text())):
            assert "box itself" in ask(wire.request_to_json(request))["problem"]
        assert "did not understand" in ask({"kind": "Export", "folder": str(box.home)})["problem"]
    assert (box.home / "pairing.json").exists()


def test_answers_given_offline_outlast_the_app_which_remembers_its_box(box, monkeypatch):
    monkeypatch.setattr(remote, "CONNECTING_S", 0.5)
    answer = GiveAnswer("kept", pain=4, note="on the bus")
    with using(open_link(box.phone, box.paired().companion)) as user:
        wait_for(lambda: "box is not answering" in user.problem())
        assert "box" in user.refused(r.GetToday())
        user.link.send(answer)
    box.companion.unlink()

    with using(open_link(box.phone)) as user:
        assert user.link.form == "remote"
        wait_for(lambda: user.link.waiting == [answer])
        with box.switched_on():
            assert user.sees(Result, command=answer).how == "saved"
    assert box.notes() == ["on the bus"]
    assert not [p for p in (box.phone, *box.phone.rglob("*")) if p.stat().st_mode & 0o077]


def test_a_pairing_that_will_not_do_is_named(box, broker):
    with pytest.raises(LissomError, match="needs a companion's"), open_link(box.phone, box.pairing):
        pass
    assert not box.phone.exists()
    broker.revoke(f"app-{box.id}")
    with using(open_link(box.phone, box.companion)) as user:
        wait_for(lambda: "new pairing file" in user.problem())


def test_a_link_turns_to_a_box_and_back_and_keeps_each_ones_answers_apart(box):
    for_the_box = GiveAnswer("box", note="for the box")
    with using(open_link(box.phone)) as user:
        link = user.in_touch().link
        with pytest.raises(LissomError, match="not the file for a Lissom box"):
            link.use_box(box.paired().pairing.read_text()).result()
        assert (link.form, link.is_stale) == ("local", False)

        link.use_box(box.companion.read_text()).result()
        assert (link.form, link.status, ask_status(box.phone)) == ("remote", None, None)
        link.send(for_the_box)
        link.use_box(None).result()
        assert user.say(GiveAnswer("own", note="for this device")) == "saved"
        assert (link.form, link.waiting) == ("local", [])

        link.use_box(box.companion.read_text()).result()
        with box.switched_on():
            user.sees(Result, command=for_the_box)
    assert box.notes() == ["for the box"]
    assert [each.event.note for each in read_events(box.phone, ["answer"])] == ["for this device"]


def test_joining_erasing_and_leaving_on_the_box_itself(box, broker, tmp_path):
    collector = ("--pairing", broker.enrol("collector", name="one"), "--into", tmp_path / "homes")
    with ExitStack() as stack:
        stack.enter_context(collecting(*collector))
        user = stack.enter_context(using(open_link(box.home))).in_touch()
        user.say(GiveAnswer("one", note="soon erased"))
        assert "not the pairing file" in user.refused(r.Pair(box.companion.read_text()))
        joined = user.ask(r.Pair("\ufeff" + box.pairing.read_text()))
        assert (joined.paired_with, joined.seen_by) == ("127.0.0.1", joined.if_paired)
        wait_for(lambda: (user.link.status["sync"] or {}).get("complete_s"))
        assert "joined a study before" in user.refused(r.Pair(broker.enrol("home").read_text()))

        erased = user.ask(r.Erase(everything=True))
        assert erased.confirmed is not None
        assert ("has erased its copy" in erased.words) == erased.confirmed
        assert box.notes() == []
        left = user.ask(r.Unpair())
        assert left.paired_with is None
        assert "Nothing leaves" in left.seen_by[0]
