"""All that a report knows of one home, laid out on the wearer's calendar."""

import time
from collections import Counter, defaultdict
from datetime import date, tzinfo
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from edge_agent.coaching.load import FULL_DAY_S
from edge_agent.messages import events
from edge_agent.messages.events import QUESTIONS, Event, Question
from edge_agent.report.days import Calendar
from edge_agent.report.recordings import distinct_recordings
from edge_agent.store.queries import NULL, Queries, Table, querying
from firmware_bridge.samples import TRUNK, Floats

DAY_S = 86_400.0
# A clock that reads before 2020, or over a year ahead, gives no date at all.
EARLIEST_S, MOST_AHEAD_S = 1_577_836_800.0, 366 * DAY_S
ACTIVE = (b"walking", b"other")
VITALS = tuple(vars(events.Vitals()))
_MOVEMENT_FIELDS = {
    "label": "S12",
    "model": "S24",
    **dict.fromkeys(("protective", "guarded", "flexion_relaxation"), "f8"),
    **dict.fromkeys(("markers.range_deg", "markers.peak_speed_dps"), "f8"),
}
_DATED = (events.Answer, events.Fall, events.Exercise, events.Exposure, events.Unsteady)
_RARE = (
    *(*_DATED, events.FallCheck, events.FallLabel, events.Prompt),
    *(events.BadDay, events.Reached, events.Gap, events.Storage, events.Doses),
)

E = TypeVar("E", bound=Event)


def read_record(home: Path, zone: tzinfo | None = None, now_s: float | None = None) -> "Record":
    with querying(home) as queries:
        return Record(queries, zone, time.time() if now_s is None else now_s)


