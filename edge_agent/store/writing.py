"""The one writer of a home."""

import math
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Self

from sqlite_utils import Database

from edge_agent.messages.events import Event, Storage, event_to_json, is_urgent
from edge_agent.store import database
from edge_agent.store.access import WriteAccess
from edge_agent.store.backlog import COMMITTED_AT_ONCE, Backlog, EventRow
from edge_agent.store.blocks import BLOCK_S, Block, cut, merge_fresh
from edge_agent.store.codec import encode
from edge_agent.store.erasing import state_after
from edge_agent.store.errors import DamagedError, DiskError, StoreError, explain, explained
from edge_agent.store.exchange import Record, Stream
from edge_agent.store.retention import Pruner, RunningTime, running_time_so_far_s
from edge_agent.store.schema import Origin
from edge_agent.store.state import SavedState, read_state, to_json
from edge_agent.store.streams import as_sent, find_stream, insert_stream
from edge_agent.store.tombstones import not_carried_out, stored_tombstones
from edge_agent.store.zones import home_zone
from firmware_bridge.samples import Chunk

COMMIT_EVERY_S = 0.4  # so that one is due at each resting step of the live agent
RETRY_EVERY_S = 5.0
# Upkeep shares a commit with live data, so it does only so much at a time.
MERGED_AT_ONCE = 2000
PRUNED_AT_ONCE = 32


