"""The two-thirds power law: speed = k × radius of curvature to the power β (D2.1 2.1.6).

The law is named for angular speed against curvature. In this form it says that β is one third.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from firmware_bridge.samples import Floats
from training.analysis.kinematics import derivatives
from training.arithmetic import length

# A path that has stopped has no curvature, and one that is straight no radius.
SLOWEST = 0.05  # of the path's usual top speed
STRAIGHTEST = 0.01  # the share of its acceleration that turns it
FEWEST_FRAMES = 20
LEAST_SPREAD = 0.05  # of the log radius: a circle has one radius, and so no exponent


class PowerLaw(NamedTuple):
    beta: float
    gain: float
    r2: float
    frames: int


def log_radius_and_speed(path: Floats, rate_hz: float, still: float = 0.0) -> Floats:
    """Shape (frame, 2), from a path of (time, 3). Frames no faster than `still` are left out."""
    velocity, acceleration = derivatives(path, rate_hz, 2)
    speed, turning = length(velocity), length(np.cross(velocity, acceleration))
    top = np.quantile(np.nan_to_num(speed), 0.99)
    kept = speed > max(still, SLOWEST * top, 1e-9)
    kept &= turning > np.maximum(STRAIGHTEST * speed * length(acceleration), 1e-6 * speed**2)
    edge = round(0.08 * rate_hz) + 2  # where smoothing had to guess what came before and after
    kept[:edge] = kept[-edge:] = False
    return np.log(np.column_stack([speed[kept] ** 3 / turning[kept], speed[kept]]))


def power_law(points: Iterable[Floats]) -> PowerLaw | None:
    """A line through what `log_radius_and_speed` gave. None if too little of it curves."""
    log_radius, log_speed = np.concatenate([np.zeros((0, 2)), *points]).T
    if len(log_radius) < FEWEST_FRAMES or log_radius.std() < LEAST_SPREAD:
        return None
    beta, log_gain = np.polyfit(log_radius, log_speed, 1)
    r2 = beta**2 * log_radius.var() / max(log_speed.var(), 1e-12)
    return PowerLaw(float(beta), float(np.exp(log_gain)), float(r2), len(log_radius))
