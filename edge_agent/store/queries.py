"""What a report reads: a few fields of very many events, and the rare events whole."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from edge_agent.messages.events import EVENT_TYPES, Activity, Event, event_from_json
from edge_agent.store.database import exists, snapshot
from edge_agent.store.errors import NewerReleaseError
from edge_agent.store.folder import DATABASE, OWN_FILES
from edge_agent.store.reading import understood_now
from edge_agent.store.schema import NEWER, migrations
from edge_agent.store.state import read_part
from edge_agent.store.streams import WORN
from edge_agent.store.zones import home_zone, stated_zone
from firmware_bridge.errors import LissomError

Table = NDArray[np.void]
NULL = b"nan"
# numpy keeps the interpreter while it reads a text, and a year's would interrupt the sound.
READ_AT_ONCE_S = 31 * 86_400

_DOUBTED = "(NOT clock_trusted AND stream IN (SELECT number FROM streams WHERE origin = 'live'))"
# What was collected before an upgrade keeps its mark.
_READABLE = "(kind >= 'a' OR understood_now(json))"
_OF_KIND = "FROM events WHERE kind IN (?, ?) AND t BETWEEN ? AND ?"


class Timed(NamedTuple):
    event: Event
    doubted: bool  # the clock had not been set


class Queries:
    def __init__(
        self, db: Database, home: Path, since_s: float = -math.inf, until_s: float = math.inf
    ) -> None:
        self._db, self._home, self._since_s, self._until_s = db, home, since_s, until_s
        self.home_id: str
        [(self.home_id, simulated)] = db.execute("SELECT id, simulated FROM home")
        self.simulated = bool(simulated)
        db.conn.create_function("understood_now", 1, understood_now)

    def zone(self) -> tuple[ZoneInfo, bool]:
        """The home's, and whether the home itself has named it."""
        return home_zone(self._db), stated_zone(self._db) is not None

    def open_spells(self) -> list[Activity]:
        """What the agent has monitored and has yet to make an event of. A copy has none."""
        events = map(event_from_json, read_part(self._db, "unreported") or ())
        within = (event for event in events if self._since_s <= event.t <= self._until_s)
        return [event for event in within if isinstance(event, Activity)]

    def columns(self, kind: str, fields: Mapping[str, str]) -> Table:
        """`t`, `doubted` and these fields of one kind of event, in order of time.

        SQLite hands them over as text for numpy to read, in two thirds of the time that a Python
        object for each value takes. So text must be a short name, never somebody's words.

        Args:
            fields: A numpy type for each path, such as `markers.range_deg`. The last part of
                a path names its column. Null is NaN, or in text the bytes `NULL`.
        """
        named = [(path.rpartition(".")[2], dtype) for path, dtype in fields.items()]
        paths = ", ".join(f"'$.{path}'" for path in ("t", *fields))
        whole = (kind, NEWER + kind, self._since_s, self._until_s)
        [(most,)] = self._db.execute(f"SELECT count(*) {_OF_KIND}", whole)
        table, filled = np.zeros(most, [("doubted", "?"), ("t", "f8"), *named]), 0
        for bounds in self._months(kind):
            # SQLite does not read the NaN that Python may have written.
            [(lines,)] = self._db.execute(
                f"""SELECT CAST(group_concat({_DOUBTED} || json_extract(json, {paths}), '') AS BLOB)
                    {_OF_KIND} AND {WORN} AND {_READABLE} AND json_valid(json)""",
                bounds,
            )
            if lines:
                month = _parsed(lines, table.dtype)
                table[filled : (filled := filled + len(month))] = month
        return table[:filled]

    def events(self, *kinds: str) -> list[Timed]:
        """In the order they were added, which holds even if the clock was set back."""
        kinds += tuple(NEWER + kind for kind in kinds)
        rows = self._db.execute(
            f"""SELECT json, {_DOUBTED} FROM events INDEXED BY events_by_kind_and_time
                WHERE kind IN ({",".join("?" * len(kinds))}) AND t >= ? AND {WORN}
                    AND {_READABLE}
                ORDER BY stream, sequence""",
            [*kinds, self._since_s],
        )
        return [Timed(self._parse(text), bool(doubted)) for text, doubted in dict(rows).items()]

    def recordings(self) -> Iterator[tuple[str, list[Event]]]:
        """Each analysed file's name and events, the latest first."""
        streams = "SELECT number, source FROM streams WHERE origin = 'recording' ORDER BY 1 DESC"
        for number, source in self._db.execute(streams).fetchall():
            rows = self._db.execute(
                "SELECT json FROM events WHERE stream = ? ORDER BY sequence", [number]
            )
            if events := [self._parse(text) for (text,) in rows]:
                yield source or "A recording", events

    def _months(self, kind: str) -> Iterator[list[str | float]]:
        """Bounds that between them hold every event once. Years with none are passed over."""
        kinds, since_s = (kind, NEWER + kind), self._since_s
        first = "SELECT min(t) FROM events WHERE kind = ? AND t BETWEEN ? AND ?"
        while firsts_s := [
            t
            for each in kinds
            for (t,) in self._db.execute(first, (each, since_s, self._until_s))
            if t is not None
        ]:
            until_s = min(min(firsts_s) + READ_AT_ONCE_S, self._until_s)
            yield [*kinds, since_s, until_s]
            since_s = math.nextafter(until_s, math.inf)

    def _parse(self, text: str) -> Event:
        plain = json.loads(text)
        if plain["kind"] not in EVENT_TYPES:
            raise NewerReleaseError(self._home)
        return event_from_json(plain)