class Store:
    """A new stream in a home. For one thread at a time.

    Args:
        source: The file as typed, for a recording.
        check_whole: Read every page for damage first. Otherwise only what is used is checked.
        in_background: Do not wait for the jobs that grow with the home. A large one is checked
            while it is written to, and `commit` reports damage. An unfinished erasure goes on
            behind, and nothing is written while `is_erasing`.
        clock: Monotonic seconds.
        wall_clock: UTC seconds, believed only while `add` says so.

    Raises:
        StoreError: The home is in use, damaged, from a newer release, not ours to write to, or
            holds the other sort of data. A full or failing disk is reported by `commit` instead.
    """

    def __init__(
        self,
        home: Path,
        *,
        origin: Origin,
        source: str | None = None,
        keep_signal_days: float = 7,
        check_whole: bool = True,
        in_background: bool = False,
        clock: Callable[[], float] = time.monotonic,
        wall_clock: Callable[[], float] = time.time,
    ) -> None:
        self.home = home
        self.home_id = secrets.token_hex(8)
        self.stream = secrets.token_hex(8)
        self._origin = origin
        # A file's name need not be valid Unicode, but SQLite's text must.
        source = source and source.encode(errors="replace").decode()
        self._stream = Stream(self.stream, origin, source, number=1)
        # Called from `add` for each urgent event, before any disk is touched.
        self.on_urgent: Callable[[Stream, Record], None] | None = None
        self.keep_signal_days = keep_signal_days
        self._clock = clock
        self._wall_clock = wall_clock
        self._running = RunningTime(clock, 0.0)
        self._clock_trusted = False
        self._latest_t = 0.0

        self._chunks: list[Chunk] = []
        self._backlog = Backlog()
        self._sequences = count(1)
        self._block_numbers = count(1)
        self._state = SavedState()

        self._access = WriteAccess(
            home,
            load=self._load,
            create=lambda: database.create(home, self.home_id, simulated=origin == "simulated"),
            check_whole=check_whole,
            in_background=in_background,
        )
        self._pruner = Pruner(origin)
        self._failure: StoreError | None = None
        self._commit_at_s = clock() + COMMIT_EVERY_S
        self._retry_at_s = -math.inf
        self._upkeep_at_running_s = -math.inf
        try:
            self._open()
        except BaseException:
            self._access.release()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Writes what is left, with one last try if the disk has been failing."""
        self._retry_at_s = -math.inf
        try:
            self._access.wait_for_erasure()
            self.commit({})
        finally:
            self._access.release()

    def add(
        self, events: Iterable[Event], chunks: Iterable[Chunk] = (), *, clock_trusted: bool = False
    ) -> None:
        """Buffers events and raw signal for the next commit."""
        self._clock_trusted = clock_trusted
        self._chunks.extend(chunks)
        for event in events:
            self._queue(event)
            if event.kind in COMMITTED_AT_ONCE:
                self._commit_at_s = -math.inf

    @property
    def commit_due(self) -> bool:
        """It is time, or an answer or an urgent event is waiting."""
        return self._clock() >= self._commit_at_s

    @property
    def all_saved(self) -> bool:
        """Nothing is waiting to reach the disk. Acknowledge an answer only once this is true."""
        return not (self._backlog or self._chunks or self._state.has_changed)

    @property
    def is_erasing(self) -> bool:
        return self._access.is_erasing

    @property
    def needs_check(self) -> bool:
        """A check of every page was asked for, and has not passed yet."""
        return self._access.needs_check

    def saved_state(self) -> dict[str, Any]:
        return self._state.saved()

    def commit(self, state: Mapping[str, Any]) -> list[Event]:
        """Writes all that is buffered and the changed parts of `state` in one transaction.

        Parts left out of `state` stay as they were. Trouble with the disk is never raised.

        Returns:
            A `Storage` event if recording stopped or started again. It is already added.
        """
        self._commit_at_s = self._clock() + COMMIT_EVERY_S
        self._queue_chunks()
        self._state.update(state)
        notices = [] if self.is_erasing else self._save()
        self._backlog.trim()
        return notices

    def _open(self) -> None:
        try:
            with explained(self.home):
                self._access.lock()
            if not self._access.began_erasing and (failure := self._try_to_write()):
                raise failure
        except DiskError:
            # The first commit will meet the same trouble and report it. The state is needed now.
            if not self._access.is_locked:
                self._access.look()

    def _load(self, db: Database) -> None:
        [(self.home_id,)] = db.execute("SELECT id FROM home")
        database.require_sort(db, self.home, simulated=self._origin == "simulated")
        state = read_state(db)
        for tombstone in not_carried_out(db):
            state = state_after(state, tombstone, home_zone(db))
        self._state.found(state)
        after = tuple(sorted(stored.tombstone.id for stored in stored_tombstones(db)))
        [(latest,)] = db.execute("SELECT max(number) FROM streams")
        self._stream = replace(self._stream, after=after, number=(latest or 0) + 1)
        self._running = RunningTime(self._clock, running_time_so_far_s(db, self._origin))

    def _queue(self, event: Event) -> None:
        if not math.isfinite(event.t):
            raise ValueError(f"An event needs a finite time: {event}")
        self._latest_t = max(self._latest_t, event.t)
        text = to_json(event_to_json(event))
        trusted, running_s = bool(self._clock_trusted), self._running.now_s
        row = EventRow(next(self._sequences), event.kind, float(event.t), trusted, running_s, text)
        self._backlog.add_event(row)
        if self.on_urgent and is_urgent(event):
            record = Record(row.sequence, row.kind, row.t, trusted, text)
            self.on_urgent(as_sent(self._stream), record)

    def _queue_chunks(self) -> None:
        for placement, table in cut(self._chunks):
            block = Block(
                number=next(self._block_numbers),
                placement=placement,
                start_s=float(table[0, 0]),
                end_s=float(table[-1, 0]),
                running_s=self._running.count(placement, table[:, 0]),
                stored_utc_s=self._trusted_utc_s(),
                columns=table.shape[1],
                samples=encode(table),
            )
            self._backlog.add_block(block)
            self._latest_t = max(self._latest_t, block.end_s)
        self._chunks.clear()

    def _trusted_utc_s(self) -> float | None:
        return self._wall_clock() if self._clock_trusted else None

    def _notice(self, *, recording: bool, reason: str) -> Event:
        t = self._wall_clock() if self._origin == "live" else self._latest_t
        notice = Storage(t, recording, reason)
        self._queue(notice)
        return notice

    def _save(self) -> list[Event]:
        notices = self._try_to_resume() if self._failure else []
        if not self._failure and (not self.all_saved or self._upkeep_due):
            self._failure = self._try_to_write()
            if isinstance(self._failure, DiskError):
                # Failing closed the database, which empties the log and may have made room.
                self._failure = self._try_to_write()
            if self._failure:
                notices.append(self._notice(recording=False, reason=str(self._failure)))
        return notices

    def _try_to_resume(self) -> list[Event]:
        if isinstance(self._failure, DamagedError) or self._clock() < self._retry_at_s:
            return []
        dropped = self._backlog.events_dropped
        self._failure = self._try_to_write()
        if self._failure:
            return []
        loss = f" Events lost meanwhile: {dropped}." if dropped else ""
        return [self._notice(recording=True, reason=f"Writing works again.{loss}")]

    def _try_to_write(self) -> StoreError | None:
        try:
            self._write()
        except (OSError, sqlite3.Error, StoreError) as error:
            self._access.disconnect()
            self._retry_at_s = self._clock() + RETRY_EVERY_S
            return explain(error, self.home)
        self._backlog = Backlog()
        self._state.committed()
        return None

    def _write(self) -> None:
        # After a failure the backlog may be on disk already. Merging would hide that.
        upkeep = self._upkeep_due and self._access.is_connected
        db = self._access.connection()
        if upkeep:
            self._access.finish_wiping()
        running_s = self._running.now_s
        with database.transaction(db):
            stream = find_stream(db, self.stream) or insert_stream(
                db, self._stream, None, running_s
            )
            if upkeep:
                limit = MERGED_AT_ONCE + len(self._backlog.blocks)
                more = merge_fresh(db, stream=stream, running_s=running_s, limit=limit)
            self._backlog.insert(db, stream)
            self._state.insert(db)
            self._pruner.notice(self._backlog.kinds_never_dropped)
            if upkeep:
                more |= self._pruner.prune(
                    db,
                    running_s=running_s,
                    utc_s=self._trusted_utc_s(),
                    days=self.keep_signal_days,
                    limit=PRUNED_AT_ONCE + len(self._backlog.blocks),
                )
                db.execute("UPDATE streams SET running_s = ? WHERE number = ?", (running_s, stream))
                self._upkeep_at_running_s = running_s + (0 if more else BLOCK_S)

    @property
    def _upkeep_due(self) -> bool:
        return self._running.now_s >= self._upkeep_at_running_s
