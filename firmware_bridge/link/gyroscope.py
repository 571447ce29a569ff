"""Joins rotation to acceleration, for a sensor that sends them in separate frames."""

import math

import numpy as np

from firmware_bridge.samples import Chunk, Floats, Placement

# A still Verity Sense has been seen to put 140 samples, or 2.7 s, into one frame.
LONGEST_WAIT_S = 3.0
_KEPT_S = 10.0


class GyroscopeJoiner:
    """Holds acceleration until the rotation of the same time has come, or is overdue."""

    def __init__(self, placement: Placement, rate_hz: float) -> None:
        self._placement = placement
        self._period_s = 1 / rate_hz
        # Rows of a time and three values.
        self._acc: Floats = np.empty((0, 4))
        self._gyr: Floats = np.empty((0, 4))
        self._covered_s = -math.inf

    @property
    def due_s(self) -> float:
        """When what is being held will wait no longer."""
        return self._covered_s + LONGEST_WAIT_S if len(self._acc) else math.inf

    def add_acceleration(self, time_s: Floats, acc_mps2: Floats) -> None:
        self._acc = np.vstack([self._acc, np.column_stack([time_s, acc_mps2])])
        if self._covered_s == -math.inf:
            self._covered_s = time_s[0] - self._period_s

    def add_rotation(self, time_s: Floats, gyr_radps: Floats) -> None:
        recent = self._gyr[self._gyr[:, 0] > time_s[-1] - _KEPT_S]
        self._gyr = np.vstack([recent, np.column_stack([time_s, gyr_radps])])
        self._covered_s = max(self._covered_s, time_s[-1])

    def take(self, now_s: float) -> Chunk | None:
        """What is ready. Once the gyroscope is overdue nothing waits for it, until it is back."""
        overdue = now_s > self.due_s
        count = np.searchsorted(self._acc[:, 0], math.inf if overdue else self._covered_s, "right")
        if not count:
            return None
        ready, self._acc = self._acc[:count], self._acc[count:]
        return Chunk(self._placement, ready[:, 0], ready[:, 1:], self._rotation_at(ready[:, 0]))

    def _rotation_at(self, time_s: Floats) -> Floats:
        if not len(self._gyr):
            return np.full((len(time_s), 3), np.nan)
        known_s, *axes = self._gyr.T
        gyr_radps = np.column_stack([np.interp(time_s, known_s, axis) for axis in axes])
        nearest = np.rint(np.interp(time_s, known_s, np.arange(len(known_s)))).astype(int)
        gyr_radps[np.abs(known_s[nearest] - time_s) > 0.75 * self._period_s] = np.nan
        return gyr_radps
