"""Writes really fail here: by a limit on file size, and on a small file system where allowed."""

import os
import resource
import sqlite3
import subprocess
from contextlib import contextmanager, suppress

import numpy as np
import pytest

from edge_agent.messages.events import Answer, Cue, Fall, FallCheck
from edge_agent.store import Store, backlog, database, read_events, read_signal

URGENT = [Fall(1.0, 2.0, 0.9, "m"), FallCheck(2.0, "f", "open"), Answer(3.0, None, 1, 2, 3, "")]


@contextmanager
def size_limit():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def filled(disk):
    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(4 * 2**20))
    yield
    (disk / "filler").unlink()


@contextmanager
def read_only(disk):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    yield
    subprocess.run(["mount", "-o", "remount,rw", disk], check=True)


@pytest.fixture
def disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", tmp_path]
    if os.geteuid() != 0 or subprocess.run(mount, capture_output=True).returncode != 0:
        pytest.skip("needs the right to mount a small file system")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.fixture
def trouble(request):
    if request.param is size_limit:
        return size_limit
    disk = request.getfixturevalue("disk")
    return lambda: request.param(disk)


def events_in(home):
    return [stored.event for stored in read_events(home)]


@pytest.mark.parametrize("trouble", [size_limit, filled], indirect=True)
def test_recording_stops_once_and_catches_up_in_order(trouble, home, clock, noise):
    cue, expected = Cue(4.0, "guarded"), list(URGENT)
    with Store(home, origin="live", clock=clock) as store:
        with trouble():
            store.add(URGENT, [noise(0, 600)])
            [stopped] = store.commit({"part": 1})
            expected.append(stopped)
            for second in range(20):
                clock.now_s += 1
                store.add([cue], [noise(600 + second, 1)])
                expected.append(cue)
                assert store.commit({"part": 2}) == []
                assert not store.all_saved
            assert events_in(home) == []
        assert store.commit({}) == [], "it retried without a pause"
        clock.now_s += 5
        [resumed] = store.commit({})
        assert store.all_saved
        assert (stopped.recording, resumed.recording) == (False, True)
        assert "space" in stopped.reason
        assert events_in(home) == [*expected, resumed]
    assert sum(map(len, read_signal(home, "lower_back"))) == 620 * 20
    with Store(home, origin="live") as store:
        assert store.saved_state() == {"part": 2}


@pytest.mark.parametrize("trouble", [size_limit, filled, read_only], indirect=True)
@pytest.mark.parametrize("state", [{}, {"baseline": [1, 2]}], ids=["new home", "old home"])
def test_starting_on_a_bad_disk(trouble, home, clock, state):
    if state:
        with Store(home, origin="live") as store:
            store.commit(state)
    with trouble():
        store = Store(home, origin="live", clock=clock)
        assert store.saved_state() == state
        [stopped] = store.commit(state)
        store.add(URGENT)
    with store:
        pass
    *stored, resumed = read_events(home)
    assert [s.event for s in stored] == [stopped, *URGENT]
    assert resumed.event.recording
    assert resumed.id == f"{store.home_id}/{store.stream}/5"


def test_a_home_made_by_another_during_the_trouble_is_checked(disk, home, clock):
    with read_only(disk):
        store = Store(home, origin="simulated", clock=clock)
    with Store(home, origin="live"):
        pass
    with store:
        store.add(URGENT)
        [stopped] = store.commit({})
    assert "holds real data" in stopped.reason
    assert events_in(home) == []


def test_filling_the_disk_itself_keeps_all_that_was_saved(disk, home, clock, noise):
    notices, saved_s = [], 0
    with Store(home, origin="live", clock=clock) as store:
        for clock.now_s in range(0, 15_000, 30):
            store.add([], [noise(clock.now_s, 30)])
            notices += store.commit({})
            saved_s = clock.now_s + 30 if store.all_saved else saved_s
    assert [notice.recording for notice in notices] == [False]
    assert "full" in notices[0].reason
    assert sum(map(len, read_signal(home, "lower_back"))) == saved_s * 20 > 10_000


@pytest.mark.parametrize("cue_count", [10, 1000])
def test_the_backlog_gives_up_signal_then_old_events(home, clock, noise, monkeypatch, cue_count):
    monkeypatch.setattr(backlog, "MAX_BYTES", 50_000)
    cues = [Cue(float(t), "guarded") for t in range(cue_count)]
    with Store(home, origin="live", clock=clock) as store, size_limit():
        store.add([*URGENT, *cues], [noise(0, 1200)])
        store.commit({})
    *stored, stopped, resumed = events_in(home)
    kept, signal = stored[3:], list(read_signal(home, "lower_back"))
    assert stored[:3] == URGENT
    assert kept == cues[-len(kept) :]
    assert (stopped.recording, resumed.recording) == (False, True)
    if cue_count == 10:
        assert kept == cues
        assert signal[0].time_s[0] > 600
    else:
        assert signal == []
        assert f"lost meanwhile: {cue_count - len(kept)}." in resumed.reason


def test_a_commit_that_fails_but_lands_is_not_stored_twice(home, clock, noise, monkeypatch):
    @contextmanager
    def failing_sync(db):
        monkeypatch.undo()
        with database.transaction(db):
            yield
        raise sqlite3.OperationalError("disk I/O error")

    with Store(home, origin="live", clock=clock) as store:
        monkeypatch.setattr(database, "transaction", failing_sync)
        store.add(URGENT, [noise(0, 200)])
        store.commit({})
    assert database.transaction is not failing_sync
    assert events_in(home) == URGENT
    times = np.concatenate([chunk.time_s for chunk in read_signal(home, "lower_back")])
    np.testing.assert_allclose(times, np.arange(4000) / 20)
