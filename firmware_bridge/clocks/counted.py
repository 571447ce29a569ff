"""Times for a stream that carries no clock, only samples at a steady rate."""

import math

from firmware_bridge.clocks.pace import OFF_PACE_S, Pace
from firmware_bridge.clocks.spacing import MAX_AHEAD_S, Spacer

# Time constants of the correction. Scattered loss moves the truth about, and must be chased.
CLEAN_CATCH_UP_S = 2.0
LOSSY_CATCH_UP_S = 0.25
# Samples are dropped sooner than set closer than this share of the device's period.
CLOSEST_SPACING = 0.9
MAX_SKIPPED = 2**32


class CountedClock:
    """Spaces samples at the rate that arrives, and keeps them near the earliest arrivals."""

    def __init__(self, rate_hz: float) -> None:
        self._pace = Pace(rate_hz)
        self._spacer = Spacer()
        self._samples = 0
        self._skipped = 0
        self._end_s = -math.inf

    @property
    def lost(self) -> int:
        """Samples known skipped, dropped, or estimated missing by the host's clock."""
        return self._skipped + self._spacer.dropped + round(self._pace.missing)

    def place(self, count: int, arrival_s: float, skipped: int = 0) -> list[float]:
        """A time for each of `count` samples, which follow `skipped` that are known to be lost."""
        skipped = min(max(skipped, 0), MAX_SKIPPED)
        steps = max(count, 0) + skipped
        self._skipped += skipped
        self._samples += steps
        pace = self._pace
        if count <= 0:
            self._end_s += skipped * pace.period_s
            return []

        target_s = pace.add(self._samples, arrival_s)
        step_s = steps * pace.period_s
        error_s = target_s - self._end_s - step_s
        catch_up_s = LOSSY_CATCH_UP_S if pace.lossy else CLEAN_CATCH_UP_S
        step_s += error_s * step_s / (step_s + catch_up_s)
        step_s = max(
            min(step_s, arrival_s + MAX_AHEAD_S - self._end_s),
            steps * pace.device_period_s * CLOSEST_SPACING,
        )
        if error_s > OFF_PACE_S or self._end_s + step_s > arrival_s + MAX_AHEAD_S + 1e-9:
            self._end_s, spacing_s = target_s, pace.period_s
        else:
            self._end_s, spacing_s = self._end_s + step_s, step_s / steps
        return self._spacer.ending_at(self._end_s, count, spacing_s)
