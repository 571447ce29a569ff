"""The time zone in which a home's days are counted."""

from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from sqlite_utils import Database
from tzlocal import get_localzone

from firmware_bridge.errors import LissomError


def midnight_s(day: date, zone: tzinfo) -> float:
    """When the day begins."""
    return datetime.combine(day, time(), zone).timestamp()


def zone_named(typed: str) -> ZoneInfo:
    known = {key.casefold(): key for key in available_timezones()}
    if (key := known.get(typed.strip().replace(" ", "_").casefold())) is None:
        raise LissomError(f"{typed!r} is not a time zone. Name one like Europe/London, or UTC.")
    return ZoneInfo(key)


def stated_zone(db: Database) -> ZoneInfo | None:
    """That of the agent's latest start, of those that named one."""
    names = db.execute(
        """SELECT json_extract(json, '$.time_zone') FROM events INDEXED BY events_by_kind_and_time
           WHERE kind = 'started' ORDER BY stream DESC, sequence DESC"""
    ).fetchall()
    for (name,) in names:
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name)
    return None


def home_zone(db: Database) -> ZoneInfo:
    return stated_zone(db) or get_localzone()
