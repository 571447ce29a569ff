"""Gives one sensor's batches their times on the host's clock, and counts what was lost."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from firmware_bridge.clocks import CountedClock, StampedClock
from firmware_bridge.devices.batches import (
    Batch,
    Beats,
    Motion,
    PackedMotion,
    Signals,
    Stream,
    unpacked,
)
from firmware_bridge.link.breaks import Breaks
from firmware_bridge.link.gyroscope import LONGEST_WAIT_S, GyroscopeJoiner
from firmware_bridge.link.pulse import Pulse
from firmware_bridge.samples import Chunk, Placement, Samples, Series

# An interruption up to this long counts as lost samples. A longer one is an absence.
LONGEST_LOSS_S = 60.0
_BREAK_AFTER_S = 0.1


class Timeline:
    """Lasts through reconnections, so that times never decrease and counts carry on."""

    def __init__(self, placement: Placement) -> None:
        self.received = 0
        self._placement = placement
        self._lost_before = 0
        self._last_s: dict[Stream, float] = {}
        self._clocks: dict[Stream, StampedClock | CountedClock] = {}
        self._breaks = Breaks()
        self._pulse = Pulse(self._breaks)
        self._joiner: GyroscopeJoiner | None = None
        self._packed: list[PackedMotion] = []
        self._packed_times_s: list[float] = []
        self._spans_s: deque[float] = deque(maxlen=64)

    @property
    def lost(self) -> int:
        return self._lost_before + self._pulse.lost + sum(c.lost for c in self._clocks.values())

    @property
    def longest_batch_s(self) -> float:
        """Of the recent batches of motion or signals. Heart rate is not waited for."""
        return min(max(self._spans_s, default=0.0), LONGEST_WAIT_S)

    @property
    def due_s(self) -> float:
        """When `ready` will have something, though nothing more has been placed."""
        return self._joiner.due_s if self._joiner else math.inf

    def restart(self, streams: Sequence[Stream]) -> None:
        """The streams are about to start, and their stamps owe nothing to the earlier ones."""
        self._lost_before, self._clocks = self.lost - self._pulse.lost, {}
        self._pulse.restart()
        self._breaks.note()
        self._spans_s.append(streams[0].batch_s)
        apart = next((stream for stream in streams if stream.name == "rotation"), None)
        self._joiner = GyroscopeJoiner(self._placement, apart.rate_hz) if apart else None

    def place(self, batch: Batch, arrival_s: float) -> list[Samples]:
        """Packed motion is only timed here, and is left for `ready` to unpack all at once."""
        match batch:
            case PackedMotion():
                time_s = self._times(batch.stream, batch.count, batch.stamp, 0, arrival_s)
                kept = len(time_s)
                self._packed.append(batch if kept == batch.count else batch.last(kept))
                self._packed_times_s += time_s
                return []
            case Motion():
                return [*self._motion(batch, arrival_s)]
            case Signals():
                return [*self._signals(batch, arrival_s)]
            case Beats():
                if series := [*self._pulse.place(batch, arrival_s)]:
                    self.received += max(len(batch.intervals_s), 1)
                return [*series]

    def ready(self, now_s: float) -> list[Chunk]:
        """Packed motion, and acceleration that has no more reason to wait for the gyroscope."""
        packed, time_s = self._packed, self._packed_times_s
        self._packed, self._packed_times_s = [], []
        if time_s:
            return [Chunk(self._placement, np.array(time_s), *unpacked(packed))]
        chunk = self._joiner.take(now_s) if self._joiner else None
        return [] if chunk is None else [chunk]

    def _motion(self, batch: Motion, arrival_s: float) -> list[Chunk]:
        acc, gyr = batch.acc_mps2, batch.gyr_radps
        if (values := gyr if acc is None else acc) is None:
            return []
        time_s = np.array(self._times(batch.stream, len(values), batch.stamp, 0, arrival_s))
        if not len(time_s):
            return []
        kept = slice(-len(time_s), None)
        if self._joiner is None:
            gyr = None if gyr is None else gyr[kept]
            return [] if acc is None else [Chunk(self._placement, time_s, acc[kept], gyr)]
        add = self._joiner.add_rotation if acc is None else self._joiner.add_acceleration
        add(time_s, values[kept])
        return self.ready(arrival_s)

    def _signals(self, batch: Signals, arrival_s: float) -> Iterator[Series]:
        stream, count = batch.stream, len(next(iter(batch.values.values())))
        last_s = self._last_s.get(stream, -math.inf)
        time_s = np.array(self._times(stream, count, batch.stamp, batch.skipped, arrival_s))
        if len(time_s):
            if time_s[0] - last_s > 1 / stream.rate_hz + _BREAK_AFTER_S:
                self._breaks.note(batch.values)
            for key, values in batch.values.items():
                yield self._breaks.series(key, time_s, values[-len(time_s) :])

    def _times(
        self, stream: Stream, count: int, stamp: int, skipped: int, arrival_s: float
    ) -> list[float]:
        """The times of the samples to keep, which are the last ones: none repeats or goes back."""
        starting = (clock := self._clocks.get(stream)) is None
        if clock is None:
            clock = self._clocks[stream] = self._new_clock(stream)
        arrival_s -= stream.held_s
        if isinstance(clock, StampedClock):
            time_s = clock.place(count, stamp, arrival_s, stamp_is_last=stream.stamp_is_last)
        else:
            time_s = clock.place(count, arrival_s, skipped)
        last_s = self._last_s.get(stream, -math.inf)
        if time_s and not time_s[0] >= last_s:  # or is NaN
            time_s = [t for t in time_s if t >= last_s]
        if time_s:
            if starting and (gap_s := time_s[0] - last_s) <= LONGEST_LOSS_S:
                self._lost_before += max(round(gap_s * stream.rate_hz) - 1, 0)
            self._last_s[stream] = time_s[-1]
            self.received += len(time_s)
            self._spans_s.append(count / stream.rate_hz + stream.held_s)
        return time_s

    def _new_clock(self, stream: Stream) -> StampedClock | CountedClock:
        if stream.tick_s is None:
            return CountedClock(stream.rate_hz)
        for other, clock in self._clocks.items():
            if isinstance(clock, StampedClock) and other.tick_s == stream.tick_s:
                return clock.sibling(stream.rate_hz)
        return StampedClock(stream.rate_hz, stream.tick_s, stream.wraps_at_ticks)
