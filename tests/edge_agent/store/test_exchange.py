import shutil
import sqlite3
import stat
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlite_utils import Database

from edge_agent.messages.events import Cue, Fall, FallCheck, FallLabel, Summary
from edge_agent.store import Store, StoreError, adopt_home_id, read_events, read_signal, schema
from edge_agent.store.collected import CollectedHome
from edge_agent.store.forgetting import forget, new_tombstone
from edge_agent.store.outbox import Outbox
from edge_agent.store.ranges import gaps, hold, read_held
from tests.edge_agent.store.sides import DAY, T0, contents, files_holding, live, note, notes, send

FALL = Fall(T0, T0 + 2, 0.9, "model")
ID = "0123456789abcdef"


def cues(count):
    return [Cue(T0 + second, "guarded") for second in range(count)]


def sequences(parts):
    return [record.sequence for _, records in parts for record in records]


def test_a_collected_home_reads_as_its_source_does(home, copy):
    live(home, [*cues(25), FALL])
    live(home, [note(5.0, "unset clock 🙂")], trusted=False)
    assert send(home, copy, limit=7) == 27
    assert list(read_events(copy)) == list(read_events(home))
    assert send(home, copy) == 0
    assert stat.S_IMODE(copy.stat().st_mode) == 0o700


def test_only_what_is_not_held_is_offered(home):
    held = {live(home, cues(10)).stream: [(7, 8), (2, 4), (3, 3), (50, 60)]}
    outbox = Outbox(home)
    assert sequences(outbox.missing(held, limit=100)) == [1, 5, 6, 9, 10]
    assert sequences(outbox.missing(held, limit=2)) == [1, 5]
    assert outbox.count_missing(held) == 5


def test_one_outbox_follows_new_events_restarts_and_erasures(home):
    with Store(home, origin="live") as store:
        outbox = Outbox(home)
        for so_far in (3, 6):
            store.add(cues(3))
            store.commit({})
            assert outbox.count_missing({}) == so_far
        store.add([FALL])
    held = {store.stream: [(1, 6)]}
    live(home, [note(T0 + DAY), FALL])
    assert sequences(outbox.missing(held, limit=9)) == [7, 1, 2]
    assert sequences(outbox.missing(held, limit=9, urgent_only=True)) == [7, 2]
    forget(home, new_tombstone(home, T0, T0 + DAY))
    assert sequences(outbox.missing({}, limit=9)) == [1]


def test_falls_overtake_and_the_order_is_still_the_homes(home, copy):
    live(home, cues(5))
    live(home, [*cues(2), FALL, note(T0), FallLabel(T0, "f", True)])
    outbox = Outbox(home)
    with CollectedHome(copy, outbox.home_id) as collected:
        urgent = outbox.missing({}, limit=10, urgent_only=True)
        assert sequences(urgent) == [3, 5]
        assert (collected.receive(urgent), collected.receive(urgent)) == (2, 0)
        assert outbox.missing(collected.holdings(), limit=10, urgent_only=True) == []
    assert send(home, copy) == 8
    assert contents(copy) == contents(home)


def test_an_urgent_event_is_handed_over_before_it_is_written(home):
    heard = []
    with Store(home, origin="live") as store:
        store.on_urgent = lambda stream, record: heard.append((stream, [record]))
        store.add([note(T0), FALL, *cues(1), FallCheck(T0, "f", "open")])
        assert sequences(heard) == [2, 4]
        assert contents(home) == []
    [(stream, records)] = Outbox(home).missing({}, limit=10, urgent_only=True)
    assert heard == [(stream, [record]) for record in records]
    assert heard[0][0].number == stream.number


def test_a_fall_label_is_committed_at_once(home, clock):
    with Store(home, origin="live", clock=clock) as store:
        store.add([FallLabel(T0, "f", True)])
        assert store.commit_due


def test_a_restored_home_loses_nothing_that_was_collected(home, copy, tmp_path):
    live(home, [note(T0, "a")])
    shutil.copytree(home, tmp_path / "backup")
    live(home, [note(T0 + 1, "b")])
    send(home, copy)
    live(tmp_path / "backup", [note(T0 + 2, "c")])
    assert send(tmp_path / "backup", copy) == 1
    assert notes(copy) == ["a", "b", "c"]


