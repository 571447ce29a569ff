"""Each check is whether it held, and what was found. docs/endurance.md argues for the limits."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from benchmarks.endurance.steps import FIRST_MORNING_S
from edge_agent.store import read_events
from tests.edge_agent.sync.delivery.ends import rows

SLACK_HOURS = 0.1  # the time worn is rounded to whole scenes
MOST_GROWTH_MB = 3
MOST_OTHER_ALLOCATIONS = 4000
# A connection, a reader or the sound device may or may not be open at the moment of counting.
MOST_PASSING_FILES, MOST_PASSING_THREADS = 6, 3
# Indexes and half-filled pages, and the write-ahead log.
MOST_DISK_PER_BYTE, MOST_LOG_MB = 1.5, 9


def growth_checks(readings, keep_days):
    first, last = readings[0], readings[-1]

    def most(name):
        return max(getattr(reading, name) for reading in readings)

    growth_mb = max(most("memory_mb") - first.memory_mb, most("private_mb") - first.private_mb)
    yield growth_mb <= MOST_GROWTH_MB, f"memory rose {growth_mb:.1f} MB after the first day"
    others = [reading.allocations - reading.state_values for reading in readings]
    yield (
        max(others) - others[0] <= MOST_OTHER_ALLOCATIONS,
        f"Python's allocations rose by {max(others) - others[0]} more than the saved state",
    )
    for name, passing in (("open_files", MOST_PASSING_FILES), ("threads", MOST_PASSING_THREADS)):
        fewest = min(getattr(reading, name) for reading in readings)
        yield most(name) - fewest <= passing, f"{fewest} to {most(name)} {name.replace('_', ' ')}"
    oldest_days = most("oldest_recent_days")
    yield oldest_days <= keep_days + 0.01, f"signal expired by {oldest_days:.2f} days old"
    held_mb = most("recent_signal_mb") + last.kept_signal_mb + last.events_mb
    yield (
        most("disk_mb") <= MOST_DISK_PER_BYTE * held_mb + MOST_LOG_MB,
        f"the home took at most {most('disk_mb'):.0f} MB, to hold {held_mb:.0f} MB",
    )


def prompt_check(readings):
    """A clock that was far out must not leave the coach silent afterwards."""
    so_far = [0, *(reading.prompts for reading in readings)]
    days = sum(after > before for before, after in pairwise(so_far))
    return days == len(readings), f"a prompt came on {days} of {len(readings)} days"


def load_check(loads, days, worn_hours):
    first = datetime.fromtimestamp(FIRST_MORNING_S, UTC).date()
    dates = [(first + timedelta(day)).isoformat() for day in range(days)]
    hours = [load.monitored_s / 3600 for load in loads] or [0]
    return (
        [load.date for load in loads] == dates and max(hours) <= worn_hours + SLACK_HOURS,
        f"{len(loads)} daily loads in {days} days, of {min(hours):.1f} to {max(hours):.1f} hours",
    )


def delivery_checks(home, month, copy):
    collected = [stored.event for stored in read_events(copy, ["answer", "fall"])]
    notes = [event.note for event in collected if event.kind == "answer"]
    falls = [event for event in collected if event.kind == "fall"]
    yield (
        Counter(notes) == Counter(month.answers),
        f"{len(month.answers)} answers given, {len(notes)} collected",
    )
    yield (
        falls == home.falls and len(falls) == month.falls_acted,
        f"{month.falls_acted} falls acted, {len(home.falls)} raised, {len(falls)} collected",
    )
    at_home, at_collector = rows(home.folder), rows(copy)
    yield (
        at_home == at_collector and len(at_home) == home.told.total(),
        f"{home.told.total()} events raised, {len(at_home)} stored, {len(at_collector)} collected",
    )
    yield not home.unacknowledged, f"{len(home.unacknowledged)} commands went unacknowledged"
    for trouble, count in month.met.items():
        yield count > 0, f"{count} answers were given {trouble}"
