import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from edge_agent.messages.events import Activity
from edge_agent.store import Store, StoreError, database, erasing, read_events, read_signal
from edge_agent.store.collected import CollectedHome
from edge_agent.store.exchange import Stream
from edge_agent.store.forgetting import (
    confirm_tombstones,
    forget,
    measure,
    new_tombstone,
    read_erasures,
    read_tombstones,
)
from edge_agent.store.outbox import Outbox
from tests.edge_agent.store.sides import (
    DAY,
    T0,
    files_holding,
    live,
    note,
    notes,
    record,
    send,
    sync,
)

MARKER = "only-for-the-physio"
NOW = T0 + 10 * DAY
FIRST_DAY = (T0, T0 + DAY)


def erase(home, *span, made_s=NOW, **options):
    tombstone = new_tombstone(home, *span, made_s=made_s, **options)
    assert forget(home, tombstone)
    return tombstone


@pytest.fixture
def markers(home, noise):
    """Fills a home, and gives bytes that only its first day holds."""
    # Days alternate and sizes vary, so rows move between pages that hold both.
    answers = [
        note(T0 + n % 2 * DAY + n, ("kept" if n % 2 else MARKER) * (1 + n * 7 % 90))
        for n in range(600)
    ]
    live(home, answers, [noise(T0, 120), noise(T0 + DAY, 60)])
    unreported = [{"kind": "activity", "t": T0, "end": T0 + 1, "label": MARKER}]
    live(home, [], [noise(T0 + 600, 5)], {"unreported": unreported})
    with closing(sqlite3.connect(home / "lissom.db")) as db:
        query = "SELECT substr(samples, 100, 24) FROM {} WHERE start_s < ?"
        blocks = [
            samples
            for table in ("signal", "fresh_signal")
            for (samples,) in db.execute(query.format(table), (T0 + DAY,))
        ]
    found = [MARKER.encode(), *blocks]
    assert len(found) == 4
    assert all(files_holding(home, marker) for marker in found)
    return found


def check_wiped(home, markers):
    assert [files_holding(home, marker) for marker in markers] == [[]] * len(markers)
    assert len(notes(home)) == 300
    assert [chunk.time_s[0] for chunk in read_signal(home, "lower_back")] == [T0 + DAY]


def test_no_byte_is_left(home, markers):
    for name in ("report.html", "sound.wav"):
        (home / name).write_text(MARKER)
    erase(home, *FIRST_DAY)
    check_wiped(home, markers)


def test_a_page_made_while_the_rows_were_going_goes_too(home, markers, monkeypatch):
    def delete_beside_a_report(*arguments, delete=erasing._delete):
        (home / "report.html").write_text(MARKER)
        delete(*arguments)

    monkeypatch.setattr(erasing, "_delete", delete_beside_a_report)
    erase(home, *FIRST_DAY)
    check_wiped(home, markers)


def test_no_byte_is_left_while_the_collector_has_the_home_open(home, copy, markers):
    with CollectedHome(copy, Outbox(home).home_id) as collected:
        send(home, copy)
        assert "lissom.db-wal" in files_holding(copy, markers[0])
        (copy.parent / "caseload.html").write_text(MARKER)
        erase(copy, *FIRST_DAY)
        check_wiped(copy, markers)
        assert files_holding(copy.parent, markers[0]) == []
        assert collected.receive(Outbox(home).missing({}, limit=1000)) == 0
        assert collected.receive_signal(Outbox(home).missing_signal({}, most_bytes=10**9)) == 0
        check_wiped(copy, markers)


def test_a_reader_delays_the_wiping_and_a_running_writer_finishes_it(
    home, markers, clock, monkeypatch
):
    monkeypatch.setattr(database, "PATIENT_MS", 10)
    reader = read_events(home)
    next(reader)
    assert not forget(home, new_tombstone(home, *FIRST_DAY))
    assert len(notes(home)) == 300
    with Store(home, origin="live", clock=clock) as store:
        assert read_erasures(home)[0].stage == "compacted"
        reader.close()
        clock.now_s += 61
        store.commit({})
        check_wiped(home, markers)
        assert read_erasures(home)[0].stage == "wiped"


KILLED = f"""
import os, pathlib, signal, sys
from edge_agent.store import erasing, forgetting
home = pathlib.Path(sys.argv[1])
setattr(erasing, sys.argv[2], lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))
forgetting.forget(home, forgetting.new_tombstone(home, *{FIRST_DAY}))
"""


@pytest.mark.parametrize("step", ["state_after", "_compact", "empty_log"])
def test_the_next_writer_finishes_after_a_kill(home, markers, step):
    assert subprocess.run([sys.executable, "-c", KILLED, home, step]).returncode == -signal.SIGKILL
    assert files_holding(home, markers[0])
    outbox = Outbox(home)
    assert MARKER not in repr(outbox.missing({}, limit=1000))
    assert [block.start_s for block in outbox.missing_signal({}, most_bytes=10**9)] == [T0 + DAY]
    with Store(home, origin="live") as store:
        assert store.saved_state() == {"unreported": []}
        check_wiped(home, markers)


