"""Events: immutable facts, stored and synced.

Times are in seconds on the clock of the samples: UTC when live, and from the first sample of a
recording otherwise. Intervals are [t, end).
"""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, Literal, get_args, get_origin

ActivityLabel = Literal["lying", "sitting", "standing", "walking", "other"]
MovementLabel = Literal["bend", "sit_to_stand", "stand_to_sit", "walk"]
ExposureReason = Literal["sustained_bend", "repeated_bends", "fast_bend_with_twist"]
CueReason = (
    Literal["guarded", "unsteady", "long_stillness", "busy_day", "sensor_lost"] | ExposureReason
)
Question = Literal["pain", "worry", "confidence"]
PromptReason = Literal["guarded_spell", "random", "after_exercise"]
PromptState = Literal["shown", "snoozed", "resumed", "skipped", "expired", "superseded"]
Medium = Literal["earbuds", "terminal", "app"]
ExerciseName = Literal["forward_reach", "bend", "sit_to_stand", "one_leg"]
Instruction = Literal["stand", "comfortable", "maximum", "sit", "go", "other_leg"]
FallCheckState = Literal["open", "ok", "recovered", "escalated"]
MountingSource = Literal["assumed", "given", "learnt"]
Absence = Literal["no_signal", "link_lost", "flat_battery", "not_worn", "stopped"]
CalibrationStep = Literal["stand", "bend", "done", "failed"]

QUESTIONS: tuple[Question, ...] = get_args(Question)


@dataclass(frozen=True)
class Event:
    kind: ClassVar[str]
    t: float


@dataclass(frozen=True)
class Activity(Event):
    """A spell in one posture, or of walking. A long spell comes in several pieces."""

    kind = "activity"
    end: float
    label: ActivityLabel
    model: str = ""


@dataclass(frozen=True)
class Markers:
    """What was measured directly about a movement, with no model involved."""

    duration_s: float
    range_deg: float
    peak_speed_dps: float
    smoothness: float  # spectral arc length of trunk speed: negative, and nearer zero is smoother
    hesitation_s: float


@dataclass(frozen=True)
class Vitals:
    """What the physiological sensors showed over some time. None is "not measured"."""

    heart_rate_bpm: float | None = None
    rmssd_ms: float | None = None
    skin_conductance_us: float | None = None
    skin_responses_per_min: float | None = None
    emg_uv: float | None = None
    breaths_per_min: float | None = None


@dataclass(frozen=True)
class Physiology(Event):
    """A minute in which anything physiological was measured."""

    kind = "physiology"
    end: float
    vitals: Vitals


@dataclass(frozen=True)
class Movement(Event):
    kind = "movement"
    end: float
    label: MovementLabel
    protective: float  # 0 to 1, before any personal baseline
    guarded: bool | None  # against this wearer's usual; None until that is known
    markers: Markers
    attention: dict[str, float]  # each body part's share in the protective score
    model: str
    vitals: Vitals | None = None
    # Bends only: peak back muscle activity on the way down, over that at the bottom.
    flexion_relaxation: float | None = None
    activity_model: str = ""  # the one that found the movement; `model` scored it


@dataclass(frozen=True)
class Unsteady(Event):
    """A stumble, or the start of a fall."""

    kind = "unsteady"
    raised: float  # time of the last sample needed to know
    score: float
    model: str


@dataclass(frozen=True)
class Fall(Event):
    """A fall; `t` is the impact."""

    kind = "fall"
    raised: float
    score: float
    model: str


@dataclass(frozen=True)
class Exposure(Event):
    """Bending beyond a published threshold. It describes load and predicts nothing."""

    kind = "exposure"
    end: float
    reason: ExposureReason
    peak_flexion_deg: float


@dataclass(frozen=True)
class Cue(Event):
    """A soft sound for the wearer."""

    kind = "cue"
    reason: CueReason


