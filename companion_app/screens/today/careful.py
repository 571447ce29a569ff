"""The wearer's word on the last time that Lissom said "more careful than your usual"."""

from functools import partial
from typing import TYPE_CHECKING

from companion_app import words
from companion_app.screens.base import Page
from companion_app.widgets import Button, Hero, Text
from edge_agent.desk.requests import CuedMovement
from edge_agent.messages.commands import LabelGuarding, new_id
from edge_agent.report import wording

if TYPE_CHECKING:
    from companion_app.shell import Shell

WHY = "Lissom only guesses, and you know best. Either answer is fine."


def when(cued: CuedMovement) -> str:
    return f"{wording.MOVEMENTS[cued.label]}. {words.moment(cued.t)}."


class CarefulPage(Page):
    def __init__(self, shell: "Shell", cued: CuedMovement) -> None:
        super().__init__(shell)
        self._cued = cued

    def draw(self) -> None:
        self.lay_out(
            "Was Lissom right?",
            Hero("heart", "Were you more careful than usual?", when(self._cued)),
            Text(WHY, colour="muted", align="center"),
            # Both alike, so that neither looks like the answer that is wanted.
            actions=[
                Button("Yes, more careful", partial(self._say, careful=True), "tonal"),
                Button("No, as usual", partial(self._say, careful=False), "tonal"),
            ],
            can_go_back=True,
            centred=True,
        )

    def _say(self, *, careful: bool) -> None:
        def ended(saved: bool) -> None:
            noted = f"Thank you. Noted as {'more careful' if careful else 'your usual'}."
            self.shell.toast(noted if saved else words.NOT_CONFIRMED)

        self.shell.send(LabelGuarding(new_id(), self._cued.movement_id, careful), ended)
        self.close()
