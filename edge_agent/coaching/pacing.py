"""The day's load, time spent in one position, and the slowly rising suggestion for breaks."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

from edge_agent.coaching.clock import MINUTE_S, Day, Span
from edge_agent.coaching.diary import Diary, Page
from edge_agent.coaching.load import Usual
from edge_agent.coaching.plan import Breaks
from edge_agent.detection.found import Doing
from edge_agent.messages.events import DailyLoad, Event

BREAK_S = 5.0  # a fidget is shorter
# A dropout only pauses the count of stillness. After one this long, nothing is known.
UNKNOWN_AFTER_S = 10 * MINUTE_S
GOOD_DAYS_A_RISE = 7


class Pacing:
    def __init__(self, state: Mapping[str, Any], time_zone: tzinfo) -> None:
        self.still_s = 0.0
        self._time_zone = time_zone
        self._usual = Usual(state.get("usual_load"))
        saved = state.get("pacing") or {}
        self._diary = Diary(saved)
        self._good_days: int = saved.get("good_days", 0)
        self._rising_from: float | None = saved.get("rising_from")
        self._breaks = Breaks()
        self._unsettled_s = self._unseen_s = 0.0

    def state(self) -> dict[str, Any]:
        rise = {"good_days": self._good_days, "rising_from": self._rising_from}
        return {"usual_load": self._usual.state(), "pacing": self._diary.state() | rise}

    @property
    def break_after_min(self) -> float:
        return self._breaks.minutes(self._good_days // GOOD_DAYS_A_RISE)

    @property
    def is_busy(self) -> bool:
        today = self._diary.today
        comparison = today and self._usual.compare(today.tally)
        return bool(comparison and comparison.busy)

    def follow(self, breaks: Breaks) -> None:
        """A new starting point in the plan begins the rise again."""
        if breaks.after_minutes != self._rising_from:
            self._rising_from, self._good_days = breaks.after_minutes, 0
        self._breaks = breaks

    def clock_was_set(self, by_s: float) -> None:
        self.still_s = 0.0
        self._diary.clock_was_set(by_s)

    def turn_to(self, day: Day, now_s: float) -> list[Event]:
        """Sum up each day that is over."""
        over = self._diary.turn_to(day, now_s)
        return [self._sum_up(page) for page in over if any(page.tally.monitored_s)]

    def mark_bad_day(self, on: bool) -> None:
        if today := self._diary.today:
            today.tally.bad = on

    def spend(self, span: Span, doing: Doing | None) -> None:
        """The wearer did this throughout a few seconds. None is not monitored."""
        seconds = span.end_s - span.start_s
        self._unseen_s = self._unseen_s + seconds if doing is None else 0.0
        self._unsettled_s = 0.0 if doing in (None, Doing.SETTLED) else self._unsettled_s + seconds
        if self._unsettled_s >= BREAK_S or self._unseen_s >= UNKNOWN_AFTER_S:
            self.still_s = 0.0
        elif doing is Doing.SETTLED:
            self.still_s = round(self.still_s + seconds, 2)
        if doing and (today := self._diary.today):
            active = doing in (Doing.ACTIVE, Doing.BENT)
            today.tally.add(self._hour(span.start_s), seconds, active=active)

    def take_back(self, span: Span) -> None:
        """The sensor turns out to have been lying on a table all this time."""
        self.still_s = max(0.0, self.still_s - (span.end_s - span.start_s))
        if not (today := self._diary.today):
            return
        start_s = max(span.start_s, today.span.start_s)
        while start_s < span.end_s:
            end_s = min(span.end_s, (start_s // MINUTE_S + 1) * MINUTE_S)
            today.tally.add(self._hour(start_s), start_s - end_s, active=False)
            start_s = end_s

    def _hour(self, time_s: float) -> int:
        return datetime.fromtimestamp(time_s, self._time_zone).hour

    def _sum_up(self, page: Page) -> DailyLoad:
        day = page.tally
        comparison = self._usual.compare(day)
        load = DailyLoad(
            *page.span,
            date=day.date,
            monitored_s=round(sum(day.monitored_s)),
            active_s=round(sum(day.active_s)),
            usual_active_s=round(comparison.usual_s) if comparison else None,
            busy=bool(comparison and comparison.busy),
            bad_day=day.bad,
            break_after_min=self.break_after_min,
        )
        # A clock that was fast for days brings a date round twice.
        if day.is_full and not self._usual.has(day.date):
            self._usual = self._usual.including(day)
            self._good_days += not (load.bad_day or load.busy)
        return load
