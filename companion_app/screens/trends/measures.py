"""What is charted, and what may fairly be said of it."""

from collections.abc import Callable, Sequence
from datetime import date
from statistics import median
from typing import NamedTuple

from companion_app.words import minutes
from edge_agent.desk.requests import TrendDay
from edge_agent.report.phrases import short_day

PERIODS = {"week": 7, "month": 30}
FEWEST_DAYS = 3  # for anything to be called typical
PART_DAY_SHARE = 0.5  # of the usual time worn


class Measure(NamedTuple):
    title: str
    about: str
    icon: str
    read: Callable[[TrendDay], float | None]
    unit: str  # what follows a figure
    top: float | None = None  # of a fixed scale
    adds_up: bool = False  # through the day: it has bars, and part of a day understates it

    def say(self, value: float) -> str:
        return f"{self.figure(value)}{self.unit}"

    def figure(self, value: float) -> str:
        """Something is never rounded to nothing."""
        return "<1" if 0 < value < 0.5 else str(int(value + 0.5))


def _times(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor


ACTIVE = Measure(
    "Time active",
    "Minutes on the move, with the sensor on.",
    "walking",
    lambda day: _times(day.active_s, 1 / 60),
    " min",
    adds_up=True,
)
MEASURES = (
    ACTIVE,
    Measure("Pain", "Your own answers. 0 is no pain.", "wave", lambda d: d.pain, " of 10", 10),
    Measure(
        "Worry about moving",
        "Your own answers. 0 is not at all worried.",
        "bad_day",
        lambda day: day.worry,
        " of 10",
        10,
    ),
    Measure(
        "Confidence",
        "Your own answers. 10 is completely confident.",
        "sun",
        lambda day: day.confidence,
        " of 10",
        10,
    ),
    Measure(
        "Exercises",
        "Repetitions, from all your exercises.",
        "repeat",
        lambda day: day.repetitions,
        " counted",
        adds_up=True,
    ),
    Measure(
        "How far you bend",
        "Each day's typical bend. It varies with the task.",
        "stretch",
        lambda day: day.range_deg,
        "°",
    ),
    Measure(
        "How quickly you bend",
        "Each day's typical bend, at its quickest.",
        "clock",
        lambda day: day.speed_dps,
        "° a second",
    ),
    Measure(
        "Careful movements",
        "The share that looked more careful than your usual. A rough guide only.",
        "heart",
        lambda day: _times(day.guarded_share, 100),
        "%",
    ),
)


def part_days(days: Sequence[TrendDay]) -> list[bool]:
    """Today, which comes last, and days when the sensor was on for far less than usual."""
    worn_s = [day.monitored_s for day in days[:-1] if day.monitored_s]
    least_s = PART_DAY_SHARE * median(worn_s) if worn_s else 0
    return [(day.monitored_s or 0) < least_s for day in days[:-1]] + [True]


def whole_values(
    measure: Measure, days: Sequence[TrendDay], partial: Sequence[bool]
) -> list[float]:
    pairs = zip(map(measure.read, days), partial, strict=True)
    return [value for value, part in pairs if value is not None and not (part and measure.adds_up)]


def headline(
    measure: Measure, now: list[float], before: list[float], period: str
) -> tuple[str, str]:
    """Figures side by side, and no verdict: a few days cannot show that anything has changed."""
    if len(now) < FEWEST_DAYS:
        return "", "Too few days to say what is typical."
    basis = f"A typical day, from {len(now)} days."
    if 2 * len(before) >= PERIODS[period]:
        basis += f"\nThe {period} before: {measure.say(median(before))}."
    return measure.say(median(now)), basis


def reading(measure: Measure, day: TrendDay) -> tuple[str, str]:
    """What stands in place of the `headline` for one day."""
    value = measure.read(day)
    when = f"{date.fromisoformat(day.date):%A} {day_and_month(day)}." + " A bad day." * day.bad_day
    worn = f"Sensor on for {minutes(day.monitored_s)}." if day.monitored_s else "No sensor data."
    return "No record" if value is None else measure.say(value), f"{when}\n{worn}"


def day_and_month(day: TrendDay) -> str:
    return short_day(date.fromisoformat(day.date))
