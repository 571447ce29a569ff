"""How active the wearer has been today, against their usual for the same hours.

Only monitored time is compared, hour by hour, so a day with the sensor off is never a quiet day.
"""

from statistics import median
from typing import Any, NamedTuple

from edge_agent.coaching.baseline import DAYS_KEPT, MAD_TO_SD
from edge_agent.coaching.clock import HOUR_S, MINUTE_S

HOURS = range(24)
FEWEST_DAYS = 5
FULL_DAY_S = 4 * HOUR_S  # less monitoring than this says little of a day
FULL_HOUR_S = 15 * MINUTE_S
# Far above the usual is above all three of these.
BUSY_TIMES, BUSY_MORE_S, BUSY_DEVIATIONS = 1.5, 30 * MINUTE_S, 3.0


class Tally:
    """One day's seconds, by the hour on the wall."""

    def __init__(
        self, date: str, monitored_s: Any = (0,) * 24, active_s: Any = (0,) * 24, bad: bool = False
    ) -> None:
        self.date, self.bad = date, bad
        self.monitored_s: list[float] = list(monitored_s)
        self.active_s: list[float] = list(active_s)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"monitored_s": [*self.monitored_s], "active_s": [*self.active_s]}

    @property
    def is_full(self) -> bool:
        return sum(self.monitored_s) >= FULL_DAY_S

    def add(self, hour: int, seconds: float, *, active: bool) -> None:
        self.monitored_s[hour] = round(max(0, self.monitored_s[hour] + seconds), 2)
        self.active_s[hour] = min(
            round(self.active_s[hour] + seconds * active, 2), self.monitored_s[hour]
        )

    def absorb(self, other: "Tally", hours_later: int) -> None:
        self.bad |= other.bad
        for mine, theirs in (
            (self.monitored_s, other.monitored_s),
            (self.active_s, other.active_s),
        ):
            for hour in HOURS:
                mine[hour] = round(mine[hour] + theirs[(hour - hours_later) % len(HOURS)], 2)

    def share(self, hour: int) -> float | None:
        """How much of this hour was active, if enough of it was seen."""
        seen_s = self.monitored_s[hour]
        return self.active_s[hour] / seen_s if seen_s >= FULL_HOUR_S else None


class Comparison(NamedTuple):
    usual_s: float
    busy: bool


class Usual:
    """The last 28 full days."""

    def __init__(self, state: list[dict[str, Any]] | None) -> None:
        self._state = state or []
        days = [Tally(**day) for day in self._state]
        self._shares = [[day.share(hour) for hour in HOURS] for day in days]
        seen = ([s[hour] for s in self._shares if s[hour] is not None] for hour in HOURS)
        self._typical = [sum(filter(None, each)) / len(each) if each else None for each in seen]

    def state(self) -> list[dict[str, Any]]:
        return self._state

    def has(self, date: str) -> bool:
        return any(day["date"] == date for day in self._state)

    def including(self, day: Tally) -> "Usual":
        return Usual([*self._state, day.state()][-DAYS_KEPT:])

    def compare(self, today: Tally) -> Comparison | None:
        """What each earlier day would have come to, had it been monitored just when today was."""
        if len(self._shares) < FEWEST_DAYS:
            return None
        would_be_s = [0.0] * len(self._shares)
        for hour, typical in enumerate(self._typical):
            for number, shares in enumerate(self._shares if today.monitored_s[hour] else ()):
                share = typical if shares[hour] is None else shares[hour]
                # An hour never seen before is no evidence either way.
                would_be_s[number] += (
                    today.active_s[hour] if share is None else share * today.monitored_s[hour]
                )
        usual_s = median(would_be_s)
        spread_s = MAD_TO_SD * median(abs(each - usual_s) for each in would_be_s)
        above_s = max((BUSY_TIMES - 1) * usual_s, BUSY_MORE_S, BUSY_DEVIATIONS * spread_s)
        return Comparison(usual_s, sum(today.active_s) > usual_s + above_s)
