"""The wearer's usual protective score for each kind of movement."""

import math
from statistics import fmean, median
from typing import Any

from edge_agent.detection.arrays import logit
from edge_agent.messages.events import MovementLabel

FEWEST_MOVEMENTS = 10
DAYS_KEPT = 28  # days on which the movement was seen, so a wrong clock cannot erase them
MOST_A_DAY = 50
MOST_STRAY_DAYS = 2  # a wrong clock may pass its own midnight
EARLIER_MODELS = 2
# Guarded is this many robust standard deviations above the median, on the logit scale. A spread
# from ten movements is a poor guess, so it is pooled with a typical one, counted as so many more.
DEVIATIONS = 2.3
TYPICAL_SD, TYPICAL_COUNT = 1.5, 20
# The pace of a walk is set by the errand as much as by the body, so a guarded walk must also be
# among the very slowest that this wearer takes.
WALK_QUANTILE, WALK_MARGIN, WALK_DAYS = 0.95, 0.5, 3
MAD_TO_SD = 1.4826


class Baseline:
    def __init__(self, state: dict[str, Any] | None, model: str) -> None:
        self._model: str = state["model"] if state else model
        # By label for the model in use, and by "label model" for earlier ones, oldest first.
        self._days: dict[str, list[dict[str, Any]]] = dict(state["days"]) if state else {}
        self._limits: dict[str, float | None] = {}
        self._deviations = DEVIATIONS
        self.use(model)

    def set_deviations(self, deviations: float | None) -> None:
        """The wearer's own threshold, or with None everybody's."""
        self._deviations, self._limits = deviations or DEVIATIONS, {}

    def use(self, model: str) -> None:
        """One model's scores say nothing of another's. They are put by, in case it comes back."""
        if model == self._model:
            return
        by_model: dict[str, dict[str, list[dict[str, Any]]]] = {}
        for key, days in sorted(self._days.items(), key=lambda item: " " not in item[0]):
            label, _, scorer = key.partition(" ")
            by_model.setdefault(scorer or self._model, {})[label] = days
        self._model, self._days, self._limits = model, by_model.pop(model, {}), {}
        for scorer, labels in list(by_model.items())[-EARLIER_MODELS:]:
            self._days |= {f"{label} {scorer}": days for label, days in labels.items()}

    def state(self) -> dict[str, Any]:
        return {"model": self._model, "days": dict(self._days)}

    def judge(self, label: MovementLabel, protective: float, day: int) -> bool | None:
        """Say whether a movement is well above the usual, and remember it.

        Guarded movements join the baseline only once their day is over. A flare therefore stays
        visible all day, while a lasting change becomes the new usual.
        """
        guarded = self.is_guarded(label, protective, day)
        self.remember(label, protective, day, guarded)
        return guarded

    def is_guarded(self, label: MovementLabel, protective: float, day: int) -> bool | None:
        days = self._up_to(label, day)
        if label not in self._limits:
            self._limits[label] = _limit(days, label, self._deviations)
        limit = self._limits[label]
        return None if limit is None else _score(protective) > limit

    def remember(
        self, label: MovementLabel, protective: float, day: int, guarded: bool | None
    ) -> None:
        days, score = self._up_to(label, day), _score(protective)
        today = days[-1]
        if len(today["usual"]) + len(today["guarded"]) < MOST_A_DAY:
            # Replaced and not changed, as an earlier state may be on its way to the disk.
            sort = "guarded" if guarded else "usual"
            self._days[label] = [*days[:-1], today | {sort: [*today[sort], score]}]
            self._limits.pop(label, None)

    def _up_to(self, label: MovementLabel, day: int) -> list[dict[str, Any]]:
        days = self._days.get(label, [])
        if days and days[-1]["day"] == day:
            return days
        self._limits.pop(label, None)
        # The clock has come back from another date. The day is not over, and that one never was.
        for count in range(max(1, len(days) - MOST_STRAY_DAYS), len(days)):
            if days[count - 1]["day"] == day:
                self._days[label] = days[:count]
                return days[:count]
        return [*days[1 - DAYS_KEPT :], {"day": day, "usual": [], "guarded": []}]


def _score(protective: float) -> float:
    return round(logit(protective), 2)


def _limit(days: list[dict[str, Any]], label: MovementLabel, deviations: float) -> float | None:
    scores: list[float] = [score for day in days for score in day["usual"]]
    scores += (score for day in days[:-1] for score in day["guarded"])
    if len(scores) < FEWEST_MOVEMENTS:
        return None
    centre = median(scores)
    spread = MAD_TO_SD * median(abs(score - centre) for score in scores)
    variance = fmean([spread**2, TYPICAL_SD**2], [len(scores), TYPICAL_COUNT])
    limit = centre + deviations * math.sqrt(variance)
    return max(limit, _slowest_walks(days) + WALK_MARGIN) if label == "walk" else limit


def _slowest_walks(days: list[dict[str, Any]]) -> float:
    """On a typical earlier day; while there are too few of those, over all walks so far."""
    each_day = [day["usual"] + day["guarded"] for day in days]
    if len(each_day) > WALK_DAYS:
        return median(map(_near_highest, each_day[:-1]))
    return _near_highest([score for scores in each_day for score in scores])


def _near_highest(scores: list[float]) -> float:
    return sorted(scores)[int(WALK_QUANTILE * len(scores))]
