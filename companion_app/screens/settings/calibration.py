"""Teaching Lissom how the sensor is worn: stand, lean, and come up."""

from typing import TYPE_CHECKING

from companion_app.screens.settings.page import Parts, SettingsPage, Step
from companion_app.theme import theme
from companion_app.widgets import Button, Card, Hero, Notice, Text
from companion_app.widgets.person import Leaning
from edge_agent.desk.requests import HomeSettings
from edge_agent.messages.commands import Calibrate, new_id
from edge_agent.messages.events import Calibration, CalibrationStep
from edge_agent.report.wording import CALIBRATION

if TYPE_CHECKING:
    from companion_app.shell import Shell

LEAN_DEG = 28
INTRODUCTION = (
    "Put your sensor on. You will stand still, then lean forward a little. "
    "Or leave it, and Lissom will learn from your next walk."
)


class CalibrationPage(SettingsPage):
    title = "Calibrate"

    def __init__(self, shell: "Shell", step: Step | None = None) -> None:
        super().__init__(shell, step)
        self._stage: CalibrationStep | None = None

    @property
    def _running(self) -> bool:
        return self._stage in ("stand", "bend")

    @property
    def _monitoring(self) -> bool:
        return bool((status := self.shell.fresh_status) and status["monitoring"])

    def hear(self, news: object) -> None:
        if isinstance(news, Calibration) and self._running:
            self._stage = news.step

    def leave(self) -> None:
        self._stop()

    def refresh(self) -> None:
        if self._running and not self._monitoring:
            self._stop()
        super().refresh()

    def more_facts(self) -> object:
        return self._stage, self._monitoring

    def parts(self, settings: HomeSettings) -> tuple[Parts, Parts]:
        picture = Card(
            Leaning(LEAN_DEG if self._stage == "bend" else 0, 180 if theme.large_text else 240)
        )
        if self._stage == "done":
            return [picture], [Hero("check", "All done", CALIBRATION["done"])]
        if self._stage and self._running:
            return [picture], [Text(CALIBRATION[self._stage], "heading")]
        waiting = Notice(
            "Switch it on, and put it on.", "sensor", "warm", "Waiting for your sensor"
        )
        return [picture], [
            None if self._monitoring else waiting,
            Notice(CALIBRATION["failed"], "repeat", "warm") if self._stage else Text(INTRODUCTION),
        ]

    def actions(self, settings: HomeSettings) -> Parts:
        if self._running:
            return [Button("Stop", self._stop, "quiet")]
        if self._stage == "done":
            return [self.onward()]
        return [Button("Start", self._start) if self._monitoring else None, self.onward(done=False)]

    def _start(self) -> None:
        self._stage = "stand"
        self.shell.send(Calibrate(new_id()), self._started)
        self.start_afresh()

    def _started(self, saved: bool) -> None:
        if not saved and self._running:
            self._stage = "failed"

    def _stop(self) -> None:
        """Or the wearer's next bend, in whatever posture, would complete it."""
        if self._running:
            self._stage = None
            self.shell.send(Calibrate(new_id(), cancel=True), lambda _: None)
