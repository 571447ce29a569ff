"""The movements that can be replayed."""

from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from kivy.uix.widget import Widget

from companion_app.screens.base import Screen, not_just_now
from companion_app.screens.move.replay import ReplayPage, describe
from companion_app.widgets import Button, Hero, ListRow, Slot, Text, listed
from companion_app.words import day_of
from edge_agent.desk.requests import GetMovements, Movements, PastMovement
from edge_agent.report import wording

if TYPE_CHECKING:
    from companion_app.shell import Shell

AT_A_TIME = 10
ICONS = {
    "bend": "stretch",
    "sit_to_stand": "standing",
    "stand_to_sit": "sitting",
    "walk": "walking",
}


class HistoryPage(Screen):
    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._movements: tuple[PastMovement, ...] | None = None
        self._problem, self._listed = "", AT_A_TIME
        self._ask()

    def build(self) -> None:
        self._body = Slot()
        self.lay_out("Past movements", self._body, can_go_back=True)

    def refresh(self) -> None:
        self._body.show(self._list, self._movements, self._listed, self._problem)

    def _ask(self) -> None:
        self._problem = ""
        self.shell.ask(GetMovements(), self._take, partial(setattr, self, "_problem"))

    def _take(self, reply: Movements) -> None:
        self._movements = reply.movements
        self.refresh()

    def _list(
        self, movements: tuple[PastMovement, ...] | None, count: int, problem: str
    ) -> list[Widget]:
        if problem:
            return not_just_now(problem, self._ask)
        if movements is None:
            return [Hero("history", "Looking…")]
        if not movements:
            words = "Bends, walks and getting up appear here, for as long as their signal is kept."
            return [Hero("history", "Nothing to replay yet", words)]
        parts: list[Widget] = []
        for day, each in groupby(movements[:count], lambda movement: day_of(movement.t)):
            parts += [Text(day, "strong", "muted"), listed(*map(self._row, each))]
        if len(movements) > count:
            parts.append(Button("Show earlier ones", self._list_more, "tonal"))
        return parts

    def _row(self, movement: PastMovement) -> Widget:
        title = f"{wording.MOVEMENTS[movement.label]} at {wording.time_of_day(movement.t)}"
        return ListRow(
            ICONS[movement.label],
            title,
            describe(movement),
            lambda: self.shell.push(ReplayPage(self.shell, title, movement)),
        )

    def _list_more(self) -> None:
        self._listed += AT_A_TIME
        self.refresh()
