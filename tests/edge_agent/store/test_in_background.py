"""The jobs that grow with a home, done behind a writer that is already taking data."""

import sqlite3
import threading
from contextlib import closing

import pytest

from edge_agent.messages.events import Activity, Fall, FallCheck
from edge_agent.store import Store, StoreError, access, database, erasing, integrity
from edge_agent.store.forgetting import (
    begin_forgetting,
    confirm_tombstones,
    new_tombstone,
    read_erasures,
)
from edge_agent.store.identity import adopt_home_id, read_roles
from edge_agent.store.tombstones import record_tombstone
from edge_agent.sync.carers.past import read_past
from tests.edge_agent.store.sides import DAY, T0, files_holding, live, note, notes
from tests.helpers import wait_for


def held_up(monkeypatch, module, name):
    """The function waits until the result is set."""
    go_on, original = threading.Event(), getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: go_on.wait(60) and original(*given))
    return go_on


@pytest.fixture
def large(home, monkeypatch):
    monkeypatch.setattr(access, "CHECKED_FIRST_BYTES", 100_000)
    live(home, [note(T0 + n, "old " * 50) for n in range(1000)])
    return home / "lissom.db"


def scribble(path):
    """On early events, which a new stream has no reason to touch."""
    with path.open("r+b") as file:
        file.seek(file.read().index(b"old old") // 4096 * 4096 + 20 * 4096)
        file.write(b"\xff" * 4096)


def test_a_large_home_is_written_to_while_it_is_checked(home, large, monkeypatch):
    go_on = held_up(monkeypatch, integrity, "check_pages")
    with Store(home, origin="live", in_background=True) as store:
        store.add([note(T0, "new")])
        assert store.commit({}) == []
        assert (store.all_saved, store.needs_check, notes(home)[-1]) == (True, True, "new")
        go_on.set()
        wait_for(lambda: store.add([note(T0)]) or store.commit({}) or not store.needs_check)
        assert store.all_saved
        assert store._access.connection().execute("PRAGMA wal_autocheckpoint").fetchone() > (0,)
    assert not (home / "lissom.db-wal").exists()


def test_damage_found_later_stops_recording_and_leaves_the_file_as_it_was(
    home, large, monkeypatch, noise
):
    scribble(large)
    damaged = large.read_bytes()
    for _start in range(2):
        go_on = held_up(monkeypatch, integrity, "check_pages")
        with Store(home, origin="live", in_background=True) as store:
            store.add([note(T0, "x" * 5_000_000)], [noise(T0, 5)])  # enough for a checkpoint
            assert store.commit({}) == []
            go_on.set()
            [stopped] = wait_for(lambda: store.add([note(T0)]) or store.commit({}))
            assert not stopped.recording
            assert "damaged" in stopped.reason
            assert store.commit({}) == []
            assert not store.all_saved
        assert large.read_bytes() == damaged


def test_a_small_damaged_home_is_refused_at_once(home, large, monkeypatch):
    scribble(large)
    monkeypatch.undo()
    with pytest.raises(StoreError, match="damaged"):
        Store(home, origin="live", in_background=True)


def test_stopping_does_not_wait_for_the_check(home, large, monkeypatch):
    endless = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    monkeypatch.setattr(integrity, "check_pages", lambda db, _: db.execute(endless))
    with Store(home, origin="live", in_background=True) as store:
        store.add([note(T0, "new")])
    assert store.needs_check
    assert notes(home)[-1] == "new"


@pytest.mark.parametrize("step", ["_delete", "_compact"])
def test_data_is_taken_while_an_erasure_goes_on_and_stored_after_it(home, monkeypatch, step):
    erased = [note(T0, "private"), Activity(T0, T0 + 9, "lying"), FallCheck(T0, "f", "open")]
    live(home, erased, state={"baseline": "private"})
    begin_forgetting(home, new_tombstone(home))
    go_on, urgent = held_up(monkeypatch, erasing, step), []
    with Store(home, origin="live", in_background=True) as store:
        store.on_urgent = lambda _, record: urgent.append(record.kind)
        assert store.saved_state() == {}
        store.add([Fall(T0, T0, 0.9, "m"), note(T0, "meanwhile")], clock_trusted=True)
        assert store.commit({"baseline": "new"}) == []
        assert (store.is_erasing, store.all_saved, urgent) == (True, False, ["fall"])
        past = read_past(home, T0 + 60)
        assert (past.monitored, past.of_falls) == ([], [])
        go_on.set()
    assert notes(home) == ["meanwhile"]
    assert files_holding(home, b"private") == []
    assert read_erasures(home)[0].stage == "wiped"
    assert live(home, []).saved_state() == {"baseline": "new"}


def test_an_erasure_that_fails_behind_is_reported_and_tried_again(home, clock):
    live(home, [note(T0, "private"), note(T0 + DAY, "kept")])
    begin_forgetting(home, new_tombstone(home, T0, T0 + DAY))
    with closing(sqlite3.connect(home / "lissom.db", isolation_level=None)) as other:
        other.execute("CREATE TRIGGER no BEFORE DELETE ON events BEGIN SELECT raise(FAIL, ''); END")
        with Store(home, origin="live", in_background=True, clock=clock) as store:
            [stopped] = wait_for(lambda: store.commit({"part": 1}))
            other.execute("DROP TRIGGER no")
            clock.now_s += 5
            [resumed] = store.commit({})
    assert (stopped.recording, resumed.recording) == (False, True)
    assert notes(home) == ["kept"]


def leave_a_log(home, monkeypatch):
    """As a stop in the middle of the check does, and long enough for a checkpoint."""
    with monkeypatch.context() as patch:
        go_on = held_up(patch, integrity, "check_pages")
        with Store(home, origin="live", in_background=True) as store:
            store.add([note(T0, "x" * 5_000_000)])
            store.commit({})
            go_on.set()


def test_an_erasure_leaves_a_large_damaged_home_as_it_was(home, large, monkeypatch):
    scribble(large)
    damaged = large.read_bytes()
    leave_a_log(home, monkeypatch)
    begin_forgetting(home, new_tombstone(home, T0, T0 + 5))
    with Store(home, origin="live", in_background=True) as store:
        [stopped] = wait_for(lambda: store.commit({"part": 1}))
    assert "damaged" in stopped.reason
    assert large.read_bytes() == damaged
    assert read_erasures(home)[0].stage == "recorded"


def test_pairing_leaves_a_large_damaged_home_as_it_was(home, large, monkeypatch):
    scribble(large)
    damaged = large.read_bytes()
    leave_a_log(home, monkeypatch)
    adopt_home_id(home, "0123456789abcdef")
    assert read_roles(home) == {"paired"}
    assert large.read_bytes() == damaged


def test_a_large_whole_home_is_checked_and_then_wiped(home, large):
    begin_forgetting(home, new_tombstone(home))
    with Store(home, origin="live", in_background=True) as store:
        store.add([note(T0, "meanwhile")])
    assert (store.needs_check, read_erasures(home)[0].stage) == (False, "wiped")
    assert (notes(home), files_holding(home, b"old old")) == (["meanwhile"], [])


def test_what_erased_days_made_has_gone_before_a_monitor_can_load_it(home, monkeypatch):
    live(home, [note(T0)])
    (home / "report.html").touch()
    with database.open_for_writing(home) as db:  # as a kill leaves it
        record_tombstone(db, new_tombstone(home))
    go_on = held_up(monkeypatch, access, "finish_erasures")
    with Store(home, origin="live", in_background=True):
        left = (home / "report.html").exists()
        go_on.set()
    assert not left


def test_with_no_room_to_rewrite_it_recording_goes_on_without_a_second_try(home, monkeypatch):
    live(home, [note(T0, "private")])
    begin_forgetting(home, new_tombstone(home))
    tries = []
    monkeypatch.setattr(erasing, "_compact", lambda db: bool(tries.append(db)))
    with Store(home, origin="live", in_background=True) as store:
        store.add([note(T0, "new")])
    assert (len(tries), notes(home), read_erasures(home)[0].stage) == (1, ["new"], "deleted")


def test_noting_a_confirmation_does_not_keep_the_sender_waiting_on_an_erasure(home, monkeypatch):
    live(home, [note(T0)])
    begin_forgetting(home, tombstone := new_tombstone(home))
    monkeypatch.setattr(database, "PATIENT_MS", 30_000)
    with closing(sqlite3.connect(home / "lissom.db", check_same_thread=False)) as eraser:
        eraser.execute("BEGIN IMMEDIATE")
        done = threading.Timer(20, eraser.rollback)
        done.start()
        with pytest.raises(StoreError, match="Another program"):
            confirm_tombstones(home, [tombstone.id])
        done.cancel()
