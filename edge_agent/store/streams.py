"""The rows that say what a stream is."""

from collections import defaultdict

from sqlite_utils import Database

from edge_agent.store.database import has_table, roles
from edge_agent.store.exchange import Stream
from edge_agent.store.tombstones import stored_tombstones

# Of a row of events. A recording's times run from its own start, and have no place on a calendar.
WORN = "stream NOT IN (SELECT number FROM streams WHERE origin = 'recording')"


def read_streams(db: Database) -> dict[int, Stream]:
    """By number, oldest first."""
    after = defaultdict(list)
    if has_table(db, "began_after"):
        for number, tombstone in db.execute("SELECT stream, tombstone FROM began_after"):
            after[number].append(tombstone)
    rows = db.execute("SELECT number, id, origin, source FROM streams ORDER BY number")
    return {
        number: Stream(stream_id, origin, source, tuple(after.get(number, ())), number)
        for number, stream_id, origin, source in rows
    }


class StreamLengths:
    """Each stream with its last event's number, for a reader that asks every second.

    A home gains a stream at every start. Only the latest grows, so the others are remembered.
    """

    def __init__(self) -> None:
        self._read_at: object = None
        self._lengths: dict[int, tuple[Stream, int]] = {}

    def read(self, db: Database) -> dict[int, tuple[Stream, int]]:
        """By number, oldest first."""
        latest = db.execute("SELECT number, id FROM streams ORDER BY 1 DESC LIMIT 1").fetchone()
        read_at = latest, stored_tombstones(db)
        if latest and read_at == self._read_at and "collected" not in roles(db):
            changing = [self._lengths[latest[0]][0]]
        else:
            self._read_at, self._lengths, changing = None, {}, list(read_streams(db).values())
        for stream in changing:
            last = db.execute("SELECT max(sequence) FROM events WHERE stream = ?", (stream.number,))
            self._lengths[stream.number] = stream, last.fetchone()[0] or 0
        self._read_at = read_at
        return self._lengths


def find_stream(db: Database, stream_id: str) -> int | None:
    row = db.execute("SELECT number FROM streams WHERE id = ?", (stream_id,)).fetchone()
    return int(row[0]) if row else None


def insert_stream(db: Database, stream: Stream, number: int | None, running_s: float) -> int:
    [(given,)] = db.execute(
        "INSERT INTO streams VALUES (?, ?, ?, ?, ?) RETURNING number",
        (number, stream.id, stream.origin, stream.source, running_s),
    )
    rows = [(given, tombstone) for tombstone in set(stream.after)]
    db.conn.executemany("INSERT INTO began_after VALUES (?, ?)", rows)
    return int(given)


def as_sent(stream: Stream) -> Stream:
    """A recording's path can name a person, so no part of it leaves the device."""
    source = stream.source and f"recording {stream.id[:8]}"
    return Stream(stream.id, stream.origin, source, stream.after, stream.number)
