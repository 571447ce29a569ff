"""What an app may ask of the agent, and each reply. None is "not known", and never zero.

Times are UTC seconds, dates are the wearer's own as 2026-03-29, and times of day are as 22:00.
"""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from edge_agent.messages.commands import ExerciseSound
from edge_agent.messages.events import ExerciseName, MovementLabel
from edge_agent.messages.frames import Focus, Pose

MOST_DAYS = 366
FALLS_RECALLED_S = 7 * 86_400
MOST_PROMPTS_A_DAY = 12
PHONE = "phone"  # the address, and the make, of the device's own sensor

Reply = TypeVar("Reply")


@dataclass(frozen=True)
class Request(Generic[Reply]):
    """One that `changes` anything is carried out once, and only while it is fresh."""

    changes: ClassVar[bool] = False


@dataclass(frozen=True)
class PlannedExercise:
    """Already eased, on a bad day."""

    name: ExerciseName
    repetitions: int  # in one session
    sessions: int
    sessions_done: int
    repetitions_done: int
    sound: ExerciseSound


@dataclass(frozen=True)
class ClosedFall:
    fall_id: str
    t: float  # when its check first opened
    closed_t: float


@dataclass(frozen=True)
class CuedMovement:
    """One that Lissom called more careful than usual."""

    movement_id: str
    t: float
    label: MovementLabel


@dataclass(frozen=True)
class Today:
    date: str
    monitored_s: float
    active_s: float
    usual_active_s: float | None  # over the same monitored hours
    busy: bool  # far above the usual
    goal: str
    exercises: tuple[PlannedExercise, ...]
    urgent_care: str
    answers: int = 0  # check-ins so far
    unlabelled_falls: tuple[ClosedFall, ...] = ()  # of the last week, the latest first
    unlabelled_cue: CuedMovement | None = None  # the last, if that was within a day


@dataclass(frozen=True)
class GetToday(Request[Today]):
    pass


@dataclass(frozen=True)
class TrendDay:
    date: str
    monitored_s: float | None = None
    active_s: float | None = None
    pain: float | None = None  # each rating is the day's mean, from 0 to 10
    worry: float | None = None
    confidence: float | None = None
    speed_dps: float | None = None  # this and the range are the median of the day's bends
    range_deg: float | None = None
    guarded_share: float | None = None  # 0 to 1, of the movements that were judged
    repetitions: int | None = None
    falls: int | None = None  # without those called false alarms
    bad_day: bool = False


@dataclass(frozen=True)
class Trends:
    days: tuple[TrendDay, ...]  # every day asked for, ending with today


@dataclass(frozen=True)
class GetTrends(Request[Trends]):
    days: int = 7

    def __post_init__(self) -> None:
        if not 1 <= self.days <= MOST_DAYS:
            raise ValueError(f"Ask for 1 to {MOST_DAYS} days.")


@dataclass(frozen=True)
class PastMovement:
    t: float
    end: float
    label: MovementLabel
    range_deg: float
    peak_speed_dps: float
    guarded: bool | None


@dataclass(frozen=True)
class Movements:
    movements: tuple[PastMovement, ...]  # the latest first


@dataclass(frozen=True)
class GetMovements(Request[Movements]):
    """Recent movements whose signal is still kept."""


@dataclass(frozen=True)
class Replay:
    """A pose and a focus for each step from `start_s` to `end_s`."""

    start_s: float
    step_s: float
    poses: tuple[Pose, ...]
    focuses: tuple[Focus, ...]

    @property
    def end_s(self) -> float:
        return self.start_s + self.step_s * (len(self.poses) - 1)

    def at(self, t: float) -> tuple[Pose, Focus]:
        step = min(max(round((t - self.start_s) / self.step_s), 0), len(self.poses) - 1)
        return self.poses[step], self.focuses[step]


@dataclass(frozen=True)
class GetReplay(Request[Replay]):
    movement: PastMovement


@dataclass(frozen=True)
class HearReplay(Request[None]):
    """Attention music for this moment of a replay, wherever the agent's sound plays.

    Ask about ten times a second. The music ends on None, or two seconds after the last.
    """

    changes = True
    focus: Focus | None


@dataclass(frozen=True)
class PlayTestSound(Request[None]):
    changes = True


@dataclass(frozen=True)
class SensorChoice:
    """A sensor that was found or saved. To save one, `replace` its placement."""

    address: str
    make: str | None = None
    placement: str = "lower_back"
    title: str = ""  # its make, in words
    name: str = ""  # what it calls itself: a device's own text
    gives_motion: bool = True
    rssi_dbm: int | None = None


@dataclass(frozen=True)
class FoundSensors:
    sensors: tuple[SensorChoice, ...]  # the saved ones too, with their placements
    placements: tuple[str, ...]  # where one can be worn, the lower back first
    problem: str = ""  # why Bluetooth could not be searched


@dataclass(frozen=True)
class FindSensors(Request[FoundSensors]):
    """Takes about five seconds."""


@dataclass(frozen=True)
class HomeSettings:
    """Batteries are in the status, by address."""

    sensors: tuple[SensorChoice, ...]
    volume: float  # 0 to 1
    quiet_hours: tuple[str, str] | None
    prompts_a_day: int  # at most
    paired_with: str | None  # the host of the study's broker
    send_signal: bool
    keep_signal_days: float
    stored: tuple[str, ...]  # sentences on what is stored
    seen_by: tuple[str, ...]  # sentences on who sees it now
    if_paired: tuple[str, ...]  # sentences on what pairing would share and remove


@dataclass(frozen=True)
class GetSettings(Request[HomeSettings]):
    pass


@dataclass(frozen=True)
class SetSensors(Request[HomeSettings]):
    """These, in place of all the saved ones."""

    changes = True
    sensors: tuple[SensorChoice, ...]


@dataclass(frozen=True)
class ChangeSettings(Request[HomeSettings]):
    """What is None stays as it is. `quiet_hours=()` turns them off."""

    changes = True
    volume: float | None = None
    quiet_hours: tuple[str, ...] | None = None
    prompts_a_day: int | None = None
    send_signal: bool | None = None


@dataclass(frozen=True)
class Pair(Request[HomeSettings]):
    """Joins the home to a study. It cannot be done from afar."""

    changes = True
    text: str  # of the home's pairing file


@dataclass(frozen=True)
class Unpair(Request[HomeSettings]):
    """It cannot be done from afar."""

    changes = True


@dataclass(frozen=True)
class Exported:
    path: str  # of the zip, on the app's device
    size_bytes: int


@dataclass(frozen=True)
class Export(Request[Exported]):
    """A zip of the CSV tables, saved in this folder of the app's device, or else in the link's."""

    folder: str | None = None


@dataclass(frozen=True)
class Erased:
    wiped: bool  # False while old copies remain in the database's files
    confirmed: bool | None  # by the study; None if the home has never had another side
    words: str  # both of those, for the wearer


@dataclass(frozen=True)
class Erase(Request[Erased]):
    """Everything, or else the last so many days, of which today is one."""

    changes = True
    everything: bool = False
    days: int | None = None

    def __post_init__(self) -> None:
        if self.everything == (self.days is not None):
            raise ValueError("Erase either everything or some days.")
        if self.days is not None and not 1 <= self.days <= MOST_DAYS:
            raise ValueError(f"Erase 1 to {MOST_DAYS} days.")
