"""The wearer's local days, and arrays with one value for each. NaN is "not measured"."""

from datetime import date, datetime, timedelta, tzinfo
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from edge_agent.store.zones import midnight_s
from firmware_bridge.samples import Floats

WEEK = 7
LAST_WEEK = slice(-WEEK, None)


class Calendar:
    """Every day from the first to the last, each from midnight to midnight: 23 to 25 hours."""

    def __init__(self, times_s: Floats, zone: tzinfo) -> None:
        self.zone = zone
        self.days: list[date] = []
        self.edges_s: Floats = np.zeros(1)
        if len(times_s):
            first, last = (self.local(t).date() for t in (times_s.min(), times_s.max()))
            *self.days, _ = dates = [first + timedelta(n) for n in range((last - first).days + 2)]
            self.edges_s = np.array([midnight_s(day, zone) for day in dates])

    def __len__(self) -> int:
        return len(self.days)

    def local(self, time_s: float) -> datetime:
        return datetime.fromtimestamp(time_s, self.zone)

    def holds(self, time_s: float) -> bool:
        return bool(self.edges_s[0] <= time_s < self.edges_s[-1])

    @property
    def last_week_s(self) -> float:
        """When the last seven days begin."""
        return float(self.edges_s[max(0, len(self) - WEEK)])

    def is_in_last_week(self, time_s: float) -> bool:
        return self.holds(time_s) and time_s >= self.last_week_s

    def weeks(self) -> list[slice]:
        """Counted back from the end, so that the last one is the last seven days."""
        return [slice(max(0, end - WEEK), end) for end in range(len(self), 0, -WEEK)][::-1]

    def counts(self, times_s: Floats) -> Floats:
        return np.diff(np.searchsorted(np.sort(times_s), self.edges_s)).astype(float)

    def seconds(self, starts_s: Floats, ends_s: Floats) -> Floats:
        """Time within spells that are in order and apart. One over midnight is shared out."""
        if not len(starts_s):
            return np.zeros(len(self))
        after_s = np.cumsum(ends_s - starts_s)
        so_far_s = np.column_stack([np.r_[0, after_s[:-1]], after_s]).ravel()
        corners_s = np.column_stack([starts_s, ends_s]).ravel()
        return np.diff(np.interp(self.edges_s, corners_s, so_far_s))

    def medians(self, times_s: Floats, values: Floats, fewest: int = 1) -> Floats:
        """The times must be in order."""
        days = self._split(times_s, values)
        return np.array([_median(day) if len(day) >= fewest else np.nan for day in days])

    def means(self, times_s: Floats, values: Floats) -> Floats:
        return np.array([mean(day) for day in self._split(times_s, values)])

    def _split(self, times_s: Floats, values: Floats) -> list[Floats]:
        known = np.isfinite(values)
        times_s, values = times_s[known], values[known]
        return [values[a:b] for a, b in pairwise(np.searchsorted(times_s, self.edges_s))]


def measured(values: Floats) -> NDArray[np.intp]:
    return np.flatnonzero(np.isfinite(values))


def mean(values: Floats) -> float:
    known = values[measured(values)]
    return float(known.mean()) if len(known) else np.nan


def _median(values: Floats) -> float:
    """As `np.median`, whose checks take far longer than a day's values take to sort."""
    in_order = np.sort(values)
    return float(in_order[(len(values) - 1) // 2] + in_order[len(values) // 2]) / 2


def first_week(values: Floats, fewest_days: int = 1) -> slice | None:
    """The earliest seven days that start with a value and hold enough. Later days never move it."""
    weeks = (slice(int(day), int(day) + WEEK) for day in measured(values))
    return next((week for week in weeks if len(measured(values[week])) >= fewest_days), None)


def first_week_mean(values: Floats) -> float:
    """NaN while the first week and the last still overlap, since there is nothing to compare."""
    week = first_week(values)
    return mean(values[week]) if week and week.stop <= len(values) - WEEK else np.nan
