import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from edge_agent.cli import forget_talk
from edge_agent.live import systemd
from edge_agent.live.attach import in_background
from edge_agent.live.control import ask_status
from edge_agent.live.runner import LiveAgent
from edge_agent.settings import SensorSettings, save_sensors
from edge_agent.store import erasing
from edge_agent.store.forgetting import begin_forgetting, new_tombstone, read_erasures
from firmware_bridge.errors import LissomError
from tests.companion_app.link.users import FallingPhone
from tests.edge_agent.store.sides import T0, files_holding, live, note
from tests.helpers import events_in, wait_for


def test_a_fall_is_noticed_while_the_database_is_being_rewritten(tmp_path, monkeypatch):
    live(tmp_path, [note(T0, "private")])
    begun, go_on, compact = threading.Event(), threading.Event(), erasing._compact
    monkeypatch.setattr(
        erasing, "_compact", lambda db: begun.set() or (go_on.wait() and compact(db))
    )
    phone = SensorSettings(address="phone", make="phone", placement="lower_back")
    agent = LiveAgent(tmp_path, sources=[FallingPhone()], needs_sensors=False)
    with in_background(agent), ThreadPoolExecutor() as pool:
        try:
            command = pool.submit(
                forget_talk.erase, tmp_path, forget_talk.EVERYTHING, ask=False, wait_s=0
            )
            wait_for(begun.is_set)
            save_sensors(tmp_path, [phone])
            wait_for(lambda: ask_status(tmp_path)["situation"]["falls"])
            assert not command.done()
        finally:
            go_on.set()
        command.result()
        assert read_erasures(tmp_path)[0].stage == "wiped"
        wait_for(lambda: events_in(tmp_path, "fall"))
    assert files_holding(tmp_path, b"private") == []


def test_systemd_is_asked_to_wait_for_an_erasure_and_for_what_came_meanwhile(tmp_path, monkeypatch):
    live(tmp_path, [note(T0, "private")])
    begin_forgetting(tmp_path, new_tombstone(tmp_path))
    go_on, compact = threading.Event(), erasing._compact
    monkeypatch.setattr(erasing, "_compact", lambda db: go_on.wait(20) and compact(db))
    monkeypatch.setattr(systemd, "notify", lambda state: "EXTEND" in state and go_on.set())
    with in_background(LiveAgent(tmp_path, needs_sensors=False)):
        pass
    assert go_on.is_set()
    assert read_erasures(tmp_path)[0].stage == "wiped"
    assert events_in(tmp_path, "started")


def test_an_erasure_whose_rows_are_still_there_is_not_called_erased(tmp_path, capsys):
    live(tmp_path, [note(T0, "private")])
    with closing(sqlite3.connect(tmp_path / "lissom.db", isolation_level=None)) as db:
        db.execute("CREATE TRIGGER no BEFORE DELETE ON events BEGIN SELECT raise(FAIL, ''); END")
    agent = LiveAgent(tmp_path, needs_sensors=False)
    with in_background(agent), pytest.raises(LissomError, match="could not be erased yet"):
        forget_talk.erase(tmp_path, forget_talk.EVERYTHING, ask=False, wait_s=0)
    assert "Erased" not in capsys.readouterr().out


def test_an_erasure_that_holds_up_a_stop_is_still_acknowledged(tmp_path, monkeypatch):
    live(tmp_path, [note(T0, "private")])
    begun, stopping, compact = threading.Event(), threading.Event(), erasing._compact
    monkeypatch.setattr(
        erasing, "_compact", lambda db: begun.set() or (stopping.wait(60) and compact(db))
    )
    monkeypatch.setattr(systemd, "notify", lambda state: "EXTEND" in state and stopping.set())
    with ThreadPoolExecutor() as pool, in_background(LiveAgent(tmp_path, needs_sensors=False)):
        command = pool.submit(
            forget_talk.erase, tmp_path, forget_talk.EVERYTHING, ask=False, wait_s=0
        )
        wait_for(begun.is_set)
    command.result()
    assert files_holding(tmp_path, b"private") == []
