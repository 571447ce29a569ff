"""The monitor's saved state: named parts, each a JSON value."""

import json
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from sqlite_utils import Database

to_json = json.JSONEncoder(separators=(",", ":")).encode

# Unlike REPLACE, an update leaves the index alone, which is one page fewer to write.
_UPSERT = "INSERT INTO state VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json"


def read_state(db: Database) -> dict[str, Any]:
    return {part: json.loads(text) for part, text in db.execute("SELECT part, json FROM state")}


def read_part(db: Database, part: str) -> Any:
    """None if it has not been saved."""
    row = db.execute("SELECT json FROM state WHERE part = ?", (part,)).fetchone()
    return row and json.loads(row[0])


def replace_state(db: Database, state: Mapping[str, Any]) -> None:
    db.execute("DELETE FROM state")
    db.conn.executemany(_UPSERT, ((part, to_json(value)) for part, value in state.items()))


class SavedState:
    """What is on disk, and the parts that have changed since."""

    def __init__(self) -> None:
        self._saved: dict[str, str] = {}
        self._changed: dict[str, str] = {}
        self._latest: dict[str, Any] = {}

    @property
    def has_changed(self) -> bool:
        return bool(self._changed)

    def saved(self) -> dict[str, Any]:
        return {part: json.loads(text) for part, text in self._saved.items()}

    def found(self, state: Mapping[str, Any]) -> None:
        self._saved = {part: to_json(value) for part, value in state.items()}
        self._latest = {}

    def update(self, state: Mapping[str, Any]) -> None:
        for part, value in state.items():
            # A month's baseline seldom changes, and is compared far sooner than it is printed.
            if part not in self._latest or value != self._latest[part]:
                self._latest[part], text = deepcopy(value), to_json(value)
                # A commit that reported failure may have reached the disk all the same.
                if part in self._changed or text != self._saved.get(part):
                    self._changed[part] = text

    def insert(self, db: Database) -> None:
        db.conn.executemany(_UPSERT, self._changed.items())

    def committed(self) -> None:
        self._saved |= self._changed
        self._changed = {}
