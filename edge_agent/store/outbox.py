"""What a home has that its collector lacks. The store itself is the queue."""

import json
import logging
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import groupby, islice
from pathlib import Path

from sqlite_utils import Database

from edge_agent.store.backlog import URGENT_KINDS
from edge_agent.store.database import snapshot
from edge_agent.store.exchange import Holdings, Record, SignalBlock, Stream, Tombstone, signal_key
from edge_agent.store.ranges import Range, gaps
from edge_agent.store.streams import StreamLengths, as_sent, read_streams
from edge_agent.store.tombstones import not_carried_out, stored_tombstones
from edge_agent.store.vetting import check_block, check_record
from firmware_bridge.samples import TRUNK

log = logging.getLogger(__name__)

_IN_GAP = "FROM events WHERE stream = ? AND sequence BETWEEN ? AND ?"
_URGENT = f"""
    SELECT stream, sequence FROM events INDEXED BY events_by_kind_and_time
    WHERE kind IN ({",".join("?" * len(URGENT_KINDS))}) ORDER BY stream, sequence
"""
_SENSORS = "SELECT stream, placement, max(number) FROM signal GROUP BY placement, stream"


class Outbox:
    """Read-only. Each call takes its own snapshot, so an idle outbox holds up no erasure."""

    def __init__(self, home: Path) -> None:
        self._home = home
        with snapshot(home) as db:
            [(home_id, simulated)] = db.execute("SELECT id, simulated FROM home")
        self.home_id: str = home_id
        self.simulated = bool(simulated)
        # What a collector would refuse stays here, or nothing behind it would ever be sent.
        self._unsendable: set[tuple[str, int]] = set()
        self._lengths = StreamLengths()

    def missing(
        self, held: Holdings, *, limit: int, urgent_only: bool = False
    ) -> list[tuple[Stream, list[Record]]]:
        """At most `limit` events that are not in `held`, oldest first."""
        with snapshot(self._home) as db:
            wanted = self._urgent_gaps(db, held) if urgent_only else self._gaps(db, held)
            with closing(self._records(db, wanted)) as records:
                found = list(islice(records, limit))
        by_stream = groupby(found, lambda pair: pair[0])
        return [(as_sent(stream), [record for _, record in pairs]) for stream, pairs in by_stream]

    def count_missing(self, held: Holdings) -> int:
        with snapshot(self._home) as db:
            total = 0
            for stream, (first, last) in self._gaps(db, held):
                [(count,)] = db.execute(f"SELECT count(*) {_IN_GAP}", (stream.number, first, last))
                total += count - sum(
                    key == stream.id and first <= number <= last for key, number in self._unsendable
                )
        return total

    def tombstones(self) -> list[Tombstone]:
        """All of them, confirmed or not: the other side may have gone back to a backup."""
        with snapshot(self._home) as db:
            return [stored.tombstone for stored in stored_tombstones(db)]

    def missing_signal(self, held_signal: Holdings, *, most_bytes: int) -> list[SignalBlock]:
        """Whole minutes, oldest stream first. One is given even if it is over `most_bytes`."""
        found: list[SignalBlock] = []
        with snapshot(self._home) as db, closing(self._blocks(db, held_signal)) as blocks:
            for block in blocks:
                most_bytes -= len(block.samples)
                if found and most_bytes < 0:
                    break
                found.append(block)
        return found

    def _gaps(self, db: Database, held: Holdings) -> Iterator[tuple[Stream, Range]]:
        for stream, length in self._lengths.read(db).values():
            if (ranges := held.get(stream.id, ())) != [(1, length)]:
                yield from ((stream, gap) for gap in gaps(ranges, length))

    def _urgent_gaps(self, db: Database, held: Holdings) -> Iterator[tuple[Stream, Range]]:
        lengths = self._lengths.read(db)
        for number, sequence in db.execute(_URGENT, list(URGENT_KINDS)).fetchall():
            stream, _ = lengths[number]
            if not any(first <= sequence <= last for first, last in held.get(stream.id, ())):
                yield stream, (sequence, sequence)

    def _records(
        self, db: Database, wanted: Iterator[tuple[Stream, Range]]
    ) -> Generator[tuple[Stream, Record], None, None]:
        undone = not_carried_out(db)
        query = f"SELECT sequence, kind, t, clock_trusted, json {_IN_GAP} ORDER BY sequence"
        for stream, gap in wanted:
            for sequence, kind, t, trusted, text in db.execute(query, (stream.number, *gap)):
                record = Record(sequence, kind, t, bool(trusted), _whole_characters(text))
                try:
                    _, end = check_record(record)
                except ValueError as error:
                    self._keep_back(stream.id, sequence, error)
                    continue
                if not any(tombstone.covers(stream, t, end, trusted) for tombstone in undone):
                    yield stream, record

    def _blocks(self, db: Database, held: Holdings) -> Generator[SignalBlock, None, None]:
        undone = not_carried_out(db)
        for block in _blocks_not_held(db, held):
            try:
                check_block(block)
            except ValueError as error:
                self._keep_back(signal_key(block.stream.id, block.placement), block.number, error)
                continue
            span = (block.start_s, block.end_s, block.clock_trusted)
            if not any(tombstone.covers(block.stream, *span) for tombstone in undone):
                yield block

    def _keep_back(self, key: str, number: int, error: ValueError) -> None:
        if (key, number) not in self._unsendable:
            self._unsendable.add((key, number))
            log.warning("%s/%d stays on this device: %s.", key, number, error)


def _whole_characters(text: str) -> str:
    """Half an emoji in a note cannot be written as UTF-8, so it is sent as a question mark."""
    if "\\ud" not in text:
        return text
    plain = json.loads(text)
    mended = json.loads(json.dumps(plain, ensure_ascii=False).encode(errors="replace"))
    return text if mended == plain else json.dumps(mended)


def _blocks_not_held(db: Database, held: Holdings) -> Iterator[SignalBlock]:
    """A sensor's numbers rise with holes, so each block stands for the hole before it too."""
    streams = read_streams(db)
    sensors = sorted(db.execute(_SENSORS), key=lambda row: (row[0], row[1] != TRUNK))
    for owner, placement, highest in sensors:
        stream = as_sent(streams[owner])
        for first, last in gaps(held.get(signal_key(stream.id, placement), ()), highest):
            rows = db.execute(
                """
                SELECT number, start_s, end_s, stored_utc_s IS NOT NULL, columns, samples
                FROM signal WHERE placement = ? AND stream = ? AND number BETWEEN ? AND ?
                ORDER BY number
                """,
                (placement, owner, first, last),
            )
            for number, start_s, end_s, trusted, columns, samples in rows:
                span = (start_s, end_s, bool(trusted))
                yield SignalBlock(stream, placement, first, number, *span, columns, samples)
                first = number + 1
