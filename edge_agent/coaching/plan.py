"""What a physiotherapist sets for one wearer. `settings/plan.toml` says what each line means."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import time
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from edge_agent.messages.commands import MOST_REPETITIONS, Cadence, ExerciseSound
from edge_agent.messages.events import QUESTIONS, CueReason, Doses, ExerciseName, Question
from edge_agent.toml_file import Section

URGENT_CARE = (
    "Your answers are not read as they come in. If this feels new or very different from your "
    "usual, or you would like help today, call your clinic or your out-of-hours service. "
    "In an emergency, call your local emergency number."
)
BENDING_EXERCISES = ("bend", "forward_reach")
BAD_DAY_CUES = ("long_stillness", "busy_day", "sensor_lost")
BAD_DAY_PROMPTS = 2


def _time_of_day(typed: Any) -> time:
    if isinstance(typed, time):
        return time(typed.hour, typed.minute)  # as it is saved and shown
    if not (match := re.fullmatch(r"([01]?\d|2[0-4])[:.]([0-5]\d)", str(typed).strip())):
        raise ValueError(f'{typed!r} is not a time of day like "08:00" or "21:30"')
    return time(int(match[1]) % 24, int(match[2]))


def _start_and_end(typed: Any) -> Any:
    if not isinstance(typed, list | tuple) or len(typed) != 2:
        raise ValueError('give a start and an end, like ["08:00", "21:00"]')
    return typed


def _as_a_name(typed: Any) -> Any:
    return re.sub("[ -]", "_", typed.strip().lower()) if isinstance(typed, str) else typed


def _said(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Write the clinic's advice, or remove the line")
    return text.strip()


_Name = BeforeValidator(_as_a_name)
_AsTyped = PlainSerializer(lambda moment: f"{moment:%H:%M}", when_used="json")
TimeOfDay = Annotated[time, BeforeValidator(_time_of_day), _AsTyped]


class Dose(Section):
    name: Annotated[ExerciseName, _Name]
    repetitions: int = Field(default=5, ge=1, le=MOST_REPETITIONS, strict=True)
    sessions_a_day: int = Field(default=1, ge=1, le=12, strict=True)
    hold_s: float = Field(default=10, ge=1, le=120, strict=True)  # on each leg
    sound: Annotated[ExerciseSound, _Name] = "wave"
    cadence: Annotated[Cadence, _Name] = "resolved"
    target: Annotated[Literal["comfortable", "maximum"], _Name] = "comfortable"

    def eased(self) -> Self:
        """Half as much, once, and with no invitation to go further."""
        return self.model_copy(
            update={
                "repetitions": (self.repetitions + 1) // 2,
                "sessions_a_day": 1,
                "hold_s": max(1.0, self.hold_s / 2),
                "cadence": "resolved",
                "target": "comfortable",
            }
        )


class Questions(Section):
    ask: Annotated[
        tuple[Annotated[Question, _Name], ...], AfterValidator(lambda q: tuple(dict.fromkeys(q)))
    ] = QUESTIONS
    waking_hours: Annotated[tuple[TimeOfDay, TimeOfDay], BeforeValidator(_start_and_end)] = (
        time(8),
        time(21),
    )
    most_a_day: int = Field(default=5, ge=0, le=12, strict=True)
    at_random: int = Field(default=3, ge=0, le=12, strict=True)
    after_guarded_spell: bool = True
    after_exercise: bool = True
    very_high_from: int = Field(default=9, ge=1, le=10, strict=True)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.waking_hours[0] == self.waking_hours[1]:
            raise ValueError("waking_hours start and end at the same time")
        if "at_random" in self.model_fields_set and self.at_random > self.most_a_day:
            raise ValueError(f"at_random is more than most_a_day, which is {self.most_a_day}")
        return self

    def a_day(self, bad_day: bool) -> tuple[int, int]:
        """How many prompts there may be at random, and how many in all."""
        most = self.most_a_day if self.ask else 0
        if bad_day:
            return min(self.at_random, most, 1), min(most, BAD_DAY_PROMPTS)
        return min(self.at_random, most), most


class Cues(Section):
    guarded: bool = True
    unsteady: bool = True
    long_stillness: bool = True
    busy_day: bool = True
    sensor_lost: bool = True
    # None: on, unless the wearer is practising bending.
    sustained_bend: bool | None = None
    repeated_bends: bool | None = None
    fast_bend_with_twist: bool | None = None


class Breaks(Section):
    after_minutes: float = Field(default=40, ge=5, le=240, strict=True)
    weekly_rise_percent: float = Field(default=10, ge=0, le=25, strict=True)
    up_to_minutes: float = Field(default=60, ge=5, le=240, strict=True)

    def minutes(self, weeks: int) -> float:
        risen = self.after_minutes * (1 + self.weekly_rise_percent / 100) ** min(weeks, 520)
        return max(self.after_minutes, round(min(risen, self.up_to_minutes)))


class Plan(Section):
    goal: Annotated[str, AfterValidator(str.strip)] = ""
    urgent_care: Annotated[str, AfterValidator(_said)] = URGENT_CARE
    questions: Questions = Questions()
    cues: Cues = Cues()
    breaks: Breaks = Breaks()
    exercises: tuple[Dose, ...] = ()

    @model_validator(mode="after")
    def _exercises_are_distinct(self) -> Self:
        for name, count in Counter(dose.name for dose in self.exercises).items():
            if count > 1:
                raise ValueError(f"the exercise {name} is there twice. Keep one.")
        return self

    @classmethod
    def last_followed(cls, state: Mapping[str, Any]) -> Self:
        """From a monitor's saved state. The default plan, if that holds none that can be read."""
        try:
            return cls.model_validate(state.get("plan", {}))
        except ValueError:
            return cls()

    def state(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)

    def doses(self, now_s: float) -> Doses:
        """What a study is told. The goal is the wearer's own words, and stays in the home."""
        return Doses(
            now_s,
            tuple(dose.name for dose in self.exercises),
            tuple(dose.sessions_a_day for dose in self.exercises),
            tuple(dose.repetitions for dose in self.exercises),
        )

    def dose(self, name: ExerciseName, bad_day: bool = False) -> Dose:
        dose = next((dose for dose in self.exercises if dose.name == name), Dose(name=name))
        return dose.eased() if bad_day else dose

    def cue_is_on(self, reason: CueReason, bad_day: bool = False) -> bool:
        if bad_day and reason not in BAD_DAY_CUES:
            return False
        switch: bool | None = getattr(self.cues, reason)
        if switch is None:
            return not any(dose.name in BENDING_EXERCISES for dose in self.exercises)
        return switch