class Record:
    """Time or an event that is stored twice, as by a demo run again, counts once.

    Args:
        with_vitals: Without them, `minutes` is empty. They are most of a home's events.
    """

    def __init__(
        self, queries: Queries, zone: tzinfo | None, now_s: float, *, with_vitals: bool = True
    ) -> None:
        self.home_id, self.simulated, self.now_s = queries.home_id, queries.simulated, now_s
        self.recordings = distinct_recordings(queries.recordings())
        self._rare: dict[str, list[Event]] = defaultdict(list)
        self._doubted: Counter[Event] = Counter()
        for event, doubted in queries.events(*(kind.kind for kind in _RARE)):
            self._rare[event.kind].append(event)
            if doubted:
                self._doubted[event] += 1

        spells = _apart(_spells(queries))
        self.spells = self._dated(spells)
        self.undated_s = _length_s(spells) - _length_s(self.spells)
        self.movements = self._dated(queries.columns("movement", _MOVEMENT_FIELDS))
        vitals = {f"vitals.{name}": "f8" for name in VITALS}
        self.minutes: Table = np.zeros(0, [(name, "f8") for name in ("t", *VITALS)])
        if with_vitals:
            self.minutes = self._dated(queries.columns("physiology", vitals))
        self._estimates = self._dated(queries.columns("pain_estimate", {"estimated_pain": "f8"}))
        sensors = queries.columns("sensor", {"placement": "S16", "make": "S24"})
        self._sensors = sensors[
            (sensors["placement"] == TRUNK.encode()) & (sensors["make"] != NULL)
        ]

        zone, is_named = (zone, True) if zone else queries.zone()
        self.zone_name = str(zone) if is_named else ""
        times_s = [table["t"] for table in (self.spells, self.movements, self.minutes)]
        times_s += [self.spells["end"] - 0.001, *(self.times_s(kind) for kind in _DATED)]
        dated_s = np.concatenate(times_s)
        dated_s = dated_s[self._has_date(dated_s)]
        self.calendar = Calendar(dated_s, zone)
        self.latest_s = float(dated_s.max(initial=0))
        self.monitored_s = self.seconds(self.spells)
        self.doubted_s = self.seconds(self.spells[self.spells["doubted"]])

    def all(self, kind: type[E]) -> list[E]:
        """In the order they were added."""
        return [event for event in self._rare[kind.kind] if isinstance(event, kind)]

    def doubts(self, event: Event) -> bool:
        return event in self._doubted

    def count_doubted(self) -> int:
        return sum(times for event, times in self._doubted.items() if isinstance(event, _DATED))

    def times_s(self, kind: type[Event]) -> Floats:
        return np.array([event.t for event in self.all(kind)], float)

    def seconds(self, spells: Table) -> Floats:
        return self.calendar.seconds(spells["t"], spells["end"])

    def may_be_going_on(self, day: date) -> bool:
        """Whether more of this day may be on its way."""
        return self.calendar.local(self.now_s).date() == day

    def recent_movements(self) -> Table:
        return self.movements[np.searchsorted(self.movements["t"], self.calendar.last_week_s) :]

    def makes_at(self, times_s: Floats) -> NDArray[np.bytes_]:
        """Of the lower back's sensor. Empty if it is not known."""
        if not len(self._sensors):
            return np.zeros(len(times_s), "S1")
        latest = np.searchsorted(self._sensors["t"], times_s, "right") - 1
        return np.asarray(self._sensors["make"][np.maximum(latest, 0)])

    def ratings(self, question: Question) -> Floats:
        """Each day's mean."""
        answers = sorted(self.all(events.Answer), key=lambda answer: answer.t)
        values = np.array([getattr(answer, question) for answer in answers], float)
        return self.calendar.means(np.sort(self.times_s(events.Answer)), values)

    def estimated_pain(self) -> Floats:
        """Each finished day's mean. It is kept apart from the ratings."""
        midnight = self.calendar.local(self.now_s).replace(hour=0, minute=0, second=0)
        past = self._estimates[self._estimates["t"] < int(midnight.timestamp())]
        return self.calendar.means(past["t"], past["estimated_pain"])

    def all_ratings(self) -> dict[Question, Floats]:
        """Of the questions that were ever answered."""
        ratings = {question: self.ratings(question) for question in QUESTIONS}
        return {question: days for question, days in ratings.items() if np.isfinite(days).any()}

    def on_full_days(self, values: Floats) -> Floats:
        """A short day says little, and would pass for a quiet one."""
        return np.where(self.monitored_s >= FULL_DAY_S, values, np.nan)

    def active_s(self) -> Floats:
        return self.seconds(self.spells[np.isin(self.spells["label"], ACTIVE)])

    def active_min_an_hour(self) -> Floats:
        """Of monitored time, so that taking the sensor off is never rest."""
        return 60 * self.active_s() / self.on_full_days(self.monitored_s)

    def notes(self) -> list[events.Answer]:
        """The latest first."""
        return [answer for answer in self.all(events.Answer)[::-1] if answer.note.strip()]

    def _has_date(self, times_s: Floats) -> NDArray[np.bool]:
        latest_s = self.now_s + MOST_AHEAD_S if self.now_s > EARLIEST_S else np.inf
        return (times_s >= EARLIEST_S) & (times_s < latest_s)

    def _dated(self, table: Table) -> Table:
        is_new = np.diff(table["t"], prepend=-np.inf) > 0
        keep = self._has_date(table["t"]) & is_new
        return table if keep.all() else table[keep]


def _spells(queries: Queries) -> Table:
    stored = queries.columns("activity", {"end": "f8", "label": "S8"})
    doubted = len(stored) > 0 and stored["doubted"][-1]
    if not (latest := [(doubted, s.t, s.end, s.label) for s in queries.open_spells()]):
        return stored
    spells = np.concatenate([stored, np.array(latest, stored.dtype)])
    return spells.take(np.argsort(spells["t"], kind="stable"))


def _apart(spells: Table) -> Table:
    """Each spell begins no sooner than those before it have ended."""
    spells = spells[spells["end"] > spells["t"]]
    spells["t"][1:] = np.maximum(spells["t"][1:], np.maximum.accumulate(spells["end"])[:-1])
    return spells[spells["end"] > spells["t"]]


def _length_s(spells: Table) -> float:
    return float((spells["end"] - spells["t"]).sum())
