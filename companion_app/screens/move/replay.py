"""A past movement, forwards, backwards or slowed. Its music keeps its own time throughout."""

import math
from functools import partial
from typing import TYPE_CHECKING

from kivy.clock import Clock
from kivy.uix.widget import Widget

from companion_app.screens.base import not_just_now
from companion_app.screens.move import attention
from companion_app.screens.move.body import Stance
from companion_app.screens.move.figure import Figure
from companion_app.screens.move.stage import StagePage
from companion_app.theme import TARGET_DP, theme
from companion_app.widgets import Button, Choice, Column, Hero, Notice, Row, Slot, Text
from companion_app.widgets.buttons import Kind
from companion_app.widgets.scrubber import Scrubber
from edge_agent.desk.requests import GetReplay, HearReplay, PastMovement, Replay
from edge_agent.messages.frames import Pose
from edge_agent.report import wording

if TYPE_CHECKING:
    from companion_app.shell import Shell

SPEEDS = {1.0: "Normal", 0.25: "Slow"}
MUSIC_STEP_S = 0.1
STRIDE_S = 1.2
PICTURED = "The lean is yours, as measured. The arms and legs are only a drawing."


class ReplayPage(StagePage):
    def __init__(self, shell: "Shell", title: str, movement: PastMovement) -> None:
        super().__init__(shell)
        self._title, self._movement = title, movement
        self._replay: Replay | None = None
        self._problem = self._music_problem = ""
        self.t, self._direction, self._speed = 0.0, 0, 1.0
        self._wants_music, self._sounding, self._asking = True, False, False
        self._playing = Clock.create_trigger(self._advance, 0, interval=True)
        self._music = Clock.create_trigger(self._send_music, MUSIC_STEP_S, interval=True)
        shell.ask(GetReplay(movement), self._take, self._fail)

    def build(self) -> None:
        if not (replay := self._replay):
            waiting = [Hero("history", "Getting it ready…")]
            body = not_just_now(self._problem, self._try_again) if self._problem else waiting
            self.lay_out(self._title, *body, can_go_back=True)
            return
        chair = self._movement.label in ("sit_to_stand", "stand_to_sit")
        stance = _stance(self._movement, replay.at(self.t)[0])
        self.figure = Figure(stance, chair=chair, span=(-0.5, 0.6, 1.06))
        self.scrubber = Scrubber("Place in the movement", self._scrub)
        self._buttons, self._notices = Slot(), Slot()
        speeds = Choice(SPEEDS, self._speed, partial(setattr, self, "_speed"))
        parts = {part for focus in replay.focuses for part in attention.attended(focus.shares)}
        self.lay_out_stage(
            self._title,
            self.figure,
            Column(self._notices, speeds, gap_dp=0),
            Choice({True: "Music", False: "Silent"}, self._wants_music, self._choose_music),
            *attention.key(tuple(part for part in attention.PARTS if part in parts)),
            Text(f"{describe(self._movement)}. {PICTURED}", "caption", "muted"),
            actions=[self.scrubber, self._buttons],
            figure_share=1.1,
        )
        self._show_moment()

    def refresh(self) -> None:
        if self._replay:
            self._buttons.show(self._transport, self._direction)
            silence = self.silence() if self._wants_music else ""
            self._notices.show(self._explain, silence, self._music_problem)

    def leave(self) -> None:
        self._play(0)
        self._sound(False)

    def _take(self, replay: Replay) -> None:
        self._replay, self.t = replay, replay.start_s
        self.rebuild()

    def _fail(self, problem: str) -> None:
        self._problem = problem
        self.rebuild()

    def _try_again(self) -> None:
        self._problem = ""
        self.rebuild()
        self.shell.ask(GetReplay(self._movement), self._take, self._fail)

    def _transport(self, direction: int) -> list[Widget]:
        def button(way: int, words: str, icon: str) -> Widget:
            if way == direction:
                way, words, icon = 0, "Pause", "pause"
            shown = None if theme.large_text else icon
            kind: Kind = "tonal" if way < 0 else "primary"
            return Button(words, partial(self._play, way), kind, shown, TARGET_DP + 8)

        return [Row(button(-1, "Backwards", "previous"), button(1, "Play", "play"), gap_dp=8)]

    def _explain(self, silence: str, problem: str) -> list[Widget]:
        failed = Notice(problem, "mute", "warm", "No music just now") if problem else None
        notices = [failed] if failed else self.explain_silence(silence)
        return [Column(*notices, padding_dp=(0, 0, 0, 12))] if notices else []

    def _play(self, direction: int) -> None:
        """On a pause the music goes on, so that one moment can be listened to."""
        self._direction = direction
        self._playing.cancel()
        if direction and (replay := self._replay):
            first_s, last_s = (replay.start_s, replay.end_s)[::direction]
            self.t = first_s if self.t == last_s else self.t
            self._playing()
            self._sound(self._wants_music)
        self.refresh()

    def _advance(self, elapsed_s: float) -> None:
        if replay := self._replay:
            wanted_s = self.t + elapsed_s * self._direction * self._speed
            self.t = min(max(wanted_s, replay.start_s), replay.end_s)
            self._show_moment()
            if self.t != wanted_s:
                self.leave()

    def _scrub(self, share: float) -> None:
        if replay := self._replay:
            self._play(0)
            self.t = replay.start_s + share * (replay.end_s - replay.start_s)
            self._show_moment()
            self._sound(self._wants_music)

    def _show_moment(self) -> None:
        if replay := self._replay:
            pose, focus = replay.at(self.t)
            self.figure.follow(_stance(self._movement, pose), focus.shares)
            self.scrubber.show((self.t - replay.start_s) / (replay.end_s - replay.start_s or 1))

    def _choose_music(self, on: bool) -> None:
        self._wants_music, self._music_problem = on, ""
        self._sound(on)

    def _sound(self, on: bool) -> None:
        if on:
            self._music()
        elif self._sounding:
            self._music.cancel()
            self.shell.ask(HearReplay(None), on_problem=lambda _: None)  # it ends by itself too
        self._sounding = on

    def _send_music(self, _: float) -> None:
        """One at a time, so that a slow link builds up no queue."""
        if self._replay and not self._asking:
            self._asking = True
            request = HearReplay(self._replay.at(self.t)[1])
            self.shell.ask(request, lambda _: self._heard(""), self._heard)

    def _heard(self, problem: str) -> None:
        self._asking, self._music_problem = False, problem


def describe(movement: PastMovement) -> str:
    length = wording.duration(max(movement.end - movement.t, 1))
    size = length if movement.label == "walk" else f"{movement.range_deg:.0f}° in {length}"
    return f"{size}, more careful than your usual" if movement.guarded else size


def _stance(movement: PastMovement, pose: Pose) -> Stance:
    done = min(max((pose.t - movement.t) / (movement.end - movement.t or 1), 0), 1)
    eased = (1 - math.cos(math.pi * done)) / 2
    match movement.label:
        case "sit_to_stand":
            return Stance(pose.flexion_deg, seated=1 - eased**2)
        case "stand_to_sit":
            return Stance(pose.flexion_deg, seated=1 - (1 - eased) ** 2)
        case "walk" if 0 < done < 1:
            return Stance(
                pose.flexion_deg, stride=math.sin(math.tau * (pose.t - movement.t) / STRIDE_S)
            )
    return Stance(pose.flexion_deg)
