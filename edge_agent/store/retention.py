"""How old raw signal is, and what becomes of it."""

from collections.abc import Callable

import numpy as np
from sqlite_utils import Database

from edge_agent.store.schema import Origin
from firmware_bridge.samples import MAX_BRIDGED_S, Floats, Placement

DAY_S = 86_400
KEPT_AROUND_S = 60
# A fall is stored a few seconds after its impact.
REPORTING_LAG_S = 10
# Signal has to outlive the wait for a fall or an answer that would keep it.
MIN_KEEP_S = 300
# Signal that seems more overdue than this points to a wrong clock, even a trusted one.
MAX_OVERDUE_S = 90 * DAY_S

_EXPIRED = """
    SELECT signal.rowid FROM signal CROSS JOIN streams ON streams.number = stream
    WHERE kept = 0 AND (
        origin = :origin AND signal.running_s < :running_s - :keep_s
        OR :utc_s - stored_utc_s - :keep_s BETWEEN 0 AND :max_overdue_s
    )
    LIMIT :limit
"""

# Nearness is judged by the samples' clock and, as that may jump when live, by running time too.
_KEEP_IF_NEAR_AN_EVENT = """
    UPDATE signal SET kept = 1 WHERE rowid = :rowid AND EXISTS (
        WITH live AS (SELECT number FROM streams WHERE origin = 'live')
        SELECT 1 FROM events WHERE kind IN ('fall', 'answer') AND (
            events.stream = signal.stream OR events.stream IN live AND signal.stream IN live
        ) AND (
            (events.stream = signal.stream OR clock_trusted)
            AND t BETWEEN start_s - :around_s AND end_s + :around_s
            OR events.stream IN live AND events.running_s BETWEEN
                signal.running_s - (end_s - start_s) - :around_s - :lag_s
                AND signal.running_s + :around_s + :lag_s
        )
    )
"""


class RunningTime:
    """Seconds spent monitoring, carried from one start to the next, that no wall clock can move.

    A recording or a simulation outruns the clock, so it counts its seconds of signal instead.
    """

    def __init__(self, clock: Callable[[], float], so_far_s: float) -> None:
        self._clock = clock
        self._started_s = clock()
        self._so_far_s = so_far_s
        self._signal_s: dict[Placement, float] = {}
        self._last_sample_s: dict[Placement, float] = {}

    def count(self, placement: Placement, time_s: Floats) -> float:
        """Takes in a sensor's next sample times, and gives the running time at the last."""
        steps_s = np.diff(time_s, prepend=self._last_sample_s.get(placement, time_s[0]))
        unbroken_s = float(steps_s[(steps_s > 0) & (steps_s <= MAX_BRIDGED_S)].sum())
        self._signal_s[placement] = self._signal_s.get(placement, 0.0) + unbroken_s
        self._last_sample_s[placement] = time_s[-1]
        return self._after(self._signal_s[placement])

    @property
    def now_s(self) -> float:
        return self._after(max(self._signal_s.values(), default=0.0))

    def _after(self, signal_s: float) -> float:
        return self._so_far_s + max(self._clock() - self._started_s, signal_s)


def running_time_so_far_s(db: Database, origin: Origin) -> float:
    query = """
        SELECT max(streams.running_s), max(fresh_signal.running_s)
        FROM streams LEFT JOIN fresh_signal ON stream = streams.number WHERE origin = ?
    """
    return max(float(seconds or 0) for seconds in db.execute(query, (origin,)).fetchone())


def prune(
    db: Database, *, origin: Origin, running_s: float, utc_s: float | None, days: float, limit: int
) -> bool:
    """Deletes expired blocks, or keeps them for good. True if more may have expired."""
    values = {
        "origin": origin,
        "running_s": running_s,
        "utc_s": utc_s,
        "keep_s": max(days * DAY_S, MIN_KEEP_S),
        "max_overdue_s": MAX_OVERDUE_S,
        "around_s": KEPT_AROUND_S,
        "lag_s": REPORTING_LAG_S,
        "limit": limit,
    }
    expired = db.execute(_EXPIRED, values).fetchall()
    db.conn.executemany(_KEEP_IF_NEAR_AN_EVENT, [values | {"rowid": row[0]} for row in expired])
    db.conn.executemany("DELETE FROM signal WHERE rowid = ? AND kept = 0", expired)
    return len(expired) == limit
