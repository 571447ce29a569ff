"""Samples at any rate, with jitter and holes, onto one regular grid."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from firmware_bridge.samples import MAX_BRIDGED_S, Chunk, Floats

RATE_HZ = 50

# A sample this close to a grid point counts as on it, whatever rounding did to its time.
_SLACK_STEPS = 1e-4
_ACC, _GYR, _HAS_GYRO = slice(0, 3), slice(3, 6), 6


@dataclass(frozen=True, slots=True)
class Run:
    """Unbroken grid samples. Sample `k` is the mean over the period that ends at `k / rate`.

    Attributes:
        first: Grid index of the first row.
        lag_s: How long after its grid time each row could be known.
        fresh: Whether the run starts anew, and does not continue the one before.
        hole_s: If a gap came before, when it began and ended.
    """

    first: int
    acc_mps2: Floats
    gyr_radps: Floats
    has_gyro: Floats
    lag_s: Floats
    fresh: bool
    hole_s: tuple[float, float] | None


class Resampler:
    """Averages the straight lines between samples over each grid period.

    Averaging, unlike picking, keeps fast signals from aliasing and preserves the integrals that
    matter here: angle turned and change of speed.
    """

    def __init__(self, rate_hz: float = RATE_HZ) -> None:
        self._rate_hz = rate_hz
        self._time_s: Floats = np.empty(0)
        self._values: Floats = np.empty((0, 7))
        self._next = 0
        self._last_gyro = (-math.inf, np.zeros(3))
        self._running = False
        self._last_row_s = math.nan
        # Until there is a usable sample, this is the time of the first row of any kind.
        self.last_sample_s = math.nan

    def push(self, chunk: Chunk) -> list[Run]:
        if not len(chunk):
            return []
        if math.isnan(self.last_sample_s):
            self.last_sample_s = float(chunk.time_s[0])
        self._last_row_s = float(chunk.time_s[-1])
        time_s, values = self._usable(chunk)
        if not len(time_s):
            return []
        continues = self._running and time_s[0] - self.last_sample_s <= MAX_BRIDGED_S
        after_hole = np.flatnonzero(time_s[1:] - time_s[:-1] > MAX_BRIDGED_S) + 1
        return [
            self._extend(time_s[first:last], values[first:last], fresh=first > 0 or not continues)
            for first, last in pairwise([0, *after_hole.tolist(), len(time_s)])
        ]

    def interrupt(self) -> None:
        """Start anew with the next sample, however soon it comes."""
        self._running = False

    def trailing_hole_s(self) -> tuple[float, float] | None:
        """The gap that empty rows have opened since the last usable sample, if any."""
        return self._hole_until(self._last_row_s)

    def _hole_until(self, end_s: float) -> tuple[float, float] | None:
        return (self.last_sample_s, end_s) if end_s - self.last_sample_s > MAX_BRIDGED_S else None

    def _usable(self, chunk: Chunk) -> tuple[Floats, Floats]:
        """The rows that have acceleration, with short losses of the gyroscope filled in."""
        time_s = chunk.time_s
        values = np.zeros((len(chunk), 7))
        values[:, _ACC] = chunk.acc_mps2
        if chunk.gyr_radps is not None:
            values[:, _GYR], values[:, _HAS_GYRO] = chunk.gyr_radps, 1
        if not math.isfinite(values.sum()):
            keep = np.isfinite(values[:, _ACC]).all(axis=1)
            time_s, values = time_s[keep], values[keep]
            self._hold_gyro(time_s, values)
        elif chunk.gyr_radps is not None:
            self._last_gyro = (time_s[-1], values[-1, _GYR])
        return time_s, values

    def _hold_gyro(self, time_s: Floats, values: Floats) -> None:
        valid = np.isfinite(values[:, _GYR]).all(axis=1) & (values[:, _HAS_GYRO] > 0)
        valid_s = np.append(self._last_gyro[0], time_s[valid])
        valid_radps = np.vstack([self._last_gyro[1], values[valid, _GYR]])
        latest = np.cumsum(valid)
        values[:, _HAS_GYRO] = time_s - valid_s[latest] <= MAX_BRIDGED_S
        values[:, _GYR] = valid_radps[latest] * values[:, _HAS_GYRO, None]
        self._last_gyro = (valid_s[-1], valid_radps[-1])

    def _extend(self, time_s: Floats, values: Floats, *, fresh: bool) -> Run:
        hole_s = self._hole_until(float(time_s[0]))
        self._running, self.last_sample_s = True, float(time_s[-1])
        if fresh:
            # The first period begins before the first sample, which stands in for it.
            self._next = math.ceil(time_s[0] * self._rate_hz - _SLACK_STEPS)
            self._time_s, self._values = time_s[:1] - 1 / self._rate_hz, values[:1]
        time_s = np.concatenate([self._time_s, time_s])
        values = np.concatenate([self._values, values])

        first = self._next
        steps = time_s * self._rate_hz - first
        count = max(0, math.floor(steps[-1] + _SLACK_STEPS) + 1)
        edges = np.arange(-1.0, count)
        after = np.maximum(np.searchsorted(steps, edges - _SLACK_STEPS), 1)
        before = after - 1

        widths = (steps[1:] - steps[:-1])[:, None]
        area = np.zeros_like(values)
        np.cumsum((values[1:] + values[:-1]) * (widths / 2), axis=0, out=area[1:])
        into = (edges - steps[before])[:, None]
        start = values[before]
        slope = (values[after] - start) / np.maximum(widths[before], _SLACK_STEPS)
        area_at_edges = area[before] + into * (start + slope * (into / 2))
        means = area_at_edges[1:] - area_at_edges[:-1]

        self._next += count
        self._time_s, self._values = time_s[before[-1] :], values[before[-1] :]
        has_gyro = (means[:, _HAS_GYRO] > 0.99).astype(float)
        lag_s = np.maximum(steps[after[1:]] - edges[1:], 0) / self._rate_hz
        gyr_radps = means[:, _GYR] * has_gyro[:, None]
        return Run(first, means[:, _ACC], gyr_radps, has_gyro, lag_s, fresh, hole_s)
