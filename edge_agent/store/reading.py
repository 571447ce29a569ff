"""Reading a home, beside its writer or without one."""

import json
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from edge_agent.messages.events import EVENT_TYPES, Event, event_from_json
from edge_agent.store.codec import decode, to_chunk
from edge_agent.store.database import snapshot
from edge_agent.store.errors import NewerReleaseError
from edge_agent.store.event_check import check_event
from edge_agent.store.schema import NEWER, Origin
from firmware_bridge.samples import Chunk, Placement


@dataclass(frozen=True, slots=True)
class StoredEvent:
    id: str  # <home id>/<stream>/<sequence>
    event: Event
    origin: Origin
    source: str | None
    clock_trusted: bool

    @property
    def stream(self) -> str:
        return self.id.split("/")[1]


def read_events(home: Path, kinds: Collection[str] | None = None) -> Iterator[StoredEvent]:
    """Events of these kinds, or of all, in the order they were added.

    Collected events that only a newer release understands are left out: see `count_unreadable`.
    """
    query = "SELECT stream, sequence, kind, clock_trusted, json FROM events"
    if kinds is not None:
        kinds = [*kinds, *(NEWER + kind for kind in kinds)]
        # Only the keys are sorted, and they come straight from the index.
        query += f"""
            WHERE (stream, sequence) IN (
                SELECT stream, sequence FROM events WHERE kind IN ({",".join("?" * len(kinds))})
            )
        """
    with snapshot(home) as db:
        [(home_id,)] = db.execute("SELECT id FROM home")
        streams = {
            number: rest
            for number, *rest in db.execute("SELECT number, id, origin, source FROM streams")
        }
        rows = db.execute(f"{query} ORDER BY stream, sequence", list(kinds or ()))
        for number, sequence, kind, trusted, text in rows:
            if kind not in EVENT_TYPES:
                if not kind.startswith(NEWER):
                    raise NewerReleaseError(home)
                if not understood_now(text):
                    continue
            stream, origin, source = streams[number]
            event = event_from_json(json.loads(text))
            event_id = f"{home_id}/{stream}/{sequence}"
            yield StoredEvent(event_id, event, origin, source, bool(trusted))


def count_events(home: Path) -> int:
    with snapshot(home) as db:
        # The index is a tenth of the table's size, and SQLite would not choose it.
        return int(db.execute("SELECT count(*) FROM events WHERE kind > ''").fetchone()[0])


def count_unreadable(home: Path) -> int:
    """How many collected events are waiting for Lissom to be upgraded."""
    with snapshot(home) as db:
        rows = db.execute("SELECT json FROM events WHERE kind > ? AND kind < 'a'", (NEWER,))
        return sum(not understood_now(text) for (text,) in rows)


def understood_now(text: str) -> bool:
    plain = json.loads(text)
    try:
        understood, _ = check_event(plain["kind"], plain["t"], text)
    except ValueError:  # its fields could not be checked while its kind was unknown
        return False
    return understood


def read_signal(
    home: Path,
    placement: Placement,
    start_s: float = -math.inf,
    end_s: float = math.inf,
    *,
    stream: str | None = None,
) -> Iterator[Chunk]:
    """One sensor's samples in [start_s, end_s), in the order they were added.

    Each stream has its own clock, so time may step back unless one `stream` is named.
    """
    select = """
        SELECT stream, number, columns, samples FROM {}
        WHERE placement = :placement AND end_s >= :start_s AND start_s < :end_s
            AND (:stream IS NULL OR stream = (SELECT number FROM streams WHERE id = :stream))
    """
    query = " UNION ALL ".join(select.format(table) for table in ("signal", "fresh_signal"))
    values = {"placement": placement, "start_s": start_s, "end_s": end_s, "stream": stream}
    with snapshot(home) as db:
        for _, _, columns, samples in db.execute(f"{query} ORDER BY stream, number", values):
            if chunk := to_chunk(placement, decode(samples, columns)).between(start_s, end_s):
                yield chunk
