"""Today and the trends: the coach's and the report's own figures."""

import math
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from edge_agent.coaching.clock import ONE_DAY, day_at
from edge_agent.coaching.load import Tally, Usual
from edge_agent.coaching.plan import Dose
from edge_agent.desk.cued import is_labelled, last_cued
from edge_agent.desk.host import Outlook
from edge_agent.desk.requests import (
    FALLS_RECALLED_S,
    ClosedFall,
    CuedMovement,
    PlannedExercise,
    Today,
    TrendDay,
    Trends,
)
from edge_agent.messages.events import (
    QUESTIONS,
    Answer,
    Exercise,
    FallCheck,
    FallLabel,
    movement_id,
)
from edge_agent.report.falls import CLOSINGS, incidents
from edge_agent.report.practice import bad_days
from edge_agent.report.record import Record
from edge_agent.store.queries import querying
from edge_agent.store.zones import midnight_s
from firmware_bridge.samples import Floats


def today(home: Path, outlook: Outlook) -> Today:
    """The coach's day, which turns in the middle of the night's sleep."""
    plan, state = outlook.plan, outlook.state
    day = day_at(outlook.now_s, plan.questions.waking_hours, outlook.zone)
    saved, date_text = state["pacing"]["today"], day.date.isoformat()
    tally = Tally(**saved) if saved and saved["date"] == date_text else Tally(date_text)
    usual = Usual(state["usual_load"]).compare(tally)
    with querying(home, day.whole.start_s) as queries:
        stored = queries.events(Exercise.kind, Answer.kind)
    events = [event for event, _ in stored if day.whole.holds(event.t)]
    sessions = [event for event in events if isinstance(event, Exercise) and event.repetitions]
    bad_day = outlook.status["situation"]["bad_day"]
    return Today(
        date=date_text,
        monitored_s=round(sum(tally.monitored_s)),
        active_s=round(sum(tally.active_s)),
        usual_active_s=round(usual.usual_s) if usual else None,
        busy=bool(usual and usual.busy),
        goal=plan.goal,
        exercises=tuple(_planned(plan.dose(d.name, bad_day), sessions) for d in plan.exercises),
        urgent_care=plan.urgent_care,
        answers=sum(isinstance(event, Answer) for event in events),
        unlabelled_falls=_unlabelled_falls(home, outlook.now_s),
        unlabelled_cue=_unlabelled_cue(home, outlook.now_s),
    )


def trends(home: Path, outlook: Outlook, days: int) -> Trends:
    last = datetime.fromtimestamp(outlook.now_s, outlook.zone).date()
    dates = [last - timedelta(ago) for ago in reversed(range(days))]
    # From the day before, for the spell that runs over the first midnight.
    span_s = (midnight_s(on, outlook.zone) for on in (dates[0] - ONE_DAY, last + ONE_DAY))
    with querying(home, *span_s) as queries:
        known = _days(Record(queries, outlook.zone, outlook.now_s, with_vitals=False))
    return Trends(tuple(known.get(on) or TrendDay(on.isoformat()) for on in dates))


def _unlabelled_falls(home: Path, now_s: float) -> tuple[ClosedFall, ...]:
    with querying(home, now_s - FALLS_RECALLED_S) as queries:
        events = [event for event, _ in queries.events(FallCheck.kind, FallLabel.kind)]
    labelled = {event.fall_id for event in events if isinstance(event, FallLabel)}
    checks: dict[str, list[FallCheck]] = {}
    for event in events:
        if isinstance(event, FallCheck) and event.fall_id not in labelled:
            checks.setdefault(event.fall_id, []).append(event)
    return tuple(
        ClosedFall(fall_id, steps[0].t, steps[-1].t)
        for fall_id, steps in reversed(checks.items())
        if steps[0].state == "open" and steps[-1].state in CLOSINGS
    )


def _unlabelled_cue(home: Path, now_s: float) -> CuedMovement | None:
    if not (movement := last_cued(home, now_s)) or is_labelled(home, movement):
        return None
    return CuedMovement(movement_id(movement.t), movement.t, movement.label)


def _planned(dose: Dose, sessions: list[Exercise]) -> PlannedExercise:
    done = [session.repetitions for session in sessions if session.exercise == dose.name]
    return PlannedExercise(
        dose.name, dose.repetitions, dose.sessions_a_day, len(done), sum(done), dose.sound
    )


def _days(record: Record) -> dict[date, TrendDay]:
    calendar, movements = record.calendar, record.movements
    bends = movements[movements["label"] == b"bend"]
    monitored = record.monitored_s > 0
    measures: dict[str, Floats] = {
        "monitored_s": np.where(monitored, record.monitored_s, np.nan),
        "active_s": np.where(monitored, record.active_s(), np.nan),
        **{question: record.ratings(question) for question in QUESTIONS},
        "speed_dps": calendar.medians(bends["t"], bends["peak_speed_dps"]),
        "range_deg": calendar.medians(bends["t"], bends["range_deg"]),
        "guarded_share": calendar.means(movements["t"], movements["guarded"]),
    }
    counts: dict[str, Counter[date]] = {"repetitions": Counter(), "falls": Counter()}
    for session in record.all(Exercise):
        if calendar.holds(session.t):
            counts["repetitions"][calendar.local(session.t).date()] += session.repetitions
    for incident in incidents(record):
        if calendar.holds(incident.fall.t) and not incident.false_alarm:
            counts["falls"][calendar.local(incident.fall.t).date()] += 1
    days = {}
    for number, (on, bad_day) in enumerate(zip(calendar.days, bad_days(record), strict=True)):
        fields: dict[str, Any] = {name: _known(each[number]) for name, each in measures.items()}
        # None of either is a finding only on a day that was watched.
        fields |= {name: n[on] for name, n in counts.items() if n[on] or monitored[number]}
        days[on] = TrendDay(on.isoformat(), bad_day=bad_day, **fields)
    return days


def _known(value: float) -> float | None:
    return round(float(value), 3) if math.isfinite(value) else None
