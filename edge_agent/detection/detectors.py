"""All the detectors, made anew for each stretch of signal."""

from typing import NamedTuple

from edge_agent.detection import activity, balance, protective
from edge_agent.detection.activity import ActivityDetector
from edge_agent.detection.balance import BalanceDetector
from edge_agent.detection.exposure import ExposureMeter
from edge_agent.detection.focus import FocusTracker
from edge_agent.detection.found import Found
from edge_agent.detection.movements import MovementBuilder
from edge_agent.detection.vetting import vetted
from edge_agent.detection.windows import Windows
from edge_agent.messages.events import ActivityLabel, Event
from edge_agent.messages.frames import Pose
from edge_agent.physiology.body import Body
from edge_agent.sensing.resampling import RATE_HZ
from edge_agent.sensing.stretch import Stretch
from models_onnx.loader import Model, ModelError, Models


class _Running(NamedTuple):
    stretch: Stretch
    balance: BalanceDetector
    activity: ActivityDetector
    movements: MovementBuilder


class Detectors:
    def __init__(self, models: Models, body: Body) -> None:
        self._body = body
        self._current: _Running | None = None
        self._take(models)

    @property
    def is_calm(self) -> bool:
        """Whether no jolt is being judged and no movement is under way."""
        now = self._current
        return not now or (now.balance.is_calm and now.activity.is_calm)

    def swap(self, models: Models) -> list[Found]:
        """Carry on with these models, and return what the last ones had still to report."""
        before = self.models
        self._take(models)
        if not (now := self._current):
            return []
        now.balance.use(models.injury_risk, self._balance_windows)
        found: list[Found] = []
        if models.activity is not before.activity:
            found += now.activity.use(models.activity, self._activity_windows)
        if (models.activity, models.protective) != (before.activity, before.protective):
            known_s = (now.stretch.end("sensor") - 1) / RATE_HZ
            found += [(known_s, m) for m in now.movements.use(models, self._protective_windows)]
        return found

    def advance(self, stretch: Stretch) -> list[Found]:
        """What the stretch's new samples show."""
        now = self._current = self._current or self._start(stretch)
        found = [*now.balance.advance(), *now.activity.advance()]
        if stretch.closed:
            self._current = None
        return found

    def unreported(self) -> list[Event]:
        return self._current.activity.unreported() if self._current else []

    def pose(self, stretch: Stretch) -> list[Pose]:
        """The trunk at its newest sample, if it has one yet."""
        if stretch.end("sensor") == stretch.first:
            return []
        now_s = (stretch.end("sensor") - 1) / RATE_HZ
        return [Pose(now_s, *stretch.newest_angles_deg(), self._doing())]

    def focus(self, stretch: Stretch) -> list[Found]:
        """Where the protective model is looking. Call it after `advance`."""
        return self._focus.follow(stretch, walking=self._doing() == "walking")

    def _doing(self) -> ActivityLabel:
        return self._current.activity.current if self._current else "other"

    def _take(self, models: Models) -> None:
        """A model that is refused leaves everything as it was."""
        self._balance_windows, self._activity_windows, self._protective_windows = [
            windows_for(model, self._body)
            for model in (models.injury_risk, models.activity, models.protective)
        ]
        self._focus = FocusTracker(models.protective, self._protective_windows)
        self.models = models

    def _start(self, stretch: Stretch) -> _Running:
        models = self.models
        movements = MovementBuilder(models, self._protective_windows, stretch, self._body)
        exposure = ExposureMeter(activity.STEP_S)
        return _Running(
            stretch,
            BalanceDetector(models.injury_risk, self._balance_windows, stretch),
            ActivityDetector(models.activity, self._activity_windows, stretch, movements, exposure),
            movements,
        )


def windows_for(model: Model, body: Body | None = None) -> Windows:
    """Raises ModelError unless the model can do its task here."""
    match model.card.task:
        case "injury_risk":
            return vetted(model, balance.LABELS, body, thresholds=True)
        case "activity":
            return vetted(model, activity.LABELS, body, hop_s=activity.STEP_S)
        case "protective":
            return vetted(model, [protective.LABEL], body)
    raise ModelError(f"A {model.card.task} model does not run on the signal.")
