"""Erasing a home or some of its dates, on either side. See docs/forgetting.md."""

import secrets
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from edge_agent.store import database
from edge_agent.store.erasing import finish_erasures, spans
from edge_agent.store.errors import explained
from edge_agent.store.exchange import Tombstone
from edge_agent.store.folder import claim
from edge_agent.store.tombstones import (
    StoredTombstone,
    record_tombstone,
    stored_tombstones,
)
from edge_agent.store.vetting import check_tombstone

# Going from kind to kind through the index, it reads none of the events that are past.
_AHEAD = """
    WITH kinds(kind) AS (
        SELECT min(kind) FROM events UNION ALL
        SELECT (SELECT min(kind) FROM events WHERE kind > kinds.kind) FROM kinds WHERE kind NOTNULL
    )
    SELECT id FROM streams WHERE origin != 'recording' AND number IN (
        SELECT stream FROM events WHERE kind IN kinds AND t >= :made_s
        UNION SELECT stream FROM signal WHERE start_s >= :made_s
        UNION SELECT stream FROM fresh_signal WHERE start_s >= :made_s
    )
"""


@dataclass(frozen=True)
class Extent:
    events: int
    signal_s: float  # summed over sensors
    undated_events_kept: int


def new_tombstone(
    home: Path,
    start_s: float | None = None,
    end_s: float | None = None,
    *,
    undated: bool = False,
    label: str = "",
    made_s: float | None = None,
) -> Tombstone:
    """A tombstone for what has been made up to now in [start_s, end_s), or for all of it."""
    with database.snapshot(home) as db:
        made_s = time.time() if made_s is None else made_s
        ahead = tuple(stream for (stream,) in db.execute(_AHEAD, {"made_s": made_s}))
    return Tombstone(secrets.token_hex(8), made_s, start_s, end_s, undated, ahead, label)


def measure(home: Path, tombstone: Tombstone) -> Extent:
    """How much `forget` would take."""
    wider = replace(tombstone, undated=True)
    events = undated = 0
    with database.snapshot(home) as db:
        for stream, t, end, trusted in spans(db, "events", tombstone):
            if tombstone.covers(stream, t, end, trusted):
                events += 1
            else:
                undated += wider.covers(stream, t, end, trusted)
        signal_s = sum(
            end - t
            for table in ("signal", "fresh_signal")
            for stream, t, end, trusted in spans(db, table, tombstone)
            if tombstone.covers(stream, t, end, trusted)
        )
    return Extent(events, signal_s, undated)


def forget(home: Path, tombstone: Tombstone) -> bool:
    """Erases what the tombstone covers, in a home with no running agent or in a collected one.

    Doing it again only finishes what is unfinished.

    Returns:
        False if the data is gone from every table but a reader, or a full disk, keeps old bytes in
        the files for now. The next writer, or the next call, wipes those.

    Raises:
        ValueError: The tombstone is malformed.
        StoreError: The home is in use or cannot be written to.
    """
    with _claimed(home, tombstone), database.open_for_writing(home, database.PATIENT_MS) as db:
        record_tombstone(db, tombstone)
        return finish_erasures(db, home)


def begin_forgetting(home: Path, tombstone: Tombstone) -> None:
    """The quick part of `forget`, which leaves the rest to the next `Store`."""
    with _claimed(home, tombstone), database.adding_to_log(home, database.PATIENT_MS) as db:
        record_tombstone(db, tombstone)


@contextmanager
def _claimed(home: Path, tombstone: Tombstone) -> Iterator[None]:
    check_tombstone(tombstone)
    with database.snapshot(home) as db:
        collected = "collected" in database.roles(db)
    with explained(home), ExitStack() as stack:
        if not collected:
            stack.enter_context(closing(claim(home)))
        yield


def read_erasures(home: Path) -> list[StoredTombstone]:
    """Oldest first, each with how far it has got on this side."""
    with database.snapshot(home) as db:
        return stored_tombstones(db)


def find_erasure(home: Path, tombstone: Tombstone) -> StoredTombstone | None:
    return next((each for each in read_erasures(home) if each.tombstone.id == tombstone.id), None)


def read_tombstones(home: Path) -> list[tuple[Tombstone, bool]]:
    """Oldest first, each with whether the other side has confirmed it."""
    return [(stored.tombstone, stored.confirmed) for stored in read_erasures(home)]


def confirm_tombstones(home: Path, ids: Collection[str]) -> None:
    """Notes that the other side has these. It works beside a writer, and ignores unknown ids."""
    erasures = read_erasures(home)
    if news := [(t.id,) for t, _, confirmed in erasures if t.id in ids and not confirmed]:
        # An erasure holds the database for long, and the caller's thread also sends falls.
        under_way = any(stored.stage != "wiped" for stored in erasures)
        patience_ms = database.BUSY_TIMEOUT_MS if under_way else database.PATIENT_MS
        with explained(home), database.open_for_writing(home, patience_ms) as db:
            db.conn.executemany("UPDATE tombstones SET confirmed = 1 WHERE id = ?", news)
