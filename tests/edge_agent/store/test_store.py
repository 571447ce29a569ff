import os
import sqlite3
import stat
from contextlib import closing

import numpy as np
import pytest

from edge_agent.messages.events import Answer, Cue, Fall, FallCheck
from edge_agent.store import Store, StoreError, read_events, read_signal


def events_in(home, kinds=None):
    return [stored.event for stored in read_events(home, kinds)]


def cues(*times):
    return [Cue(t, "guarded") for t in times]


def sql(home, statement):
    with closing(sqlite3.connect(home / "lissom.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_order_and_ids_survive_a_jumping_clock_and_a_restart(home):
    answer = Answer(5.0, None, 3, None, 7, "'); DROP TABLE events; --\n\0 ça \ud83d")
    with Store(home, origin="live") as first:
        first.add(cues(1.8e9), clock_trusted=True)
        first.add([answer, *cues(4.0)])
    with Store(home, origin="recording", source="a b\udcff.csv") as second:
        second.add(cues(0.0))

    stored = list(read_events(home))
    assert [s.event for s in stored] == [*cues(1.8e9), answer, *cues(4.0, 0.0)]
    assert [s.id for s in stored] == [
        *(f"{first.home_id}/{first.stream}/{sequence}" for sequence in (1, 2, 3)),
        f"{first.home_id}/{second.stream}/1",
    ]
    assert first.stream != second.stream == stored[-1].stream
    assert [s.clock_trusted for s in stored] == [True, False, False, False]
    assert [(s.origin, s.source) for s in stored[2:]] == [("live", None), ("recording", "a b?.csv")]
    assert events_in(home, ["cue", "answer"]) == [s.event for s in stored]
    assert events_in(home, {"answer"}) == [answer]
    assert events_in(home, []) == []


def test_a_commit_is_due_within_half_a_second(home, clock):
    with Store(home, origin="live", clock=clock) as store:
        store.add(cues(1.0))
        clock.now_s = 0.39
        assert not store.commit_due
        clock.now_s = 0.4
        assert store.commit_due
        assert (store.all_saved, events_in(home)) == (False, [])
        assert store.commit({}) == []
        assert (store.all_saved, events_in(home)) == (True, cues(1.0))
        assert not store.commit_due


@pytest.mark.parametrize(
    "event", [Answer(1, None, 1, 2, 3, ""), Fall(1, 2, 0.9, "m"), FallCheck(1, "f", "open")]
)
def test_urgent_events_do_not_wait(home, clock, event):
    with Store(home, origin="live", clock=clock) as store:
        store.add([event])
        assert store.commit_due


def test_state_survives_a_restart_and_only_changed_parts_are_written(home, clock):
    baseline, log = list(range(20_000)), home / "lissom.db-wal"
    with Store(home, origin="live", clock=clock) as store:
        assert store.saved_state() == {}
        store.commit({"baseline": baseline, "fall_check": None})
        size = log.stat().st_size
        store.commit({"baseline": baseline, "fall_check": None})
        assert log.stat().st_size == size
        store.commit({"baseline": baseline, "fall_check": {"open": 1}})
        assert 0 < log.stat().st_size - size < 20_000
        baseline.append(-1)
        store.commit({"baseline": baseline})
    with Store(home, origin="live") as store:
        assert store.saved_state() == {"baseline": baseline, "fall_check": {"open": 1}}


def test_the_log_is_synced_at_every_commit(home):
    with Store(home, origin="live") as store:
        assert store._access.connection().journal_mode == "wal"
        assert store._access.connection().execute("PRAGMA synchronous").fetchone() == (2,)


@pytest.mark.parametrize(
    ("held", "given"), [("live", "simulated"), ("recording", "simulated"), ("simulated", "live")]
)
def test_made_up_data_stays_apart(home, held, given):
    with Store(home, origin=held):
        pass
    with pytest.raises(StoreError, match="Choose another home"):
        Store(home, origin=given)
    with Store(home, origin=held):
        pass


def test_one_writer_at_a_time_with_readers_beside_it(home):
    with Store(home, origin="live") as store:
        with pytest.raises(StoreError, match="already writing"):
            Store(home, origin="live")
        store.add(cues(1.0, 2.0, 3.0))
        store.commit({})
        reader = read_events(home)
        next(reader)
        store.add(cues(4.0))
        assert store.commit({}) == []
        assert [stored.event for stored in reader] == cues(2.0, 3.0)


@pytest.mark.parametrize("umask", [0o000, 0o022, 0o277])
def test_files_are_private_whatever_the_umask(home, umask):
    before = os.umask(umask)
    try:
        with Store(home, origin="live"):
            modes = {path.name: mode(path) for path in home.iterdir()}
        events_in(home)
    finally:
        os.umask(before)
    assert mode(home) == 0o700
    assert {"lissom.db", "lissom.db-wal", "lissom.db-shm"} <= set(modes)
    assert {*modes.values(), *map(mode, home.iterdir())} == {0o600}


def test_a_folder_with_other_things_keeps_its_permissions(home):
    with Store(home, origin="live"):
        pass
    (home / "photo.jpg").touch()
    for path in (home, *home.iterdir()):
        path.chmod(0o755)
    with Store(home, origin="live"):
        assert mode(home) == mode(home / "photo.jpg") == 0o755
        assert {mode(path) for path in home.glob("lissom*")} == {0o600}


def test_a_home_may_have_any_name(tmp_path):
    home = tmp_path / "né 100%?mode=rw#x"
    with Store(home, origin="live") as store:
        store.add(cues(1.0))
    assert events_in(home) == cues(1.0)
    assert list(tmp_path.iterdir()) == [home]


def test_a_wrong_path_is_explained(home):
    with pytest.raises(StoreError, match="Nothing is stored"):
        events_in(home)
    assert not home.exists()
    home.touch()
    with pytest.raises(StoreError, match="Choose another folder"):
        Store(home, origin="live")


def test_a_newer_release_is_refused(home):
    with Store(home, origin="live"):
        pass
    sql(home, "INSERT INTO _sqlite_migrations VALUES (NULL, 'lissom', 'version_999', '')")
    with pytest.raises(StoreError, match="newer release"):
        Store(home, origin="live")
    with pytest.raises(StoreError, match="newer release"):
        events_in(home)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 500,
        lambda data: data[: len(data) // 2],
        lambda data: data[:-40_960] + b"\xff" * 40_960,
    ],
    ids=["emptied", "replaced", "truncated", "scribbled on"],
)
def test_a_damaged_database_is_reported_and_left_alone(home, damage):
    with Store(home, origin="live") as store:
        store.add(cues(*range(3000)))
    path = home / "lissom.db"
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with pytest.raises(StoreError, match="damaged"):
        Store(home, origin="live")
    with pytest.raises(StoreError, match="damaged"):
        events_in(home)
    assert path.read_bytes() == damaged


def test_a_log_without_its_database_is_left_alone(home):
    home.mkdir()
    (home / "lissom.db-wal").write_bytes(b"the last answers")
    with pytest.raises(StoreError, match="damaged"):
        Store(home, origin="live")
    assert (home / "lissom.db-wal").read_bytes() == b"the last answers"


def test_a_rotten_block_does_not_stop_recording(home, noise):
    with Store(home, origin="live") as store:
        store.add([], [noise(0, 61)])
    sql(home, "UPDATE fresh_signal SET samples = x'00' WHERE start_s = 0")
    with Store(home, origin="live") as store:
        assert store.commit({}) == []
    assert sum(map(len, read_signal(home, "lower_back", 60))) == 20
    with pytest.raises(StoreError, match="damaged"):
        list(read_signal(home, "lower_back"))


def test_an_event_without_a_time_cannot_block_the_rest(home):
    with Store(home, origin="live") as store:
        with pytest.raises(ValueError, match="finite time"):
            store.add(cues(np.nan))
        store.add(cues(1.0))
    assert events_in(home) == cues(1.0)
