"""An exercise as it goes: the anchors, the repetitions, and how it ended."""

import math
import time
from typing import TYPE_CHECKING

from kivy.uix.widget import Widget

from companion_app.screens.move import attention
from companion_app.screens.move.catalogue import EXERCISES
from companion_app.screens.move.figure import SPAN_WITH_ARC, Figure
from companion_app.screens.move.progress import Progress
from companion_app.screens.move.stage import StagePage
from companion_app.screens.move.summary import ANCHORS, anchor_key, summary
from companion_app.theme import theme
from companion_app.widgets import Bar, Button, Column, Notice, Row, Slot, Text
from edge_agent.messages.commands import SetAnchor, StartExercise, StopExercise, new_id
from edge_agent.messages.events import Event, Exercise, ExerciseName, Fall, Instruction
from edge_agent.sound.script import LINES

if TYPE_CHECKING:
    from companion_app.shell import Shell

# The status and the events travel apart, so either may be this late.
STATUS_LAG_S = 4.0
DOUBLE_TAP_S = 0.5
STEPS: dict[Instruction | None, int] = {"stand": 1, "comfortable": 2, "maximum": 3}
CONFIRMATIONS: dict[Instruction | None, str] = {
    "stand": "I'm standing",
    "sit": "I'm sitting",
    "comfortable": "This is comfortable",
    "maximum": "This is far enough",
}
HINTS: dict[Instruction | None, str] = {
    "stand": "Hold still for a moment, or tap below.",
    "sit": "Hold still for a moment, or tap below.",
    "comfortable": "Lean forward a little, then hold still or tap below.",
    "maximum": "Staying where you are is fine too.",
}
TROUBLES = {
    "stale": ("Waiting for Lissom", "The figure cannot follow you just now. Rest, if you like."),
    "sensor": ("Waiting for your sensor", "Check that it is on. Your count is kept."),
}
NOT_STARTED = "That did not start. Please try again."
NOT_STOPPED = "Lissom has not heard you stop. It stops by itself once you have rested a minute."


