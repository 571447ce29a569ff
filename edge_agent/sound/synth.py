"""The mixer: waves placed in time, added up and limited."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from edge_agent.sound.blocks import Block, frames_in

CEILING = 10 ** (-3 / 20)
KNEE = 0.55
# Heard as "at once", and still long enough to make no click.
QUICK_FADE_S = 0.02


class Wave(Protocol):
    """A block, or what makes one as it is sliced. The slices follow one another."""

    def __len__(self) -> int: ...

    def __getitem__(self, frames: slice, /) -> Block: ...


@dataclass
class _Playing:
    wave: Wave
    level: np.float32
    start: int
    end: int
    fade_frames: int = 0  # before `end`, once it has been cut short


class Synth:
    """Waves are placed on a clock of rendered frames, so block size changes no sample."""

    def __init__(self) -> None:
        self.now = 0
        self._playing: list[_Playing] = []

    @property
    def sounding(self) -> bool:
        return bool(self._playing)

    def play(self, wave: Wave, level: float, start_frame: int) -> None:
        end = start_frame + len(wave)
        self._playing.append(_Playing(wave, np.float32(level), start_frame, end))

    def hush(self, fade_s: float = QUICK_FADE_S) -> None:
        """Fades out what has begun, and forgets what has not."""
        self._playing = [sound for sound in self._playing if sound.start < self.now]
        fade_frames = frames_in(fade_s)
        for sound in self._playing:
            if not sound.fade_frames and sound.end > self.now + fade_frames:
                sound.end, sound.fade_frames = self.now + fade_frames, fade_frames

    def add_to(self, block: Block) -> None:
        frame_count = len(block)
        for sound in self._playing:
            first, last = max(sound.start, self.now), min(sound.end, self.now + frame_count)
            if first < last:
                piece = sound.wave[first - sound.start : last - sound.start] * sound.level
                if sound.fade_frames:
                    frames_left = np.arange(sound.end - first, sound.end - last, -1)
                    piece *= frames_left / sound.fade_frames
                block[first - self.now : last - self.now] += piece
        self.skip(frame_count)

    def skip(self, frame_count: int) -> None:
        """Lets time pass unheard."""
        self.now += frame_count
        if self._playing:
            self._playing = [sound for sound in self._playing if sound.end > self.now]


def limited(block: Block) -> Block:
    """Bends what passes the knee smoothly towards the ceiling, in place, which adds no delay."""
    loud = np.abs(block) > KNEE
    if loud.any():
        room = CEILING - KNEE
        excess = np.abs(block[loud]) - KNEE
        block[loud] = np.sign(block[loud]) * (KNEE + room * excess / (room + excess))
    return block
