"""Dates, lengths of time and counts, as the pages and the app say them."""

import math
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from edge_agent.messages.events import QUESTIONS, Answer, Event
from edge_agent.plural import count
from edge_agent.report import wording

if TYPE_CHECKING:  # the app says things this way too, and opens without the store
    from edge_agent.report.record import Record

MISSING = "–"


def awaiting_upgrade(events: int) -> str:
    are = "is" if events == 1 else "are"
    return f"{count(events, 'event')} from a newer Lissom {are} left out. Upgrade this one."


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def figure(value: float, decimals: int = 0, unit: str = "") -> str:
    return f"{value:,.{decimals}f}{unit}" if math.isfinite(value) else MISSING


def length(seconds: float) -> str:
    """No finer than is useful, and never broken across lines."""
    words = wording.duration(seconds)
    if seconds >= 100 * 3600:
        words = f"{seconds / 3600:,.0f} h"
    elif 300 <= seconds < 3570:
        words = f"{seconds / 60:.0f} min"
    return words.replace(" ", "\N{NO-BREAK SPACE}")


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def short_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def long_day(day: date) -> str:
    return f"{wording.weekday_and_date(day)} {day:%Y}"


def period(days: Sequence[date]) -> str:
    first, last = days[0], days[-1]
    if first == last:
        return long_day(first)
    start = f"{first.day} {first:%B %Y}".removesuffix(f" {last.year}").removesuffix(f" {last:%B}")
    return f"{start} to {last.day} {last:%B %Y}"


def ratings(answer: Answer) -> str:
    given = ((question, getattr(answer, question)) for question in QUESTIONS)
    return ", ".join(f"{question} {rating}" for question, rating in given if rating is not None)


def when(record: "Record", event: Event) -> str:
    if not record.calendar.holds(event.t):
        return "Date unknown"
    moment = record.calendar.local(event.t)
    doubt = " (clock not set)" if record.doubts(event) else ""
    return f"{moment:%a} {short_day(moment)} {moment:%Y, %H:%M}{doubt}"
