"""Taking out of the monitor's saved state what it learnt from data that is being erased."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

State = Mapping[str, Any]

# Erasing must not stop help from being called, and a command that is sent again must not bring
# its answer back. Neither part holds more than ids and a deadline.
ALWAYS_KEPT = ("fall_checks", "obeyed")
DAY_S = 86_400


@dataclass(frozen=True)
class _Erased:
    start_s: float
    end_s: float
    time_zone: tzinfo

    def touches(self, t: float, end: float = -math.inf) -> bool:
        return t < self.end_s and (t >= self.start_s or end > self.start_s)

    def touches_event(self, event: State) -> bool:
        return self.touches(event["t"], event.get("end", -math.inf))

    def touches_day(self, day: date, margin_days: int = 0) -> bool:
        start_s, end_s = (
            datetime.combine(day + timedelta(days), time(), self.time_zone).timestamp()
            for days in (-margin_days, 1 + margin_days)
        )
        return self.touches(start_s, end_s)


def unlearn(
    state: State,
    start_s: float | None,
    end_s: float | None,
    *,
    undated: bool = False,
    time_zone: tzinfo = UTC,
) -> dict[str, Any]:
    """The state less what was learnt in [start_s, end_s). With neither, that is everything.

    Args:
        undated: Data of unknown date is going too. It could have taught any part.
        time_zone: The wearer's, in which the state counts its days.
    """
    if undated or (start_s is None and end_s is None):
        return {part: state[part] for part in ALWAYS_KEPT if state.get(part)}
    erased = _Erased(
        -math.inf if start_s is None else start_s, math.inf if end_s is None else end_s, time_zone
    )
    kept = {part: value for part, value in state.items() if not (value and part in RULES)}
    for part in state.keys() - kept.keys():
        # A part in a shape that its rule cannot read goes whole.
        with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
            if (rest := RULES[part](state[part], erased, state)) is not None:
                kept[part] = rest
    return kept


def _baseline(baseline: State, erased: _Erased, _: State) -> State:
    days = {
        label: [day for day in days if not erased.touches_day(date.fromordinal(day["day"]))]
        for label, days in baseline["days"].items()
    }
    return {**baseline, "days": {label: left for label, left in days.items() if left}}


def _usual_load(days: list[State], erased: _Erased, _: State) -> list[State]:
    """These days run from one sleep to the next, so each may reach into its neighbours."""
    return [day for day in days if not erased.touches_day(date.fromisoformat(day["date"]), 1)]


def _pacing(pacing: State, erased: _Erased, state: State) -> State:
    days = state.get("usual_load") or []
    days_gone = len(days) - len(_usual_load(days, erased, state))
    pacing = {**pacing, "good_days": max(0, pacing["good_days"] - days_gone)}
    # Any of these may turn out to have been counted on another's day, by a clock that was wrong.
    spans = [pacing["span"], *(page["span"] for page in pacing.get("set_aside", ()))]
    if any(_span(span, erased, state) is None for span in spans):
        return {**pacing, "today": None, "span": [], "set_aside": []}
    return pacing


def _exercises(exercises: State, erased: _Erased, state: State) -> State:
    exercises = {**exercises, "cut_short": _events(exercises["cut_short"], erased, state)}
    if exercises["day"] and erased.touches_day(date.fromisoformat(exercises["day"])):
        return {**exercises, "day": None, "anchors": {}}
    return exercises


def _events(events: list[State], erased: _Erased, _: State) -> list[State]:
    return [event for event in events if not erased.touches_event(event)]


def _rations(spent_s: Mapping[str, list[float]], erased: _Erased, _: State) -> State:
    left = {name: [t for t in times if not erased.touches(t)] for name, times in spent_s.items()}
    return {name: times for name, times in left.items() if times}


def _prompt(life: State, erased: _Erased, _: State) -> State | None:
    return None if erased.touches_event(life["prompt"]) else life


def _span(span: list[float], erased: _Erased, _: State) -> list[float] | None:
    return None if span and erased.touches(*span) else span


def _gate(gate: Mapping[str, list[float]], erased: _Erased, state: State) -> State:
    return {name: _span(span, erased, state) or [] for name, span in gate.items()}


def _last_heard(heard_s: float, erased: _Erased, _: State) -> float | None:
    return None if erased.touches(heard_s) else heard_s


def _mountings(mountings: State, erased: _Erased, state: State) -> State | None:
    """They carry no dates, but rest on the latest walking."""
    heard_s = state["heard_s"]
    return None if erased.touches(heard_s - DAY_S, heard_s + 1) else mountings


def _closed_falls(*_: Any) -> None:
    """Their ids tell when they were, and matter only for a moment after each."""


def _plan(plan: State, *_: Any) -> State:
    """It was set, not learnt, and belongs to no stretch of time."""
    return plan


RULES: dict[str, Callable[[Any, _Erased, State], Any]] = {
    "baseline": _baseline,
    "usual_load": _usual_load,
    "pacing": _pacing,
    "exercises": _exercises,
    "unreported": _events,
    "rations": _rations,
    "prompt": _prompt,
    "bad_day": _span,
    "gate": _gate,
    "heard_s": _last_heard,
    "mountings": _mountings,
    "closed_falls": _closed_falls,
    "plan": _plan,
}
