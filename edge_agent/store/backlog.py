"""What is waiting in memory to be written."""

from collections import deque
from itertools import chain
from typing import NamedTuple

from sqlite_utils import Database

from edge_agent.messages.events import EVENT_TYPES, Answer, Storage, is_urgent
from edge_agent.store.blocks import BLOCK_SLOTS, Block

# Urgency goes by an event's type, so a blank one of each will do.
URGENT_KINDS = {kind for kind, cls in EVENT_TYPES.items() if is_urgent(object.__new__(cls))}
COMMITTED_AT_ONCE = URGENT_KINDS | {Answer.kind}
MAX_BYTES = 16 * 2**20
ROW_OVERHEAD_BYTES = 300  # Python's own, for a tuple of a few numbers


class EventRow(NamedTuple):
    sequence: int
    kind: str
    t: float
    clock_trusted: bool
    running_s: float
    json: str


class Backlog:
    def __init__(self) -> None:
        self.blocks: deque[Block] = deque()
        self.events_dropped = 0
        self._ordinary: deque[EventRow] = deque()
        self._never_dropped: list[EventRow] = []
        self._droppable_bytes = 0

    def __bool__(self) -> bool:
        return bool(self.blocks or self._ordinary or self._never_dropped)

    @property
    def kinds_never_dropped(self) -> set[str]:
        return {row.kind for row in self._never_dropped}

    def add_event(self, row: EventRow) -> None:
        if row.kind in COMMITTED_AT_ONCE or row.kind == Storage.kind:
            self._never_dropped.append(row)
        else:
            self._ordinary.append(row)
            self._droppable_bytes += len(row.json) + ROW_OVERHEAD_BYTES

    def add_block(self, block: Block) -> None:
        self.blocks.append(block)
        self._droppable_bytes += len(block.samples) + ROW_OVERHEAD_BYTES

    def trim(self) -> None:
        """Drops the oldest raw signal, and then the oldest ordinary events, until the rest fits."""
        while self._droppable_bytes > MAX_BYTES:
            if self.blocks:
                self._droppable_bytes -= len(self.blocks.popleft().samples) + ROW_OVERHEAD_BYTES
            else:
                self._droppable_bytes -= len(self._ordinary.popleft().json) + ROW_OVERHEAD_BYTES
                self.events_dropped += 1

    def insert(self, db: Database, stream: int) -> None:
        # A commit that reported failure may have reached the disk all the same.
        db.conn.executemany(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            ((stream, *row) for row in chain(self._ordinary, self._never_dropped)),
        )
        db.conn.executemany(
            f"INSERT INTO fresh_signal VALUES (?, {BLOCK_SLOTS}) ON CONFLICT DO NOTHING",
            ((stream, *block) for block in self.blocks),
        )