@dataclass(frozen=True)
class Prompt(Event):
    """The wearer is asked how they feel."""

    kind = "prompt"
    reason: PromptReason
    prompt_id: str
    questions: tuple[Question, ...] = QUESTIONS


@dataclass(frozen=True)
class PromptStep(Event):
    """What became of a prompt, short of its answer."""

    kind = "prompt_step"
    prompt_id: str
    state: PromptState
    medium: Medium | None = None  # where it was shown


@dataclass(frozen=True)
class Advice(Event):
    """The clinic's own words on urgent care, brought up by a very high rating."""

    kind = "advice"
    text: str


@dataclass(frozen=True)
class Answer(Event):
    """Ratings from 0 to 10, None where skipped. `prompt_id` is None if nobody asked."""

    kind = "answer"
    prompt_id: str | None
    pain: int | None
    worry: int | None
    confidence: int | None
    note: str
    vitals: Vitals | None = None  # over the minute before


@dataclass(frozen=True)
class PainEstimate(Event):
    """What the wearer's own model makes of the hours up to `t`. It is never their word."""

    kind = "pain_estimate"
    estimated_pain: float  # from 0 to 10
    model: str


@dataclass(frozen=True)
class GuardingLabel(Event):
    """The wearer's word on a movement that was called more careful. The latest for it counts."""

    kind = "guarding_label"
    movement_id: str
    careful: bool


@dataclass(frozen=True)
class FallCheck(Event):
    """A step in asking "Are you OK?": opened, answered, ended by walking on, or unanswered."""

    kind = "fall_check"
    fall_id: str
    state: FallCheckState
    called_for_help: bool = False  # escalated by the wearer, and not by silence
    reopened: int = 0  # which of this fall's alerts it is, as in `OpenFall`


@dataclass(frozen=True)
class FallLabel(Event):
    """The wearer's word on whether a fall was real. The latest for a fall counts."""

    kind = "fall_label"
    fall_id: str
    false_alarm: bool


@dataclass(frozen=True)
class Reached(Event):
    """A carer acknowledged the alert for a fall. Nothing less counts as reaching someone."""

    kind = "reached"
    fall_id: str
    carer: str  # their name in the study
    reopened: int = 0  # which of its alerts


@dataclass(frozen=True)
class Muted(Event):
    """Sound was turned off until a time, or on again if that is None."""

    kind = "muted"
    until: float | None


@dataclass(frozen=True)
class BadDay(Event):
    """The wearer eased the plan for the rest of the day, or took that back."""

    kind = "bad_day"
    on: bool


@dataclass(frozen=True)
class DailyLoad(Event):
    """One of the wearer's days, once it is over. A day with no monitoring has none."""

    kind = "daily_load"
    end: float
    date: str  # of waking, as 2026-03-29
    monitored_s: float
    active_s: float  # walking, bending, getting up or down, or anything brisker
    usual_active_s: float | None  # over the same monitored hours; None until that is known
    busy: bool  # far above the usual
    bad_day: bool
    break_after_min: float


@dataclass(frozen=True)
class ExerciseStep(Event):
    """What the wearer is asked to do next. The first one begins the exercise."""

    kind = "exercise_step"
    exercise: ExerciseName
    instruction: Instruction


@dataclass(frozen=True)
class Repetition(Event):
    kind = "repetition"
    end: float
    exercise: ExerciseName
    number: int  # from 1
    range_deg: float  # on one leg, of the sway
    peak_speed_dps: float


@dataclass(frozen=True)
class Exercise(Event):
    """A whole exercise, however it ended. The anchors are tilts from standing."""

    kind = "exercise"
    end: float
    exercise: ExerciseName
    repetitions: int
    planned: int
    comfortable_deg: float | None
    maximum_deg: float | None


@dataclass(frozen=True)
class Gap(Event):
    """Time with no data from one sensor, or none about the wearer."""

    kind = "gap"
    end: float
    placement: str
    reason: Literal["no_signal", "not_worn"] = "no_signal"


