"""A plan in words, so that whoever wrote it can see how it was understood."""

from collections.abc import Iterable, Iterator
from datetime import UTC
from pathlib import Path
from typing import cast

from edge_agent.coaching.clock import is_within
from edge_agent.coaching.plan import BENDING_EXERCISES, Breaks, Cues, Dose, Plan, Questions
from edge_agent.messages.events import CueReason
from edge_agent.settings import SettingsError, load_settings, settings_path


def in_words(plan: Plan) -> Iterator[str]:
    yield f"Goal: {_plain(plan.goal) or 'none set'}"
    yield f"Exercises:{'' if plan.exercises else ' none set'}"
    yield from (f"  {_dose(dose)}" for dose in plan.exercises)
    yield f"Questions: {_questions(plan.questions)}"
    reasons = cast(list[CueReason], list(Cues.model_fields))
    yield f"Cues on: {_names(r for r in reasons if plan.cue_is_on(r))}"
    yield f"Cues off: {_names(r for r in reasons if not plan.cue_is_on(r))}"
    yield f"Breaks: {_breaks(plan.breaks)}"
    yield f"After pain or worry from {plan.questions.very_high_from}: {_plain(plan.urgent_care)}"
    yield (
        f"On a bad day: half of each exercise, {plan.questions.a_day(bad_day=True)[1]} prompts at "
        f"most, and of the cues {_names(r for r in reasons if plan.cue_is_on(r, bad_day=True))}"
    )


def quiet_while_awake(plan: Plan, home: Path) -> Iterator[str]:
    """Quiet hours win over waking hours, and are set in another file."""
    try:
        quiet = load_settings(home).sound.quiet_hours
    except SettingsError:  # `status` and `doctor` name that mistake
        return
    if quiet and any(
        is_within(quiet, time_s, UTC) and is_within(plan.questions.waking_hours, time_s, UTC)
        for time_s in range(0, 24 * 3600, 60)
    ):
        yield (
            f"Quiet hours: {quiet[0]:%H:%M} to {quiet[1]:%H:%M} has no prompts or cues, though "
            f"some of it is waking time. Change quiet_hours in {settings_path(home)}"
        )


def _dose(dose: Dose) -> str:
    parts = [f"{dose.repetitions} times", f"{dose.sessions_a_day} a day", f"sound {dose.sound}"]
    if dose.name == "one_leg":
        parts.insert(1, f"holding {dose.hold_s:g} s")
    if dose.name in BENDING_EXERCISES:
        parts.append(f"{dose.cadence} cadence at the {dose.target} point")
    return f"{_names([dose.name])}: {', '.join(parts)}"


def _questions(questions: Questions) -> str:
    at_random, most = questions.a_day(bad_day=False)
    if not most:
        return "none"
    start, end = questions.waking_hours
    words = (
        f"{_names(questions.ask)}; at most {most} prompts a day, "
        f"{at_random} of them at random between {start:%H:%M} and {end:%H:%M}"
    )
    after = ["a guarded spell"] * questions.after_guarded_spell
    after += ["an exercise"] * questions.after_exercise
    return f"{words}, the rest after {' or '.join(after)}" if after and most > at_random else words


def _breaks(breaks: Breaks) -> str:
    words = f"after {breaks.after_minutes:g} minutes in one position"
    if breaks.weekly_rise_percent and breaks.up_to_minutes > breaks.after_minutes:
        words += f", rising {breaks.weekly_rise_percent:g}% a week to {breaks.up_to_minutes:g}"
    return words


def _names(names: Iterable[str]) -> str:
    return ", ".join(names).replace("_", " ") or "none"


def _plain(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
