"""What rides on a scripted motion: the gait cycle, postural sway, breathing and muscle tremble."""

import numpy as np

from firmware_bridge.samples import Floats
from firmware_bridge.simulator.motion import Channels

WALKING_SPEED_MPS = 1.1
BREATHING_HZ = 0.25

# Sine waves as (cycles per stride, amplitude, phase in degrees), from the right heel strike.
# The body vaults over each leg like an inverted pendulum: it is lowest at heel strike and speeds
# up as it falls towards it. The higher harmonics line up there into a jolt upwards and backwards.
GAIT = {
    "height_m": [(2, 0.018, -125), (4, 0.0014, -90), (6, 9e-4, -120), (8, 5e-4, -140)],
    "forward_m": [(2, 0.012, 0), (4, 0.0018, 0), (6, 5e-4, 0), (8, 2e-4, 0), (10, 7e-5, 0)],
    "right_m": [(1, 0.018, 0), (3, 0.002, 60), (5, 9e-4, 150), (7, 4e-4, 90), (9, 2e-4, 60)],
    "flexion_deg": [(2, 1.0, 30), (4, 0.5, 120), (6, 0.25, 0), (8, 0.15, 90)],
    "side_deg": [(1, 3.2, -30), (3, 1.1, -60), (5, 0.4, 0)],
    "twist_deg": [(1, 4.5, 80), (3, 0.5, 0), (5, 0.25, 90)],
    "right_thigh_deg": [(1, 20.0, 110), (2, 3.5, -110)],
    "left_thigh_deg": [(1, 20.0, -70), (2, 3.5, -110)],
}

# Random wander as (the channel that scales it, changes a second, amplitude on each channel).
WANDER = [
    ("sway", 0.9, {"flexion_deg": 0.5, "side_deg": 0.3, "twist_deg": 0.6}),
    ("effort", 3.0, {"flexion_deg": 0.9, "side_deg": 2.0, "twist_deg": 2.8, "right_m": 0.006}),
    ("effort", 14.0, {"flexion_deg": 0.55, "side_deg": 0.4, "twist_deg": 0.45}),
    ("effort", 16.0, {"height_m": 9e-4, "right_m": 7e-4, "forward_m": 7e-4}),
]


def add_rhythms(body: Channels, time_s: Floats, rng: np.random.Generator) -> None:
    """Adds to the channels in place, as far as `gait`, `sway` and `effort` call for."""
    cadence_rng, vigour_rng, *wander_rngs = rng.spawn(2 + len(WANDER))
    steps = _integral(body["cadence_hz"], time_s) + 0.04 * _wander(time_s, 1.0, cadence_rng)
    vigour = body["gait"] * (1 + 0.12 * _wander(time_s, 1.5, vigour_rng))
    for name, waves in GAIT.items():
        for cycles, amplitude, phase_deg in waves:
            body[name] += (
                vigour * amplitude * np.sin(np.pi * cycles * steps + np.radians(phase_deg))
            )
    body["forward_m"] += WALKING_SPEED_MPS * _integral(body["gait"], time_s)
    body["flexion_deg"] += 0.12 * np.sin(2 * np.pi * BREATHING_HZ * time_s)
    for (scale, rate_hz, amplitudes), wander_rng in zip(WANDER, wander_rngs, strict=True):
        for name, amplitude in amplitudes.items():
            body[name] += body[scale] * amplitude * _wander(time_s, rate_hz, *wander_rng.spawn(1))


def _integral(values: Floats, time_s: Floats) -> Floats:
    """From time zero, so that the sampling rate does not shift the steps."""
    total = np.zeros(len(time_s))
    total[1:] = np.cumsum((values[1:] + values[:-1]) / 2 * np.diff(time_s))
    total -= np.interp(0, time_s, total)
    return total


def _wander(time_s: Floats, rate_hz: float, rng: np.random.Generator) -> Floats:
    """A cubic B-spline through random knots: smooth enough to differentiate twice."""
    position = (time_s + 1) * rate_hz  # sampling starts just before zero
    knot = position.astype(int)
    share = position - knot
    knots = rng.standard_normal(knot[-1] + 4)
    value = np.zeros(len(time_s))
    for weights in ([-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]):
        value = value * share + np.correlate(knots, weights)[knot] / 6
    return value