def test_a_recordings_path_stays_on_the_device(home, copy):
    live(home, [Summary(9, 450, 9, "given")], origin="recording", source="/home/surname/walk.csv")
    assert "surname" not in repr(Outbox(home).missing({}, limit=1))
    send(home, copy)
    [stored] = read_events(copy)
    assert stored.source == f"recording {stored.stream[:8]}"
    assert files_holding(copy, b"walk.csv") == []


def test_an_event_that_would_be_refused_holds_up_nothing(home, copy, caplog):
    live(home, [Fall(T0, T0, float("nan"), "model"), note(T0, "half \ud83d")])
    assert send(home, copy, limit=1) == 1
    assert notes(copy) == ["half ?"]
    assert caplog.text.count("stays on this device") == 1


def test_signal_arrives_whole_after_a_lost_batch_and_is_never_pruned(home, copy, noise):
    live(home, [], [noise(T0, 300), noise(T0, 120, "chest", gyroscope=False)])
    live(home, [])  # the next start merges the last minute
    outbox = Outbox(home)
    blocks = outbox.missing_signal({}, most_bytes=10**9)
    assert len(blocks) == 7
    assert len(outbox.missing_signal({}, most_bytes=1)) == 1
    with CollectedHome(copy, outbox.home_id) as collected:
        assert (collected.receive_signal(blocks[::2]), collected.receive_signal(blocks[:1])) == (
            4,
            0,
        )
        assert outbox.missing_signal(collected.signal_holdings(), most_bytes=10**9) == blocks[1::2]
    send(home, copy)
    live(copy, [], keep_signal_days=0, wall_clock=lambda: T0 + 30 * DAY)
    for placement in ("lower_back", "chest"):
        sides = ([c.acc_mps2 for c in read_signal(side, placement)] for side in (home, copy))
        np.testing.assert_equal(*sides)


def test_a_folder_is_for_one_home_of_one_sort(copy):
    CollectedHome(copy, ID).close()
    with pytest.raises(StoreError, match="another home"):
        CollectedHome(copy, "f" * 16)
    with pytest.raises(StoreError, match="holds real data"):
        CollectedHome(copy, ID, simulated=True)


def test_pairing_names_a_new_home_or_renames_an_unpaired_one(home, tmp_path):
    adopt_home_id(tmp_path / "new", ID)
    assert live(tmp_path / "new", []).home_id == ID
    live(home, cues(1))
    adopt_home_id(home, ID)
    with Store(home, origin="live"):
        adopt_home_id(home, ID)
    assert next(read_events(home)).id.startswith(ID)
    with pytest.raises(StoreError, match="already paired"):
        adopt_home_id(home, "f" * 16)


def test_made_up_and_collected_homes_cannot_be_paired(home, copy):
    live(home, [], origin="simulated")
    CollectedHome(copy, ID).close()
    for folder, reason in ((home, "simulated"), (copy, "collector's copy")):
        with pytest.raises(StoreError, match=reason):
            adopt_home_id(folder, ID)


def test_pairing_plan_and_models_are_the_homes_own(home):
    (home / "models").mkdir(parents=True)
    for name in ("pairing.json", "plan.toml"):
        (home / name).touch(0o644)
    live(home, [])
    modes = [stat.S_IMODE((home / n).stat().st_mode) for n in (".", "models", "pairing.json")]
    assert modes == [0o700, 0o700, 0o600]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.integers(1, 30), max_size=8), max_size=8))
def test_held_ranges_are_the_set_received_and_gaps_are_the_rest(batches):
    with closing(sqlite3.connect(":memory:")) as connection:
        schema.migrations.apply(db := Database(connection))
        for batch in batches:
            hold(db, "a", [(number, number) for number in batch])
        held = read_held(db, signal=False).get("a", [])
    received = {number for batch in batches for number in batch}
    assert [n for first, last in held for n in range(first, last + 1)] == sorted(received)
    assert len(held) == sum(number - 1 not in received for number in received)
    lacking = [n for first, last in gaps(held, 25) for n in range(first, last + 1)]
    assert lacking == sorted(set(range(1, 26)) - received)
