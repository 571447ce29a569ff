import json
import zlib
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.messages import events
from edge_agent.messages.events import Cue, DailyLoad, Markers, Movement, Vitals, event_from_json
from edge_agent.report.sentences import sentence
from edge_agent.store import count_unreadable, event_check, read_events
from edge_agent.store.codec import encode
from edge_agent.store.collected import CollectedHome
from edge_agent.store.exchange import SignalBlock, Stream, Tombstone
from edge_agent.store.forgetting import forget, read_tombstones
from edge_agent.store.vetting import check_record
from tests.edge_agent.store.sides import T0, note, record

STREAM = Stream("a" * 16, "live")
CUE = Cue(T0, "guarded")
BEND = Movement(T0, T0 + 3, "bend", 0.2, None, Markers(3, 60, 80, -1.5, 0), {}, "m", Vitals(70))
LOAD = DailyLoad(T0, T0 + 9, "2024-10-04", 9, 1, None, False, False, 30)
TABLE = np.column_stack([T0 + np.arange(5.0), np.ones((5, 3))])
BLOCK = SignalBlock(STREAM, "chest", 1, 1, T0, T0 + 4, True, 4, encode(TABLE))


@pytest.fixture
def collected(copy):
    with CollectedHome(copy, "0" * 16) as home:
        yield home


def with_extra(raw):
    return record(CUE)._replace(json=f'{record(CUE).json[:-1]}, "extra": {raw}}}')


BAD_RECORDS = [
    *(record(CUE, t=t) for t in (float("nan"), float("inf"), 1e18, -1e9, "noon", True)),
    *(record(CUE, sequence) for sequence in (0, 2**63, "1")),
    *(record(CUE)._replace(json=text) for text in ("", "[]", '{"kind":"cue","t":1728000000}')),
    *(with_extra(raw) for raw in ("[" * 5000 + "]" * 5000, "9" * 5000, f'"{"x" * 70_000}"')),
    record(CUE)._replace(kind="fall"),
    record(CUE)._replace(t=5.0),
    record(CUE, kind="../x"),
    record(CUE, reason=["guarded"]),
    record(CUE, kind="sleep", end="never"),
    record(BEND, end=1e300),
    record(BEND, label="newer", protective="high"),
    record(BEND, markers={"duration_s": 3}),
    record(BEND, markers=None),
    record(BEND, attention={"chest": None}),
    record(LOAD, date="2024-13-45"),
    record(note(T0), pain=11),
    record(note(T0), pain=True),
    record(note(T0, "\ud83d")),
]
BAD_STREAMS = [
    *(replace(STREAM, id=text) for text in ("", "A" * 16, "a" * 16 + "\n", "../../etc/passwd")),
    *(replace(STREAM, origin=origin) for origin in ("simulated", "other")),
    replace(STREAM, source="\x1b[2J"),
    replace(STREAM, number=2**62),
    replace(STREAM, after=("x",)),
]


def test_one_bad_part_stores_nothing_of_the_call(collected, copy):
    bad_parts = [(STREAM, [bad]) for bad in BAD_RECORDS] + [(s, [record(CUE)]) for s in BAD_STREAMS]
    for part in bad_parts:
        with pytest.raises(ValueError, match=r"\w"):
            collected.receive([(STREAM, [record(CUE, 2)]), part])
    assert (collected.holdings(), list(read_events(copy))) == ({}, [])
    assert collected.receive([(STREAM, [record(CUE, 2)])]) == 1


def test_events_from_a_newer_release_are_kept_and_spoil_nothing(collected, copy, monkeypatch):
    newer = [
        record(CUE, 1, kind="sleep", hours=7),
        record(CUE, 2, reason="drink_water"),
        record(BEND, 3, side="left", vitals={"heart_rate_bpm": 70, "spo2": 98}),
    ]
    assert collected.receive([(STREAM, newer)]) == 3
    assert collected.holdings() == {STREAM.id: [(1, 3)]}
    assert [stored.event for stored in read_events(copy)] == [BEND]
    assert count_unreadable(copy) == 2

    @dataclass(frozen=True)
    class Sleep:
        t: float
        hours: int

    monkeypatch.setitem(events.EVENT_TYPES, "sleep", Sleep)
    monkeypatch.setitem(event_check._EVENTS, "sleep", event_check._fields(Sleep))
    assert [stored.event for stored in read_events(copy, ["sleep"])] == [Sleep(T0, 7)]
    assert count_unreadable(copy) == 1


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from([CUE, BEND, LOAD, note(T0)]), st.data(), JSON)
def test_whatever_is_accepted_can_be_read_and_worded(event, data, value):
    changed = record(event, **{data.draw(st.sampled_from(sorted(vars(event)))): value})
    try:
        understood, _ = check_record(changed)
    except ValueError:
        return
    assert not understood or sentence(event_from_json(json.loads(changed.json)))


def test_bad_signal_is_refused(collected):
    for changes in (
        {"samples": zlib.compress(bytes(32 * 1_000_000))},
        {"samples": b"not zlib"},
        {"samples": BLOCK.samples[:-3]},
        {"samples": BLOCK.samples + b"more"},
        {"samples": zlib.compress(bytes(33))},
        {"samples": zlib.compress(b"")},
        {"columns": 5},
        {"start_s": T0 - 1},
        {"end_s": float("nan")},
        {"first": 2},
        {"placement": "a/b"},
    ):
        with pytest.raises(ValueError, match=r"block|time|number|placement"):
            collected.receive_signal([BLOCK, replace(BLOCK, **changes)])
    assert collected.signal_holdings() == {}
    assert collected.receive_signal([BLOCK]) == 1


def test_a_malformed_tombstone_erases_nothing(collected, copy):
    good = Tombstone("b" * 16, T0)
    for changes in ({"id": "x"}, {"made_s": float("nan")}, {"start_s": 2, "end_s": 1}):
        with pytest.raises(ValueError, match=r"id|time|erasure"):
            forget(copy, replace(good, **changes))
    assert read_tombstones(copy) == []
