"""What decoders produce: SI values, with whatever the sensor itself says of their time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from firmware_bridge.samples import GRAVITY_MPS2, Floats, Signal

# Twice the widest range of any supported sensor.
MAX_ACC_MPS2 = 32 * GRAVITY_MPS2
MAX_GYR_DPS = 4000.0


@dataclass(frozen=True)
class Stream:
    """One flow of samples, which gets a clock and a watchdog of its own.

    Attributes:
        tick_s: The unit of its stamps; None if it has none, so that samples are counted.
        stamp_is_last: Whether a stamp is that of a batch's last sample or its first.
        batch_s: How long a batch is expected to span, until some have been seen.
        held_s: How long the decoder keeps a sample back after it has arrived.
        silence_s: How long without a batch means that it has stalled.
    """

    name: str
    rate_hz: float
    tick_s: float | None = None
    wraps_at_ticks: int | None = None
    stamp_is_last: bool = True
    batch_s: float = 0.1
    held_s: float = 0.0
    silence_s: float = 2.0

    def __hash__(self) -> int:
        return hash(self.name)  # It is looked up for every packet.


@dataclass(frozen=True)
class Motion:
    """Shape (n, 3) each. A sensor that sends the two apart gives each a stream of its own."""

    stream: Stream
    acc_mps2: Floats | None = None
    gyr_radps: Floats | None = None
    stamp: int = 0


@dataclass(frozen=True)
class Packing:
    """How a sensor writes the numbers of its triples, and the units that they count in."""

    number: np.dtype[Any]
    unit_mps2: float = 1.0
    unit_dps: float = 1.0


@dataclass(slots=True)
class PackedMotion:
    """Motion still in the sensor's bytes. numpy takes as long over one sample as over fifty."""

    stream: Stream
    packing: Packing
    acc: bytes
    gyr: bytes
    stamp: int = 0

    @property
    def count(self) -> int:
        return len(self.acc) // (3 * self.packing.number.itemsize)

    def last(self, count: int) -> "PackedMotion":
        start = len(self.acc) - 3 * count * self.packing.number.itemsize
        return PackedMotion(self.stream, self.packing, self.acc[start:], self.gyr[start:])


@dataclass(frozen=True)
class Signals:
    """Signals sampled together, by signal and site. `skipped` were lost just before them."""

    stream: Stream
    values: Mapping[tuple[Signal, str], Floats]
    stamp: int = 0
    skipped: int = 0


@dataclass(frozen=True)
class Beats:
    """One heart-rate message. Without a pulse the rate is NaN and there are no intervals."""

    stream: Stream
    rate_bpm: float
    intervals_s: Floats


Batch = Motion | PackedMotion | Signals | Beats


def unpacked(batches: Sequence[PackedMotion]) -> tuple[Floats, Floats]:
    """The acceleration and the rotation of one stream's batches, end to end."""
    packing = batches[0].packing
    acc = np.frombuffer(b"".join([batch.acc for batch in batches]), packing.number)
    gyr = np.frombuffer(b"".join([batch.gyr for batch in batches]), packing.number)
    return acceleration(acc, packing.unit_mps2), rotation(gyr, packing.unit_dps)


def acceleration(raw: ArrayLike, unit_mps2: float = 1.0) -> Floats:
    """Triples in m/s², NaN where one cannot be real."""
    return _triples(raw, unit_mps2, MAX_ACC_MPS2)


def rotation(raw: ArrayLike, unit_dps: float = 1.0) -> Floats:
    """Triples in rad/s, NaN where one cannot be real."""
    return np.radians(_triples(raw, unit_dps, MAX_GYR_DPS))


def _triples(raw: ArrayLike, unit: float, limit: float) -> Floats:
    with np.errstate(invalid="ignore", over="ignore"):
        values = np.asarray(raw, np.float64).reshape(-1, 3) * unit
    real = np.abs(values) <= limit
    if not real.all():
        values[~real.all(axis=1)] = np.nan
    return values