class PracticePage(StagePage):
    """Unless it is told to `start` the exercise, it joins one that is under way."""

    def __init__(self, shell: "Shell", exercise: ExerciseName) -> None:
        super().__init__(shell)
        self._exercise = exercise
        self.progress = Progress(exercise, begun=True)
        self._running_s = time.monotonic()  # when it could last have been running
        self._begun_by_s = math.inf
        self._starting = self._over = self._stop_failed = False

    def start(self, command: StartExercise) -> None:
        self.progress, self._starting = Progress(self._exercise, begun=False), True
        self._begun_by_s = math.inf
        self.shell.send(command, self._started)
        self.shell.ignore_taps(DOUBLE_TAP_S)

    def build(self) -> None:
        self._words, self._title = Slot(), EXERCISES[self._exercise].title
        if self._over:
            done = Button("Done", self.shell.back)
            self.lay_out(self._title, self._words, actions=[done], can_go_back=True, centred=True)
            return
        self._count, self._key, self._action = Slot(), Slot(), Slot()
        chair = self._exercise == "sit_to_stand"
        span = SPAN_WITH_ARC if EXERCISES[self._exercise].anchored else (-0.55, 0.5, 1.06)
        self.figure = Figure(self.progress.stance, chair=chair, span=span)
        self.lay_out_stage(
            self._title,
            self.figure,
            Column(self._count, self._words, gap_dp=0),
            self._key,
            actions=[self._action, Button("Stop", self._stop, "quiet", "stop")],
            figure_share=0.95,
        )

    def enter(self) -> None:
        self.link.want_frames(not self._over)

    def leave(self) -> None:
        self.link.want_frames(False)

    def back(self) -> bool:
        """An exercise never runs on behind a page that has been left."""
        if self._over:
            return False
        self._stop()
        return True

    def hear(self, news: object) -> None:
        self.progress.hear(news)
        if isinstance(news, Fall):  # which is no moment to come back to "Well done"
            self.shell.close(self)
        elif not self.parent:
            return
        elif isinstance(news, Event):
            self.refresh()
        elif not self._over:
            self.figure.follow(self.progress.stance, self.progress.attention)

    def refresh(self) -> None:
        progress = self.progress
        if not progress.begun and time.monotonic() > self._begun_by_s:
            progress.begun, progress.count = True, None  # its first step was missed
        if not self._over and (progress.ending or self._ended_unheard()):
            self._end()
        elif self._over:
            unheard = self._stop_failed and not progress.ending
            self._words.show(self._sum_up, progress.ending, progress.count, unheard)
        else:
            self._show_progress()

    def _show_progress(self) -> None:
        progress, trouble = self.progress, self._trouble()
        instruction, reach, holding_s = progress.instruction, progress.reach, progress.holding_s
        counting = progress.counting
        planned = reach.planned if reach and counting else 0
        left_s = None if holding_s is None else math.ceil(holding_s)
        progress.forward_is_known = (self.link.status or {}).get("mounting") in ("given", "learnt")
        self.figure.fade(bool(trouble))
        self.figure.mark(progress.anchors)
        self._count.show(_count, progress.count, planned, self.shell.wide and not theme.large_text)
        self._words.show(self._instruct, instruction, left_s, trouble)
        self._action.show(self._offer, "" if trouble else self._confirmation())
        self._key.show(
            self._explain,
            progress.anchors if counting else {},
            counting and not trouble and not progress.anchors_are_new and progress.count == 0,
            () if trouble else attention.attended(progress.attention),
            self.silence(),
        )

    def _trouble(self) -> str:
        if not (status := self.shell.fresh_status):
            return "stale"
        return "" if status["monitoring"] else "sensor"

    def _ended_unheard(self) -> bool:
        now_s, under_way = time.monotonic(), self.shell.situation.get("exercise")
        if self._starting or self.link.is_stale or under_way == self._exercise:
            self._running_s = now_s
        return now_s - self._running_s > STATUS_LAG_S

    def _confirmation(self) -> str:
        instruction = self.progress.instruction
        waiting = self._exercise == "one_leg" and self.progress.holding_s is None
        return CONFIRMATIONS.get(instruction, "Start the timer" if instruction and waiting else "")

    def _instruct(
        self, instruction: Instruction | None, left_s: int | None, trouble: str
    ) -> list[Widget | None]:
        if trouble:
            title, text = TROUBLES[trouble]
            return [Notice(text, "sensor" if trouble == "sensor" else "unlinked", "warm", title)]
        if not self.progress.begun:
            return [Text("Getting ready…", "heading")]
        if left_s is not None:
            return [Text(f"Stay there, and breathe: {left_s} s", "heading")]
        if instruction not in CONFIRMATIONS:
            return [
                Text(LINES[instruction if instruction == "other_leg" else f"go_{self._exercise}"])
            ]
        step = STEPS.get(instruction) if EXERCISES[self._exercise].anchored else None
        return [
            Column(
                Text(f"Step {step}: {ANCHORS[step]}", "label", "accent") if step else None,
                Text(LINES[str(instruction)], "heading"),
                Text(HINTS[instruction], colour="muted"),
                gap_dp=4,
            )
        ]

    def _offer(self, confirmation: str) -> list[Widget]:
        return [Button(confirmation, self._confirm, icon="check")] if confirmation else []

    def _explain(
        self, anchors: dict[int, float], from_earlier: bool, parts: tuple[str, ...], silence: str
    ) -> list[Widget | None]:
        afresh = anchors and from_earlier
        return [
            Button("Choose how far again", self._start_afresh, "tonal") if afresh else None,
            anchor_key(anchors) if anchors else None,
            *attention.key(parts),
            *self.explain_silence(silence),
        ]

    def _sum_up(
        self, ending: Exercise | None, count: int | None, unheard: bool
    ) -> list[Widget | None]:
        return [
            *summary(ending, count, self.shell.wide),
            Notice(NOT_STOPPED, tone="warm") if unheard else None,
        ]

    def _confirm(self) -> None:
        self.shell.send(SetAnchor(new_id()))
        self.shell.ignore_taps(DOUBLE_TAP_S)  # a second tap would set the next anchor too

    def _start_afresh(self) -> None:
        sound = self.progress.reach.sound if self.progress.reach else None
        self.start(StartExercise(new_id(), self._exercise, sound=sound, new_anchors=True))
        self.rebuild()

    def _started(self, saved: bool) -> None:
        self._starting, self._begun_by_s = False, time.monotonic() + STATUS_LAG_S
        if not (saved or self.progress.begun or self._over):
            self.shell.close(self)
            self.shell.toast(NOT_STARTED)

    def _stop(self) -> None:
        self._stop_failed = self.link.is_stale
        self.shell.send(StopExercise(new_id()), self._stopped)
        self._end()

    def _stopped(self, saved: bool) -> None:
        self._stop_failed = not saved

    def _end(self) -> None:
        self._over = True
        self.link.want_frames(False)
        self.shell.ignore_taps(DOUBLE_TAP_S)
        self.rebuild()


def _count(count: int | None, planned: int, roomy: bool) -> list[Widget]:
    if count is None or not planned:
        return []
    words = Text(f"{count} of {planned}", "display" if roomy else "title", hug=True)
    return [Row(words, Bar(count / planned), gap_dp=16, padding_dp=(0, 0, 0, 6))]
