"""The signal one sample at a time, so that how it was cut into chunks cannot matter."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edge_agent.sensing.gait import unit
from edge_agent.sensing.mounting import Vector
from edge_agent.sensing.resampling import RATE_HZ
from edge_agent.sensing.stretch import WAIT_SAMPLES, Stretch
from edge_agent.sensing.track import ACC, HAS_GYRO, PRESENT, UP
from firmware_bridge.samples import TRUNK, Floats, Placement

STEP_S = 1 / RATE_HZ
# Enough to keep a level tremble from reading as a steady push upwards.
DIRECTION_SAMPLES = 8
THIGHS: tuple[Placement, ...] = ("left_thigh", "right_thigh")


class Sample(NamedTuple):
    t: float
    up: Vector  # in the sensor's own axes, so that no mounting needs to be known
    vertical_mps2: float  # with gravity
    along: Vector  # the direction in which that was read
    thighs: dict[Placement, Vector]  # the vertical at each thigh that is worn, half a second ago


def read_samples(stretch: Stretch, first: int, last: int) -> Iterator[Sample]:
    recent = stretch.read("sensor", TRUNK, first - DIRECTION_SAMPLES + 1, last).astype(float)
    trunk = recent[:, DIRECTION_SAMPLES - 1 :]
    acc, up = trunk[ACC], trunk[UP]
    # Without a gyroscope `up` lags, and the acceleration's own direction is the better guess.
    lately = np.sum([recent[ACC, i : i + last - first] for i in range(DIRECTION_SAMPLES)], axis=0)
    along = np.where(trunk[HAS_GYRO], up, unit(lately.T).T)
    vertical = (acc * along).sum(axis=0)
    thighs: list[dict[Placement, Vector]] = [{} for _ in range(first, last)]
    for placement in THIGHS:
        if stretch.has(placement):
            thigh = stretch.read("body", placement, first - WAIT_SAMPLES, last - WAIT_SAMPLES)
            for i in np.flatnonzero(thigh[PRESENT]):
                thighs[i][placement] = tuple(thigh[UP, i].tolist())
    times_s = (index / RATE_HZ for index in range(first, last))
    return map(Sample, times_s, _vectors(up), vertical.tolist(), _vectors(along), thighs)


def _vectors(columns: Floats) -> list[Vector]:
    return [(x, y, z) for x, y, z in columns.T.tolist()]
