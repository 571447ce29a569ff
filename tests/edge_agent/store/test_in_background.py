"""The jobs that grow with a home, done behind a writer that is already taking data."""

import sqlite3
import threading
from contextlib import closing

import pytest

from edge_agent.messages.events import Activity, Fall, FallCheck
from edge_agent.store import Store, StoreError, access, erasing, integrity
from edge_agent.store.forgetting import begin_forgetting, new_tombstone, read_erasures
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
