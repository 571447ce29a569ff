"""Gains that never jump, since a jump is a click."""

from collections.abc import Callable

import numpy as np

from edge_agent.sound.blocks import Block, frames_in


class Fader:
    """Moves in straight lines on a clock of rendered frames, so block size changes no sample."""

    def __init__(self, gain: float = 0.0) -> None:
        self._now = 0
        self._frames, self._gains = [0], [gain]

    @property
    def target(self) -> float:
        return self._gains[-1]

    @property
    def frames_to_go(self) -> int:
        return max(0, self._frames[-1] - self._now)

    @property
    def shut(self) -> bool:
        return not (self.target or self.frames_to_go)

    def glide(self, *legs: tuple[float, float]) -> None:
        """From wherever it is now, to each gain in turn over so many seconds: (gain, seconds)."""
        here = float(np.interp(self._now, self._frames, self._gains))
        self._frames, self._gains = [self._now], [here]
        for gain, seconds in legs:
            self._frames.append(self._frames[-1] + frames_in(seconds))
            self._gains.append(gain)

    def aim(self, gain: float, seconds: float) -> None:
        """Like `glide`, unless it is on its way there already."""
        if gain != self.target:
            self.glide((gain, seconds))

    def render(self, frame_count: int) -> Block | np.float32:
        """The next block's gains, or just the one if it is at rest."""
        first, moving = self._now, self.frames_to_go
        self._now += frame_count
        if not moving:
            return np.float32(self.target)
        return np.interp(np.arange(first, self._now), self._frames, self._gains).astype(np.float32)


class Layer(Fader):
    """An endless sound behind a fader. It pauses, and costs nothing, while that is shut."""

    def __init__(self, source: Callable[[int], Block]) -> None:
        super().__init__()
        self._source = source

    def add_to(self, block: Block) -> None:
        if not self.shut:
            count = len(block) if self.target else min(len(block), self.frames_to_go)
            block[:count] += self._source(count) * self.render(count)