def test_an_event_that_reaches_into_the_range_goes_whole(home):
    spans = [(-9, 0), (-9, 1), (0, 0), (DAY - 1, DAY + 9), (DAY, DAY + 9), (-9, DAY + 9)]
    live(home, [Activity(T0 + t, T0 + end, "lying") for t, end in spans])
    assert measure(home, new_tombstone(home, *FIRST_DAY)).events == 4
    erase(home, *FIRST_DAY)
    assert [(s.event.t - T0, s.event.end - T0) for s in read_events(home)] == [spans[0], spans[4]]


def test_what_has_no_sure_date_goes_by_its_stated_one_or_when_asked(home):
    live(home, [note(5.0, "in range"), note(T0, "elsewhere")], trusted=False)
    live(home, [note(5.0, "recording")], origin="recording", source="surname.csv")
    live(home, [note(T0, "dated")])
    assert measure(home, erase(home, 0, DAY)).undated_events_kept == 2
    assert notes(home) == ["elsewhere", "recording", "dated"]
    erase(home, 0, DAY, undated=True)
    assert notes(home) == ["dated"]
    assert files_holding(home, b"surname") == []


@pytest.mark.parametrize("side", ["home", "copy"])
@pytest.mark.parametrize("span", [(), (T0, NOW + DAY)])
def test_later_data_is_kept_and_synced_whatever_its_clock_says(home, copy, side, span):
    live(home, [note(T0, "old")])
    sync(home, copy)
    erasing = {"home": home, "copy": copy}[side]
    tombstone = erase(erasing, *span)
    assert read_tombstones(erasing) == [(tombstone, False)]
    sync(home, copy)
    assert read_tombstones(erasing) == [(tombstone, True)]
    live(home, [note(NOW + 5, "today")])
    live(home, [note(T0, "clock behind")], trusted=False)
    live(home, [note(1.0, "recording")], origin="recording", source="walk.csv")
    assert sync(home, copy) == 3
    assert notes(home) == notes(copy) == ["today", "clock behind", "recording"]


def test_an_offline_home_loses_its_older_data_and_keeps_the_newer(home, copy):
    live(home, [note(T0, "sent")])
    sync(home, copy)
    erase(copy)
    live(home, [note(NOW - 5, "unsent"), note(NOW + 5, "newer")])
    send(home, copy)  # as if it had been on its way already
    assert notes(copy) == ["newer"]
    assert sync(home, copy) == 0
    assert notes(home) == ["newer"]


def test_a_clock_that_is_behind_still_erases_everything(home, copy):
    live(home, [note(T0, "a"), note(T0 + 2 * DAY, "b")])
    sync(home, copy)
    erase(home, made_s=T0 + DAY)
    sync(home, copy)
    assert notes(home) == notes(copy) == []


@pytest.mark.parametrize("side", ["home", "copy"])
def test_a_backup_from_before_brings_nothing_back(home, copy, tmp_path, side):
    live(home, [note(T0, MARKER), note(T0 + DAY, "kept")])
    sync(home, copy)
    restored = {"home": home, "copy": copy}[side]
    shutil.copytree(restored, tmp_path / "backup")
    erase(home, *FIRST_DAY)
    sync(home, copy)
    shutil.rmtree(restored)
    shutil.copytree(tmp_path / "backup", restored)
    live(home, [note(NOW + 5, "new")])
    assert sync(home, copy) == 1
    assert notes(home) == notes(copy) == ["kept", "new"]
    assert files_holding(home, MARKER.encode()) == files_holding(copy, MARKER.encode()) == []


def test_a_repeat_takes_nothing_that_was_learnt_since(home):
    live(home, [], state={"baseline": "old", "from_a_newer_release": 1})
    tombstone = erase(home)
    assert live(home, [], state={"baseline": "new"}).saved_state() == {"baseline": "new"}
    assert forget(home, tombstone)
    assert live(home, []).saved_state() == {"baseline": "new"}


def test_beside_a_writer_only_confirming_works(home):
    live(home, [])
    first = erase(home)
    with Store(home, origin="live"):
        with pytest.raises(StoreError, match="already writing"):
            forget(home, new_tombstone(home))
        confirm_tombstones(home, [first.id, "unknown"])
    assert read_tombstones(home) == [(first, True)]


def test_a_mistyped_home_is_not_created(home, copy):
    live(home, [])
    with pytest.raises(StoreError, match="Nothing is stored"):
        forget(copy, new_tombstone(home))
    assert not copy.exists()


def test_no_byte_is_left_of_rows_that_moved_between_pages(copy):
    """Events that arrive out of order split pages, which leaves copies that deleting misses."""
    rng = random.Random(0)
    records = [
        record(note(T0, MARKER * rng.randint(1, 20)) if n % 2 else note(NOW, "kept"), n)
        for n in range(1, 4000)
    ]
    rng.shuffle(records)
    with CollectedHome(copy, "0" * 16) as collected:
        collected.receive([(Stream("a" * 16, "live"), records)])
    erase(copy, *FIRST_DAY)
    assert files_holding(copy, MARKER.encode()) == []
