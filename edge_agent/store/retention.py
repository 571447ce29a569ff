"""How old raw signal is, and what becomes of it."""

from collections.abc import Callable, Set

import numpy as np
from sqlite_utils import Database

from edge_agent.messages.events import Answer, Fall
from edge_agent.store.schema import Origin
from firmware_bridge.samples import MAX_BRIDGED_S, Floats, Placement

DAY_S = 86_400
KEPT_AROUND = (Fall.kind, Answer.kind)
KEPT_AROUND_S = 60
# A fall is stored a few seconds after its impact.
REPORTING_LAG_S = 10
# Signal has to outlive the wait for a fall or an answer that would keep it.
MIN_KEEP_S = 300
# Signal that seems more overdue than this points to a wrong clock, even a trusted one.
MAX_OVERDUE_S = 90 * DAY_S

_EXPIRED = """
    SELECT signal.rowid, stream, origin = 'live', start_s, end_s, signal.running_s
    FROM signal CROSS JOIN streams ON streams.number = stream
    WHERE kept = 0 AND (
        origin = :origin AND signal.running_s < :running_s - :keep_s
        OR :utc_s - stored_utc_s - :keep_s BETWEEN 0 AND :max_overdue_s
    )
    LIMIT :limit
"""

_MARKS = """
    SELECT stream, origin = 'live', t, clock_trusted, events.running_s
    FROM events CROSS JOIN streams ON streams.number = stream WHERE kind IN (?, ?)
"""
_MARK = np.dtype(
    [("stream", int), ("live", bool), ("t", float), ("trusted", bool), ("running_s", float)]
)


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
        before_s = np.concatenate([[self._last_sample_s.get(placement, time_s[0])], time_s[:-1]])
        steps_s = time_s - before_s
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


class Pruner:
    """Deletes expired blocks, or keeps them for good."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._marks: np.ndarray | None = None  # every fall and answer, read when first needed

    def notice(self, kinds: Set[str]) -> None:
        """Events of these kinds have been stored."""
        if not kinds.isdisjoint(KEPT_AROUND):
            self._marks = None

    def prune(
        self, db: Database, *, running_s: float, utc_s: float | None, days: float, limit: int
    ) -> bool:
        """True if more may have expired."""
        values = {
            "origin": self._origin,
            "running_s": running_s,
            "utc_s": utc_s,
            "keep_s": max(days * DAY_S, MIN_KEEP_S),
            "max_overdue_s": MAX_OVERDUE_S,
            "limit": limit,
        }
        expired = db.execute(_EXPIRED, values).fetchall()
        for rowid, *block in expired:
            if self._marks is None:
                self._marks = np.fromiter(db.execute(_MARKS, KEPT_AROUND), _MARK)
            if _is_near(self._marks, *block):
                db.execute("UPDATE signal SET kept = 1 WHERE rowid = ?", (rowid,))
            else:
                db.execute("DELETE FROM signal WHERE rowid = ?", (rowid,))
        return len(expired) == limit


def _is_near(
    marks: np.ndarray, stream: int, live: bool, start_s: float, end_s: float, running_s: float
) -> bool:
    """Judged by the samples' clock and, as that may jump when live, by running time too."""
    both_live = marks["live"] & bool(live)
    same_clock = (marks["stream"] == stream) | (both_live & marks["trusted"])
    by_clock = (start_s - KEPT_AROUND_S <= marks["t"]) & (marks["t"] <= end_s + KEPT_AROUND_S)
    reach_s, later_s = KEPT_AROUND_S + REPORTING_LAG_S, marks["running_s"] - running_s
    by_running_time = (start_s - end_s - reach_s <= later_s) & (later_s <= reach_s)
    return bool(((same_clock & by_clock) | (both_live & by_running_time)).any())
