"""Motifs and spoken lines, one after another."""

from collections import deque
from typing import NamedTuple

from edge_agent.sound.blocks import RATE_HZ, Block, frames_in
from edge_agent.sound.fader import Fader
from edge_agent.sound.motifs import Motif, performed
from edge_agent.sound.script import LINES
from edge_agent.sound.synth import Synth, Wave
from edge_agent.sound.voice import Speech

MOST_WAITING = 64
BETWEEN_LINES_S = 0.3
DUCKED = 0.3
DUCK_S, RECOVER_S = 0.06, 0.8


class _Turn(NamedTuple):
    topic: str
    wave: Wave
    level: float
    frames: int  # until the next turn may begin


class Announcer:
    """`ducking` is the gain for whatever plays underneath."""

    def __init__(self, motif_level: float, speech_level: float) -> None:
        self.ducking = Fader(1.0)
        self._motif_level, self._speech_level = motif_level, speech_level
        self._synth = Synth()
        self._waiting: deque[_Turn] = deque(maxlen=MOST_WAITING)
        self._topic = ""
        self._free_at = 0

    @property
    def sounding(self) -> bool:
        return bool(self._waiting) or self._synth.sounding

    @property
    def frames_booked(self) -> int:
        """Until the last turn is over."""
        return max(0, self._free_at - self._synth.now) + sum(turn.frames for turn in self._waiting)

    def add(self, topic: str, *parts: Motif | str, pause_s: float = 0, gain: float = 1) -> None:
        """Queues motifs and lines, then a pause. A line that the script lacks is passed over."""
        turns = [self._turn(topic, p, gain) for p in parts if isinstance(p, Motif) or p in LINES]
        if turns:
            *first, last = turns
            self._waiting += [*first, last._replace(frames=last.frames + frames_in(pause_s))]

    def add_once(self, topic: str, *parts: Motif | str) -> None:
        if all(turn.topic != topic for turn in self._waiting):
            self.add(topic, *parts)

    def forget(self, topic: str | None = None) -> None:
        """Drops what is waiting on one topic, or on all."""
        kept = [turn for turn in self._waiting if topic not in (None, turn.topic)]
        self._waiting = deque(kept, MOST_WAITING)

    def cut(self, topic: str | None = None) -> None:
        """Like `forget`, and also cuts short what is being heard."""
        self.forget(topic)
        if topic in (None, self._topic):
            self._synth.hush()
            self._free_at = self._synth.now
            self.ducking.glide((1, RECOVER_S))

    def hold(self, frame_count: int) -> None:
        self._topic, self._free_at = "", self._synth.now + frame_count

    def take_turn(self, most_frames: int) -> int:
        """Begins what is due, and returns how many frames may be rendered before asking again."""
        now = self._synth.now
        if self._waiting and self._free_at <= now:
            turn = self._waiting.popleft()
            self._synth.play(turn.wave, turn.level, now)
            self._topic, self._free_at = turn.topic, now + turn.frames
            self.ducking.glide((DUCKED, DUCK_S), (DUCKED, turn.frames / RATE_HZ), (1, RECOVER_S))
        return min(most_frames, self._free_at - now) if self._free_at > now else most_frames

    def add_to(self, block: Block) -> None:
        self._synth.add_to(block)

    def _turn(self, topic: str, part: Motif | str, gain: float) -> _Turn:
        if isinstance(part, Motif):
            return _Turn(topic, performed(part), gain * self._motif_level, frames_in(part.length_s))
        line = Speech(part)
        return _Turn(topic, line, gain * self._speech_level, len(line) + frames_in(BETWEEN_LINES_S))
