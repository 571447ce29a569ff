"""Streams a home's events into a CSV file for each kind."""

import csv
import io
import math
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from edge_agent.messages.events import Movement
from edge_agent.private_file import create_private
from edge_agent.store import StoredEvent, read_events
from edge_agent.tables import dictionary
from edge_agent.tables.columns import ATTENTION, own_columns, tables
from firmware_bridge.errors import LissomError

# A spreadsheet runs text that starts with one of the first four. The apostrophe that stops it is
# itself marked, so that taking one off always gives back what was typed.
MARKED = tuple("=+-@'＝＋－＠")  # noqa: RUF001 (some spreadsheets take the wide forms too)


def write_tables(home: Path, folder: Path) -> int:
    """Every table, even an empty one, and none until all are whole. Returns the events' count."""
    headers = {name: [column.name for column in columns] for name, columns in tables().items()}
    headers[dictionary.NAME] = list(dictionary.HEADER)
    events = read_events(home)
    first = list(islice(events, 1))  # a home that cannot be read leaves no folder behind
    for name, header in headers.items():
        _refuse_other_file(folder / f"{name}.csv", header)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    count = 0
    with TemporaryDirectory(dir=folder, prefix=".draft-") as drafts:
        with ExitStack() as files:
            writers = {}
            for name, header in headers.items():
                file = create_private(Path(drafts, f"{name}.csv"))
                # With no byte order mark, Excel would misread a note's accents.
                text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
                writers[name] = csv.writer(files.enter_context(text))
                writers[name].writerow(header)
            writers[dictionary.NAME].writerows(dictionary.rows())
            for stored in chain(first, events):
                writers[stored.event.kind].writerow(_row(stored))
                if isinstance(stored.event, Movement):
                    shares = stored.event.attention.items()
                    writers[ATTENTION].writerows(map(cell, (stored.id, *pair)) for pair in shares)
                count += 1
        for draft in list(Path(drafts).iterdir()):
            draft.replace(folder / draft.name)
    return count


def cell(value: Any) -> object:
    """Only text is ever marked, so a negative number stays a number."""
    if value is None:
        return None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return value
    text = " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
    text = text.replace("\0", "\N{REPLACEMENT CHARACTER}")
    return f"'{text}" if text.lstrip().startswith(MARKED) or text[:1] in ("\t", "\r") else text


def _row(stored: StoredEvent) -> list[object]:
    home_id = stored.id.partition("/")[0]
    row = [
        cell(stored.id),
        *_of_stream(home_id, stored.origin, stored.source, stored.clock_trusted),
    ]
    for _, sort, path, _ in own_columns(stored.event.kind):
        value: Any = stored.event
        for name in path:
            value = None if value is None else getattr(value, name)
        if value is None or sort != "datetime":
            row.append(cell(value))
        else:
            row.append(None if stored.origin == "recording" else _iso(value))
    return row


@lru_cache(16)
def _of_stream(*values: object) -> tuple[object, ...]:
    return tuple(map(cell, values))


@lru_cache(16)  # one event often ends as the next begins
def _iso(time_s: float) -> str | None:
    try:
        moment = datetime.fromtimestamp(round(time_s, 3), UTC)
    except (OverflowError, ValueError, OSError):
        return None
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _refuse_other_file(path: Path, header: list[str]) -> None:
    """An earlier export is replaced, and somebody's own file of the same name is not."""
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if not file.readline().startswith(",".join(header[:2])):
                raise LissomError(f"{path} is not from an export. Choose another --output folder.")
