"""Sustained and repeated deep bending, and fast bending with twist. No network is involved.

Sixty degrees is where REBA's highest trunk score begins, and the angle of the cohort study at
doi:10.1097/00007632-200012010-00018. Both describe workers and whole trunks; the lower back tilts
less than the trunk, so these events err towards silence. The times and speeds are Lissom's own.
"""

from collections import deque

import numpy as np

from edge_agent.messages.events import Exposure
from edge_agent.sensing import track
from edge_agent.sensing.angles import flexion_and_side_bend_deg
from edge_agent.sensing.track import Columns
from firmware_bridge.samples import Floats

DEEP_DEG = 60.0
BENT_DEG = 30.0  # a bend lasts while flexion stays above this
SUSTAINED_S = 30.0
REPEATS, REPEATS_WITHIN_S = 10, 300.0
FAST_DPS, TWIST_DPS = 90.0, 60.0
# The model is slow to be sure of lying down, which also passes through a deep tilt.
LYING_SURE = 0.9


class ExposureMeter:
    """Follows flexion step by step, while the activity model says that the wearer is up."""

    def __init__(self, step_s: float) -> None:
        self._step_s = step_s
        self._deep_bends_s: deque[tuple[float, float]] = deque(maxlen=REPEATS)
        self._start_s: float | None = None
        self._peak_deg = self._deep_s = 0.0
        self._twisted = self._voided = False

    def push(
        self, start_s: float, columns: Columns, off_feet: Floats
    ) -> list[tuple[int, Exposure]]:
        """Take in whole steps of trunk signal; return events with the step count that ends each."""
        means = columns.reshape(len(columns), len(off_feet), -1).mean(axis=2)
        flexion, _ = flexion_and_side_bend_deg(means)
        bent = flexion > BENT_DEG
        if self._start_s is None and not bent.any():
            return []
        gyr_dps = np.degrees(means[track.GYR])
        twisting = (np.hypot(gyr_dps[1], gyr_dps[2]) > FAST_DPS) & (np.abs(gyr_dps[0]) > TWIST_DPS)
        events = []
        for i in np.flatnonzero(bent | np.append(self._start_s is not None, bent[:-1])).tolist():
            now_s = round(start_s + (i + 1) * self._step_s, 2)
            if bent[i]:
                found = self._bent(
                    now_s, float(flexion[i]), bool(twisting[i]), off_feet[i] > LYING_SURE
                )
            else:
                found = self._straightened(now_s)
            events += [(i + 1, event) for event in found]
        return events

    def _bent(self, now_s: float, flexion: float, twisting: bool, off_feet: bool) -> list[Exposure]:
        if self._start_s is None:
            self._start_s = round(now_s - self._step_s, 2)
            self._peak_deg = self._deep_s = 0.0
            self._twisted = self._voided = False
        self._voided |= off_feet
        self._twisted |= twisting
        self._peak_deg = max(self._peak_deg, round(flexion, 1))
        self._deep_s += self._step_s * (flexion >= DEEP_DEG)
        if self._deep_s < SUSTAINED_S - 1e-6 or self._voided:
            return []
        # Raised while still bent, when it is of use. A longer hold gives one event after another.
        start_s, self._start_s, self._deep_s = self._start_s, now_s, 0.0
        return [Exposure(start_s, now_s, "sustained_bend", self._peak_deg)]

    def _straightened(self, now_s: float) -> list[Exposure]:
        start_s, self._start_s = self._start_s, None
        if start_s is None or self._voided:
            return []
        events = []
        if self._twisted:
            events.append(Exposure(start_s, now_s, "fast_bend_with_twist", self._peak_deg))
        bends = self._deep_bends_s
        if self._peak_deg >= DEEP_DEG:
            bends.append((start_s, self._peak_deg))
            if len(bends) == REPEATS and now_s - bends[0][0] <= REPEATS_WITHIN_S:
                events.append(
                    Exposure(bends[0][0], now_s, "repeated_bends", max(p for _, p in bends))
                )
                bends.clear()
        return events
