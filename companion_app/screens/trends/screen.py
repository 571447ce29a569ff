"""Trends: the last week or month, a card for each measure."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from kivy.clock import Clock
from kivy.uix.widget import Widget

from companion_app.screens.base import Screen, not_just_now
from companion_app.screens.trends.card import measure_card
from companion_app.screens.trends.measures import MEASURES, PERIODS, day_and_month
from companion_app.widgets import (
    Choice,
    Column,
    Hero,
    Notice,
    Row,
    Slot,
    Text,
    side_by_side,
)
from edge_agent.desk.requests import GetTrends, TrendDay, Trends

Days = tuple[TrendDay, ...]


class TrendsScreen(Screen):
    _period = "week"
    _days: Days = ()  # of the period, and of as long again before it
    _problem = ""
    _asked_on: date | None = None

    def build(self) -> None:
        self._body = Slot()
        periods = Choice({name: name.capitalize() for name in PERIODS}, self._period, self._choose)
        if self.shell.wide:
            self.lay_out("", Row(Text("Trends", "title"), periods), self._body)
        else:
            self.lay_out("Trends", periods, self._body)

    def enter(self) -> None:
        self._asked_on = None

    def refresh(self) -> None:
        away = not self.shell.in_touch
        if away:
            self._asked_on = None  # so it asks again on the agent's return, as it does at midnight
        elif self._asked_on != date.today():
            self._asked_on, self._problem = date.today(), ""
            request, period = GetTrends(2 * PERIODS[self._period]), self._period
            self.shell.ask(request, partial(self._take, period), partial(setattr, self, "_problem"))
        self._body.show(self._lay, self._days, self._problem, away and not self._days)

    def _choose(self, period: str) -> None:
        if period != self._period:
            self._period, self._days = period, ()
            self.enter()
            self.refresh()

    def _take(self, period: str, trends: Trends) -> None:
        if period == self._period:
            self._days = trends.days
            self.refresh()

    def _lay(self, both: Days, problem: str, away: bool) -> list[Widget | None]:
        if away:
            return [Hero("unlinked", "Waiting for Lissom", "Your trends appear when it answers.")]
        if problem:
            return not_just_now(problem, self.enter)
        if not both:
            return [Hero("trends", "Looking…")]
        days = both[len(both) // 2 :]
        known = [m for m in MEASURES if any(m.read(day) is not None for day in days)]
        if not known:
            words = "Wear your sensor, and each day will appear here."
            return [Hero("trends", f"Nothing from this {self._period} yet", words), _falls(days)]
        unknown = ", ".join(measure.title.lower() for measure in MEASURES if measure not in known)
        span = f"{day_and_month(days[0])} to {day_and_month(days[-1])}"
        cards = (measure_card(measure, both, self._period) for measure in known)
        return [
            Text(f"{span}. Tap a chart to read a day.", "caption", "muted"),
            _falls(days),
            _Cards(cards, 2 if self.shell.wide else 1),
            Notice(f"No record of: {unknown}.") if unknown else None,
        ]


class _Cards(Column):
    """It takes one card a frame, so that the window never freezes."""

    def __init__(self, cards: Iterator[Widget], across: int) -> None:
        self._columns = [Column() for _ in range(across)]
        super().__init__(side_by_side(*self._columns))
        self._cards = enumerate(cards)
        self._add()

    def _add(self, *_: object) -> None:
        for number, card in self._cards:
            self._columns[number % len(self._columns)].add_widget(card)
            Clock.schedule_once(self._add)
            return


def _falls(days: Days) -> Widget | None:
    dates = [day_and_month(day) for day in days if day.falls]
    if not (count := sum(day.falls or 0 for day in days)):
        return None
    title = "Lissom noticed a fall" if count == 1 else f"Lissom noticed {count} falls"
    return Notice(f"On {', '.join(dates)}.", "flag", "warm", title)