def _parsed(lines: bytes, dtype: np.dtype[np.void]) -> Table:
    """From a flag and a JSON array for each row, the array's first value being the time."""
    # JSON escapes a quotation mark in a name with a backslash, and numpy by doubling it.
    lines = re.sub(rb"\\.", lambda found: found[0].replace(b'\\"', b'""'), lines)
    lines = lines.translate(bytes.maketrans(b"[]", b",\n"))
    for word, number in ((b",null", b"," + NULL), (b",true", b",1"), (b",false", b",0")):
        lines = lines.replace(word, number)
    table: Table = np.loadtxt(
        BytesIO(lines), dtype, None, ",", quotechar='"', ndmin=1, encoding="latin-1"
    )
    return table.take(np.argsort(table["t"], kind="stable"))


@contextmanager
def querying(
    home: Path, since_s: float = -math.inf, until_s: float = math.inf
) -> Iterator[Queries]:
    """Every answer comes from one snapshot. A home that has stored nothing yet has no events.

    Args:
        since_s: Events that began earlier are left out, unless they are a recording's.
        until_s: Later ones are left out of `columns` only: a fall may be labelled long after.
    """
    if _is_unused(home):
        with Database(memory=True, execute_plugins=False) as db:
            migrations.apply(db)
            db.execute("INSERT INTO home VALUES ('', 0)")
            yield Queries(db, home)
    else:
        with snapshot(home) as db:
            yield Queries(db, home, since_s, until_s)


def _is_unused(home: Path) -> bool:
    """Set up and never run, or empty but for a page. Any other folder is likely a slip."""
    if exists(home) or not home.is_dir():
        return False
    names = {path.name for path in home.iterdir() if path.suffix != ".html"}
    return not names or bool(names & OWN_FILES)


def refuse_collectors_folder(folder: Path) -> None:
    if homes := collected_homes(folder):
        raise LissomError(f"{folder} is a collector's folder. Name a home, as {homes[0]}.")


def collected_homes(folder: Path) -> list[Path]:
    """The homes in a collector's folder, with any that cannot be looked into. None in a home."""
    if exists(folder) or not folder.is_dir():
        return []
    return [
        home
        for home in sorted(folder.iterdir())
        if home.is_dir()
        and (re.fullmatch("[0-9a-f]{16}", home.name) or os.access(home / DATABASE, os.F_OK))
    ]
