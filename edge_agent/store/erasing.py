"""Carrying out an erasure, in steps that can each be taken again after a kill."""

import sqlite3
from collections.abc import Iterator
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from edge_agent.store.database import roles, transaction
from edge_agent.store.errors import result_code
from edge_agent.store.exchange import Stream, Tombstone
from edge_agent.store.folder import CASELOAD, MADE_FROM_DATA
from edge_agent.store.personal import erases, remove_personal_models
from edge_agent.store.state import read_state, replace_state
from edge_agent.store.streams import WORN, read_streams
from edge_agent.store.tombstones import Stage, not_carried_out, stored_tombstones
from edge_agent.store.zones import home_zone
from edge_agent.unlearning import unlearn

# For each table, a row's start, its end and whether its clock was trusted.
_SIGNAL = ("start_s", "end_s", "stored_utc_s IS NOT NULL")
_END = "CASE WHEN json_valid(json) THEN CAST(json_extract(json, '$.end') AS REAL) END"
_SPANS = {
    "events": ("t", f"coalesce({_END}, t)", "clock_trusted"),
    "fresh_signal": _SIGNAL,
    "signal": _SIGNAL,
}

Span = tuple[Stream, float, float, bool]


def spans(db: Database, table: str, tombstone: Tombstone) -> Iterator[Span]:
    """Rows that it may cover, undated ones too."""
    streams = read_streams(db)
    query = f"SELECT stream, {', '.join(_SPANS[table])} FROM {table} WHERE {_may_cover(table)}"
    for stream, t, end, trusted in db.execute(query, vars(tombstone)):
        yield streams[stream], t, end, trusted


def has_unfinished_erasures(db: Database) -> bool:
    return any(stored.stage != "wiped" for stored in stored_tombstones(db))


def remove_what_was_made(db: Database, home: Path, tombstone: Tombstone) -> None:
    """The pages, sound and models that lie beside the database."""
    for name in MADE_FROM_DATA:
        (home / name).unlink(missing_ok=True)
    remove_personal_models(home, partial(erases, tombstone))
    if "collected" in roles(db):
        (home.resolve().parent / CASELOAD).unlink(missing_ok=True)


def finish_erasures(db: Database, home: Path) -> bool:
    """Takes every erasure as far as it can go. True if no byte of what they cover is left."""
    if not has_unfinished_erasures(db):
        return True
    for tombstone in not_carried_out(db):
        remove_what_was_made(db, home, tombstone)
        with transaction(db):
            _delete(db, tombstone)
            _advance(db, [tombstone], "recorded", "deleted")
        remove_what_was_made(db, home, tombstone)  # a page made meanwhile saw the rows
    compacted = _compact(db)
    return empty_log(db) and compacted


def empty_log(db: Database) -> bool:
    """The log keeps old pages for as long as a reader is looking at them. False while one is."""
    waiting = [stored.tombstone for stored in stored_tombstones(db, "compacted")]
    [(busy, _, _)] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if not busy:
        _advance(db, waiting, "compacted", "wiped")
    return not busy


def state_after(state: dict[str, Any], tombstone: Tombstone, zone: tzinfo) -> dict[str, Any]:
    """The saved state, less what the erased data taught."""
    return unlearn(
        state, tombstone.start_s, tombstone.end_s, undated=tombstone.undated, time_zone=zone
    )


def _may_cover(table: str) -> str:
    """SQLite sifts out the rest of the years, and `Tombstone.covers` judges what is left."""
    begins, ends, dated = _SPANS[table]
    return f"""NOT ({dated} AND {WORN})
        OR (:end_s IS NULL OR {begins} < :end_s)
        AND (:start_s IS NULL OR {begins} >= :start_s OR {ends} > :start_s)"""


def _delete(db: Database, tombstone: Tombstone) -> None:
    zone = home_zone(db)  # while the event that names it is still there
    streams = read_streams(db)
    db.conn.create_function("covers", 4, lambda n, *span: tombstone.covers(streams[n], *span))
    for table, span in _SPANS.items():
        covered = f"({_may_cover(table)}) AND covers(stream, {', '.join(span)})"
        db.execute(f"DELETE FROM {table} WHERE {covered}", vars(tombstone))
    for stream in streams.values():
        if stream.origin == "recording" and tombstone.covers(stream, 0, 0, False):
            db.execute("UPDATE streams SET source = NULL WHERE number = ?", (stream.number,))
    replace_state(db, state_after(read_state(db), tombstone, zone))


def _compact(db: Database) -> bool:
    """`secure_delete` misses the copies that rows leave behind when they move between pages."""
    if waiting := [stored.tombstone for stored in stored_tombstones(db, "deleted")]:
        try:
            db.execute("VACUUM")
        except sqlite3.OperationalError as error:
            if result_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                return False  # there may still be room to go on recording
            raise
        _advance(db, waiting, "deleted", "compacted")
    return True


def _advance(db: Database, tombstones: list[Tombstone], before: Stage, after: Stage) -> None:
    db.conn.executemany(
        "UPDATE tombstones SET stage = ? WHERE id = ? AND stage = ?",
        [(after, tombstone.id, before) for tombstone in tombstones],
    )
