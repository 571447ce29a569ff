"""The table of erasures."""

import json
from dataclasses import asdict, fields
from typing import Literal, NamedTuple

from sqlite_utils import Database

from edge_agent.store.database import has_table
from edge_agent.store.exchange import Tombstone

# Each is committed before the next step, so an erasure that is cut short can be taken up again.
Stage = Literal["recorded", "deleted", "compacted", "wiped"]


class StoredTombstone(NamedTuple):
    tombstone: Tombstone
    stage: Stage
    confirmed: bool


def stored_tombstones(db: Database, stage: Stage | None = None) -> list[StoredTombstone]:
    if not has_table(db, "tombstones"):
        return []
    query = "SELECT json, stage, confirmed FROM tombstones WHERE stage = coalesce(?, stage)"
    return [
        StoredTombstone(_from_json(text), reached, bool(confirmed))
        for text, reached, confirmed in db.execute(f"{query} ORDER BY number", (stage,))
    ]


def not_carried_out(db: Database) -> list[Tombstone]:
    """Erasures whose rows are still there, being under way or cut short."""
    return [stored.tombstone for stored in stored_tombstones(db, "recorded")]


def record_tombstone(db: Database, tombstone: Tombstone) -> None:
    db.execute(
        "INSERT INTO tombstones VALUES (NULL, ?, ?, 'recorded', 0) ON CONFLICT DO NOTHING",
        (tombstone.id, json.dumps(asdict(tombstone))),
    )


def _from_json(text: str) -> Tombstone:
    plain = json.loads(text)
    plain["ahead"] = tuple(plain["ahead"])
    values = {field.name: plain[field.name] for field in fields(Tombstone) if field.name in plain}
    return Tombstone(**values)
