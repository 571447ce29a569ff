"""The wearer's side of a running agent: what they hear, and the buttons that they press."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace

from edge_agent.hands_free import Button, Dialogue, Reply, watch_buttons
from edge_agent.messages.commands import Command
from edge_agent.messages.frames import Focus, Frame, Situation
from edge_agent.monitor import Output
from edge_agent.sound import Outputs
from edge_agent.sound.sound_check import TEST_NOTES

TEST_SOUND_S = 3.0
REPLAY_LASTS_S = 2.0
PRESSING_LASTS_S = 10.0


class Earpiece:
    def __init__(self, outputs: Outputs, obey: Callable[[Command], None]) -> None:
        self._outputs, self._obey = outputs, obey
        self._dialogue = Dialogue()
        self._situation = self._heard_as = Situation()
        self._testing_until_s = self._replaying_until_s = self._pressed_s = -math.inf

    @property
    def is_in_use(self) -> bool:
        """Whether there is a fall, an exercise, a sound other than music, or a recent press."""
        now = self._situation
        pressing = time.monotonic() < self._pressed_s + PRESSING_LASTS_S
        sounding = self._outputs.sounding and not now.music
        return bool(now.falls or now.exercise or pressing or sounding)

    @property
    def plays_music(self) -> bool:
        return self._situation.music

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        task = asyncio.create_task(watch_buttons(self._pressed))
        try:
            yield
        finally:
            task.cancel()
            self._act(self._dialogue.finish())

    def hear(self, output: Output) -> None:
        events, frames = output.events, output.frames
        self._outputs.hear(events, self._as_heard(frames))
        private = self._outputs.private and self._outputs.volume > 0
        self._act(self._dialogue.hear(events, frames, time.monotonic(), private=private))

    def play_test_sound(self) -> bool:
        """Even in quiet hours, since it was asked for. False if no output would take it."""
        self._testing_until_s = time.monotonic() + TEST_SOUND_S
        self._outputs.hear([TEST_NOTES], self._as_heard([]))
        return self._outputs.available

    def play_replay(self, focus: Focus | None) -> None:
        self._replaying_until_s = time.monotonic() + REPLAY_LASTS_S if focus else -math.inf
        self._outputs.hear([], self._as_heard([]) + ([focus] if focus else []))

    def _as_heard(self, frames: list[Frame]) -> list[Frame]:
        """The monitor's frames, with the app's replay or test laid over them while it lasts."""
        now_s, heard = time.monotonic(), list[Frame]()
        replaying, testing = now_s < self._replaying_until_s, now_s < self._testing_until_s
        for frame in frames:
            if isinstance(frame, Situation):
                self._situation = frame
            elif not (replaying and isinstance(frame, Focus)):
                heard.append(frame)
        real = self._situation
        situation = replace(real, music=True) if replaying else real
        situation = replace(situation, quiet=False) if testing else situation
        before, self._heard_as = self._heard_as, situation
        return heard if situation == before else [situation, *heard]

    def _pressed(self, button: Button) -> None:
        self._pressed_s = time.monotonic()
        self._act(self._dialogue.press(button, self._pressed_s))

    def _act(self, reply: Reply) -> None:
        if reply.frames:
            self._outputs.hear([], reply.frames)
        for command in reply.commands:
            self._obey(command)
