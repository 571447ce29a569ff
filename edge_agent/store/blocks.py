"""Raw signal in blocks: small ones at each commit, later merged into a minute each."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from sqlite_utils import Database

from edge_agent.store.codec import decode, encode, to_table
from firmware_bridge.samples import Chunk, Floats, Placement

BLOCK_S = 60
# A minute that was added to this recently is probably not over yet.
STILL_GROWING_S = 5.0


class Block(NamedTuple):
    """A row of either signal table, after its stream."""

    number: int
    placement: Placement
    start_s: float  # the first sample
    end_s: float  # the last sample
    running_s: float
    stored_utc_s: float | None  # None if the clock was not trusted
    columns: int
    samples: bytes


BLOCK_FIELDS = ", ".join(Block._fields)
BLOCK_SLOTS = ", ".join("?" for _ in Block._fields)


def cut(chunks: Sequence[Chunk]) -> Iterator[tuple[Placement, Floats]]:
    """Each sensor's samples in as few tables as can be, none crossing into another minute."""
    by_sensor = sorted((chunk for chunk in chunks if len(chunk)), key=lambda c: c.placement)
    for (placement, _), alike in groupby(by_sensor, lambda c: (c.placement, c.gyr_radps is None)):
        table = to_table(*alike)
        breaks = _breaks(table[:-1, 0], table[1:, 0])
        for first, last in pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), len(table)]):
            yield placement, table[first:last]


def merge_fresh(db: Database, *, stream: int, running_s: float, limit: int) -> bool:
    """Moves the oldest fresh blocks into whole minutes. True if there may be more to move."""
    rows = db.execute(
        f"SELECT stream, {BLOCK_FIELDS} FROM fresh_signal ORDER BY stream, number LIMIT ?", (limit,)
    ).fetchall()
    by_sensor = sorted(((row[0], Block(*row[1:])) for row in rows), key=_sensor)
    for (owner, _), owned in groupby(by_sensor, _sensor):
        minutes = _minutes([block for _, block in owned])
        if owner == stream and minutes[-1][-1].running_s > running_s - STILL_GROWING_S:
            minutes.pop()
        for minute in minutes:
            db.conn.executemany(
                f"INSERT INTO signal VALUES (0, ?, {BLOCK_SLOTS})",
                [(owner, *block) for block in _merged(minute)],
            )
            db.conn.executemany(
                "DELETE FROM fresh_signal WHERE stream = ? AND number = ?",
                [(owner, block.number) for block in minute],
            )
    return len(rows) == limit


def _sensor(owned: tuple[int, Block]) -> tuple[int, Placement]:
    return owned[0], owned[1].placement


def _breaks(before_s: Floats | float, after_s: Floats | float) -> np.ndarray | bool:
    return (after_s < before_s) | (after_s // BLOCK_S != before_s // BLOCK_S)


def _minutes(blocks: list[Block]) -> list[list[Block]]:
    minutes = [blocks[:1]]
    for block in blocks[1:]:
        last = minutes[-1][-1]
        if block.columns != last.columns or _breaks(last.end_s, block.start_s):
            minutes.append([])
        minutes[-1].append(block)
    return minutes


def _merged(minute: list[Block]) -> list[Block]:
    try:
        table = np.concatenate([decode(block.samples, block.columns) for block in minute])
    except zlib.error:
        return minute  # one rotten block must not stop recording for good
    return [minute[-1]._replace(start_s=minute[0].start_s, samples=encode(table))]
