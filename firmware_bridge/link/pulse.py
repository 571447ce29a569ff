"""Turns a strap's reports into heart rate and timed beat intervals."""

import math
from collections.abc import Iterator

import numpy as np

from firmware_bridge.clocks import BeatClock
from firmware_bridge.devices.batches import Beats
from firmware_bridge.link.breaks import Breaks, Key
from firmware_bridge.samples import Series

_RATE: Key = ("heart_rate_bpm", "")
_INTERVALS: Key = ("beat_interval_s", "")


class Pulse:
    def __init__(self, breaks: Breaks) -> None:
        self._breaks, self._clock = breaks, BeatClock()
        self._lost_before = 0
        self._last_report_s = self._last_beat_s = -math.inf

    @property
    def lost(self) -> int:
        return self._lost_before + self._clock.lost

    def restart(self) -> None:
        """The next beat does not follow on from the last."""
        self._lost_before, self._clock = self.lost, BeatClock()
        self._breaks.note([_INTERVALS])

    def place(self, batch: Beats, arrival_s: float) -> Iterator[Series]:
        """Nothing, if it found no pulse."""
        if math.isnan(batch.rate_bpm):
            self._breaks.note([_RATE])
            self.restart()
            return
        if arrival_s - self._last_report_s > batch.stream.silence_s:
            self._breaks.note([_RATE])
        self._last_report_s = arrival_s
        yield self._breaks.series(_RATE, np.array([arrival_s]), np.array([batch.rate_bpm]))

        intervals_s = batch.intervals_s
        if len(unreal := np.flatnonzero(np.isnan(intervals_s))):
            # Only the beats since then can be counted back from the arrival.
            intervals_s = intervals_s[unreal[-1] + 1 :]
            self.restart()
        if len(intervals_s):
            time_s, broken = self._clock.place(intervals_s.tolist(), arrival_s)
            kept = time_s >= self._last_beat_s
            if broken or not kept.all():
                self._breaks.note([_INTERVALS])
            if kept.any():
                self._last_beat_s = time_s[kept][-1]
                yield self._breaks.series(_INTERVALS, time_s[kept], intervals_s[kept])
