"""Range, speed, smoothness and hesitation: measured from the trunk's tilt, with no model."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edge_agent.detection.arrays import true_runs
from edge_agent.messages.events import Markers
from edge_agent.sensing.resampling import RATE_HZ
from firmware_bridge.samples import Floats

SPEED_SPAN_SAMPLES = 10
# A hesitation is a stall in the middle of a movement. Turning round at the bottom is quicker.
STALL_SHARE, STALL_DPS, SHORTEST_STALL_S = 0.15, 3.0, 0.3
# Spectral arc length (Balasubramanian et al., J NeuroEng Rehabil 12:112, 2015).
SPARC_SAMPLES, SPARC_MAX_HZ, SPARC_FLOOR = 1024, 10.0, 0.05


def measure(phases_up: Sequence[NDArray[np.floating]], duration_s: float) -> Markers:
    """Markers from the vertical, shape (3, n), during each moving phase. A hold is left out."""
    speeds_dps = [tilt_speed_dps(up) for up in phases_up]
    return Markers(
        duration_s=round(duration_s, 2),
        range_deg=round(_range_deg(np.hstack(phases_up).astype(float)), 1),
        peak_speed_dps=round(max(float(speed.max()) for speed in speeds_dps), 1),
        smoothness=round(sum(map(_arc_length, speeds_dps)) / len(speeds_dps), 2),
        hesitation_s=round(sum(map(_stalled_s, speeds_dps)), 2),
    )


def tilt_speed_dps(up: NDArray[np.floating]) -> Floats:
    change = (up[:, SPEED_SPAN_SAMPLES:] - up[:, :-SPEED_SPAN_SAMPLES]).astype(float)
    half_angle = np.arcsin(np.minimum(np.sqrt((change * change).sum(axis=0)) / 2, 1))
    return np.asarray(np.degrees(2 * half_angle) * RATE_HZ / SPEED_SPAN_SAMPLES)


def _range_deg(up: Floats) -> float:
    """The angle between the two tilts furthest apart."""
    extreme = up[:, (up.mean(axis=1) @ up).argmin()]
    return float(np.degrees(np.arccos(np.clip((extreme @ up).min(), -1, 1))))


def _arc_length(speed_dps: Floats) -> float:
    size = max(SPARC_SAMPLES, len(speed_dps))
    spectrum = np.abs(np.fft.rfft(speed_dps + 1e-6, size))[: int(SPARC_MAX_HZ / RATE_HZ * size)]
    spectrum /= spectrum[0]
    last = max(1, int(np.flatnonzero(spectrum >= SPARC_FLOOR)[-1]))
    return -float(np.hypot(1 / last, np.diff(spectrum[: last + 1])).sum())


def _stalled_s(speed_dps: Floats) -> float:
    stalled = speed_dps < max(STALL_DPS, STALL_SHARE * speed_dps.max())
    inner_s = [(b - a) / RATE_HZ for a, b in true_runs(stalled) if a > 0 and b < len(stalled)]
    return sum(stall_s for stall_s in inner_s if stall_s >= SHORTEST_STALL_S)
