"""Words that several screens use."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from companion_app.link import Link
from edge_agent.report import wording

KEEP_A_PHONE = "Keep a phone near you."
NOT_CONFIRMED = "Lissom did not confirm that. Please try again."


def minutes(seconds: float) -> str:
    hours, rest = divmod(round(seconds / 60), 60)
    if not hours:
        return f"{rest} min"
    return f"{hours} h {rest} min" if rest else f"{hours} h"


def ago(seconds: float) -> str:
    return "a moment ago" if seconds < 60 else f"{minutes(seconds)} ago"


def day_of(t: float) -> str:
    on = date.fromtimestamp(t)
    return "Today" if on == date.today() else wording.weekday_and_date(on)


def moment(t: float) -> str:
    return f"{day_of(t)} at {wording.time_of_day(t)}"


def place(placement: str) -> str:
    return wording.place(placement).replace("shank", "shin").capitalize()


def battery(sensor: Mapping[str, Any]) -> tuple[str, str] | None:
    """Its icon and its words, from a sensor's status."""
    if sensor["flat"]:
        return "battery_empty", "Flat"
    if (percent := sensor["battery_percent"]) is None:
        return None
    level = "low" if percent <= wording.LOW_BATTERY_PERCENT else "half" if percent < 70 else "full"
    return f"battery_{level}", f"{percent}%"


class Cover(NamedTuple):
    title: str
    text: str
    tries_someone: bool = False


def fall_cover(link: Link) -> Cover:
    """What would happen after a fall, as things stand."""
    if not link.status or link.is_stale:
        return Cover("Not known just now", f"Do not count on anyone being told. {KEEP_A_PHONE}")
    if not link.status["monitoring"]:
        return Cover("Nobody would be told", f"Lissom is not monitoring just now. {KEEP_A_PHONE}")
    if not link.status["situation"]["alerts_someone"]:
        return Cover("Nobody would be told", f"Lissom would only ask if you are OK. {KEEP_A_PHONE}")
    text = "It first asks if you are OK. It can miss a fall, and does not call an ambulance."
    return Cover("Lissom will try your contact", text, tries_someone=True)