@dataclass(frozen=True)
class Monitoring(Event):
    """Data from the lower back stopped, and why, or came back."""

    kind = "monitoring"
    active: bool
    reason: Absence | None = None


@dataclass(frozen=True)
class Remounted(Event):
    """A sensor was put back another way round, and its mounting is being learnt again."""

    kind = "remounted"
    placement: str


@dataclass(frozen=True)
class Calibration(Event):
    """What the wearer is asked to do next, or how it ended."""

    kind = "calibration"
    step: CalibrationStep


@dataclass(frozen=True)
class Sensor(Event):
    """How one Bluetooth sensor is doing. The counts of samples run from the agent's start."""

    kind = "sensor"
    placement: str
    make: str | None
    streaming: bool
    battery_percent: int | None
    received: int
    lost: int
    reconnections: int


@dataclass(frozen=True)
class Storage(Event):
    """Writing to disk stopped, or started again. Monitoring goes on either way."""

    kind = "storage"
    recording: bool
    reason: str


@dataclass(frozen=True)
class Started(Event):
    """The agent began. A report takes the wearer's days from the latest of these."""

    kind = "started"
    time_zone: str  # as Europe/London; empty if the system does not name it
    release: str


@dataclass(frozen=True)
class ModelChanged(Event):
    """The running agent took up another model for a task."""

    kind = "model_changed"
    task: str
    model: str
    before: str


@dataclass(frozen=True)
class PlanChanged(Event):
    """A plan from the study replaced the home's."""

    kind = "plan_changed"
    version: int


@dataclass(frozen=True)
class Doses(Event):
    """The exercises of the plan in force from now on, and nothing else of it."""

    kind = "doses"
    exercises: tuple[ExerciseName, ...]
    sessions_a_day: tuple[int, ...]  # for each of those
    repetitions: tuple[int, ...]


@dataclass(frozen=True)
class Summary(Event):
    """The last event of a recording."""

    kind = "summary"
    samples: int  # from the lower back
    seconds: float
    mounting: MountingSource


EVENT_TYPES: dict[str, type[Event]] = {cls.kind: cls for cls in Event.__subclasses__()}
_NESTED = {"markers": Markers, "vitals": Vitals}
_LISTS = {
    cls: [field.name for field in fields(cls) if get_origin(field.type) is tuple]
    for cls in EVENT_TYPES.values()
}


def fall_id(impact_s: float) -> str:
    return f"fall-{round(impact_s * 1000)}"


def impact_s(fall_id: str) -> float:
    return int(fall_id.removeprefix("fall-")) / 1000


def movement_id(start_s: float) -> str:
    return f"movement-{round(start_s * 1000)}"


def is_urgent(event: Event) -> bool:
    """Whether it is to be sent ahead of everything else: a fall, and all that is said of one."""
    return isinstance(event, Fall | FallCheck | FallLabel | Reached)


def event_to_json(event: Event) -> dict[str, Any]:
    """The event as plain JSON values, `kind` first."""
    plain: dict[str, Any] = {"kind": event.kind} | _fields_of(event)
    for name in _NESTED:
        if plain.get(name) is not None:
            plain[name] = _fields_of(plain[name])
    return plain


def event_from_json(plain: dict[str, Any]) -> Event:
    """The inverse of `event_to_json`. Other keys are ignored, and missing ones take defaults."""
    cls = EVENT_TYPES[plain["kind"]]
    values = _known_to(cls, plain)
    for name in _LISTS.get(cls, ()):
        if name in values:
            values[name] = tuple(values[name])
    for name, nested in _NESTED.items():
        if values.get(name) is not None:
            values[name] = nested(**_known_to(nested, values[name]))
    return cls(**values)


@cache
def _field_names(cls: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(cls))


def _known_to(cls: type, plain: dict[str, Any]) -> dict[str, Any]:
    return {name: plain[name] for name in _field_names(cls) if name in plain}


def _fields_of(message: Event | Markers | Vitals) -> dict[str, Any]:
    return dict(vars(message))
