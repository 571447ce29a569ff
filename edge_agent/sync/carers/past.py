"""What the store remembers from before this start. It is read on a thread of its own."""

import json
from dataclasses import dataclass
from pathlib import Path

from edge_agent.messages.events import Event, event_from_json
from edge_agent.store.database import snapshot
from edge_agent.store.streams import WORN, read_streams
from edge_agent.store.tombstones import not_carried_out

DAY_S = 86_400.0
FALLS_KEPT_S = 7 * DAY_S
LONGEST_SPELL_S = 3600.0


@dataclass(frozen=True)
class Past:
    monitored: list[tuple[float, float]]
    of_falls: list[Event]


def read_past(home: Path, now_s: float) -> Past:
    """Time counts as monitored where there is a spell of activity, as it does in a report."""
    with snapshot(home) as db:
        spells = db.execute(
            f"""SELECT stream, clock_trusted, t, json_extract(json, '$.end') FROM events
                WHERE kind = 'activity' AND t BETWEEN ? AND ? AND {WORN}""",
            [now_s - DAY_S - LONGEST_SPELL_S, now_s],
        ).fetchall()
        of_falls = db.execute(
            f"""SELECT stream, clock_trusted, t, t, json
                FROM events INDEXED BY events_by_kind_and_time
                WHERE kind IN ('fall_check', 'reached') AND t > ? AND {WORN}
                ORDER BY stream, sequence""",
            [now_s - FALLS_KEPT_S],
        ).fetchall()
        streams, erasures = read_streams(db), not_carried_out(db)

    def stays(stream: int, clock_trusted: bool, t: float, end: float) -> bool:
        return not any(each.covers(streams[stream], t, end, clock_trusted) for each in erasures)

    return Past(
        [spell[2:] for spell in spells if stays(*spell)],
        [event_from_json(json.loads(text)) for *span, text in of_falls if stays(*span)],
    )
