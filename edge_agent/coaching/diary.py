"""Which day's load is being counted, and when a day is over, on a clock that may be set."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from edge_agent.coaching.clock import HOUR_S, Day, Span
from edge_agent.coaching.load import Tally

MOST_SET_ASIDE = 8


@dataclass
class Page:
    tally: Tally
    span: Span
    moved_s: float = 0.0  # how far the clock has been set on since it left this day

    def is_over(self, now_s: float) -> bool:
        # If the clock went back between two runs, nobody saw by how much.
        self.moved_s = min(self.moved_s, now_s - self.span.start_s)
        return now_s - self.moved_s >= self.span.end_s


class Diary:
    """A day that the clock jumps out of is set aside until it would have ended anyway.

    If the clock comes back by then, all that was counted meanwhile belongs to that day.
    """

    def __init__(self, state: Mapping[str, Any]) -> None:
        today = state.get("today")
        self.today = Page(Tally(**today), Span(*state["span"])) if today else None
        self._set_aside = [
            Page(Tally(**page["tally"]), Span(*page["span"]), page["moved_s"])
            for page in state.get("set_aside", ())
        ]
        self._moved_s = 0.0

    def state(self) -> dict[str, Any]:
        today = self.today
        set_aside = [
            {"tally": page.tally.state(), "span": list(page.span), "moved_s": page.moved_s}
            for page in self._set_aside
        ]
        state = {"today": today and today.tally.state(), "span": list(today.span) if today else []}
        return state | ({"set_aside": set_aside} if set_aside else {})

    def clock_was_set(self, by_s: float) -> None:
        self._moved_s += by_s
        for page in self._set_aside:
            page.moved_s += by_s

    def turn_to(self, day: Day, now_s: float) -> list[Page]:
        """Returns the days that are over."""
        date, aside, over = day.date.isoformat(), self._set_aside, []
        if self.today and self.today.tally.date != date:
            aside.append(Page(self.today.tally, self.today.span, self._moved_s))
            self.today = None
        tally = self.today.tally if self.today else self._take_up(date)
        self.today, self._moved_s = Page(tally, day.whole), 0.0
        while aside and (aside[0].is_over(now_s) or len(aside) > MOST_SET_ASIDE):
            over.append(aside.pop(0))
        return over

    def _take_up(self, date: str) -> Tally:
        dates = [page.tally.date for page in self._set_aside]
        if date not in dates:
            return Tally(date)
        page, *strays = self._set_aside[dates.index(date) :]
        del self._set_aside[dates.index(date) :]
        for stray in strays:
            page.tally.absorb(stray.tally, hours_later=round(stray.moved_s / HOUR_S))
        return page.tally
