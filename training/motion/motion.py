"""A recording as the movement that caused it, so that it can be altered physically."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from edge_agent.sensing.gait import unit
from edge_agent.sensing.resampling import Resampler
from edge_agent.sensing.tilt import Tilt
from firmware_bridge.samples import GRAVITY_MPS2, Chunk, Floats, Placement

UP = np.array([1.0, 0.0, 0.0])
TILT_SMOOTHING_S = 0.2  # without a gyroscope, whatever is slower than this is taken as tilt
DRIFT_S = 1.0  # integrated acceleration is trusted only over about this long


@dataclass(frozen=True)
class Motion:
    """How one body segment moves, at a regular rate.

    Attributes:
        up: The vertical in the segment's axes, shape (n, 3).
        level_acc_mps2: Acceleration without gravity, in the segment's axes with its tilt undone.
        turn_radps: Rotation about the vertical; None if it was not measured.
    """

    rate_hz: float
    up: Floats
    level_acc_mps2: Floats
    turn_radps: Floats | None

    def __len__(self) -> int:
        return len(self.up)

    @property
    def duration_s(self) -> float:
        return len(self) / self.rate_hz

    @property
    def time_s(self) -> Floats:
        return np.arange(len(self)) / self.rate_hz

    @classmethod
    def of(cls, chunk: Chunk, rate_hz: float) -> "Motion":
        """Take apart a chunk with no gaps. At the chunk's own rate, nothing is smoothed."""
        if abs(np.median(np.diff(chunk.time_s)) * rate_hz - 1) > 0.1:
            (run,) = Resampler(rate_hz).push(chunk)
            acc_mps2, gyr_radps = run.acc_mps2, None if chunk.gyr_radps is None else run.gyr_radps
        else:
            acc_mps2, gyr_radps = chunk.acc_mps2, chunk.gyr_radps
        if gyr_radps is None:
            up, turn_radps = unit(smooth(acc_mps2, TILT_SMOOTHING_S * rate_hz)), None
        else:
            up = Tilt(rate_hz).up(acc_mps2, gyr_radps, np.ones(len(acc_mps2)))
            turn_radps = (gyr_radps * up).sum(axis=1)
        return cls(rate_hz, up, swing(acc_mps2 - GRAVITY_MPS2 * up, up, UP), turn_radps)

    def sensed(self, placement: Placement = "lower_back") -> Chunk:
        """What a perfect sensor on the segment would measure."""
        acc_mps2 = swing(self.level_acc_mps2, UP, self.up) + GRAVITY_MPS2 * self.up
        gyr_radps = None
        if self.turn_radps is not None:
            tilting = np.cross(
                np.diff(self.up, axis=0, prepend=self.up[:1]) * self.rate_hz, self.up
            )
            gyr_radps = tilting + self.turn_radps[:, None] * self.up
        return Chunk(placement, self.time_s, acc_mps2, gyr_radps)

    def cut(self, start_s: float, end_s: float) -> "Motion":
        rows = slice(max(0, round(start_s * self.rate_hz)), round(end_s * self.rate_hz))
        turn_radps = None if self.turn_radps is None else self.turn_radps[rows]
        return Motion(self.rate_hz, self.up[rows], self.level_acc_mps2[rows], turn_radps)

    def replayed(self, source_s: Floats) -> "Motion":
        """The same path at another pace: sample `i` is where the body was at `source_s[i]`."""
        pace = np.gradient(source_s) * self.rate_hz
        at = source_s * self.rate_hz
        acc_mps2 = sample_at(self.level_acc_mps2, at) * (pace**2)[:, None]
        if np.ptp(pace) > 1e-6:
            # Changing pace is itself an acceleration, along the way the body is going.
            speeding_up = np.gradient(pace) * self.rate_hz
            acc_mps2 += sample_at(self._velocity_mps(), at) * speeding_up[:, None]
        turn_radps = None if self.turn_radps is None else sample_at(self.turn_radps, at) * pace
        return Motion(self.rate_hz, unit(sample_at(self.up, at)), acc_mps2, turn_radps)

    def slowed(self, factor: float) -> "Motion":
        return self.replayed(np.arange(int((len(self) - 1) * factor) + 1) / (self.rate_hz * factor))

    def weakened(self, factor: float | Floats) -> "Motion":
        """Travel less far in the same time."""
        return replace(self, level_acc_mps2=self.level_acc_mps2 * factor)

    @property
    def tilt_rad(self) -> Floats:
        """Forward and sideways tilt, shape (n, 2); its length is the angle from upright."""
        return tilt_of(self.up)

    def tilted(self, tilt_rad: Floats) -> "Motion":
        """The same travel with other tilts."""
        return replace(self, up=up_of(tilt_rad))

    def rolled_over(self, angle_rad: float) -> "Motion":
        """Turn about the body's long axis while lying: from the back to a side, or face down."""
        tilt = self.tilt_rad @ [1, 1j]
        lying = np.clip((np.abs(tilt) - np.radians(50)) / np.radians(25), 0, 1)
        tilt = tilt * np.exp(1j * angle_rad * smooth(lying, 0.4 * self.rate_hz))
        return self.tilted(np.column_stack([tilt.real, tilt.imag]))

    def cushioned(self, sigma_s: float) -> "Motion":
        """The same changes of speed, spread over longer, as on a mattress."""
        return replace(self, level_acc_mps2=smooth(self.level_acc_mps2, sigma_s * self.rate_hz))

    def mirrored(self) -> "Motion":
        flip = np.array([1.0, -1.0, 1.0])
        turn_radps = None if self.turn_radps is None else -self.turn_radps
        return Motion(self.rate_hz, self.up * flip, self.level_acc_mps2 * flip, turn_radps)

    def _velocity_mps(self) -> Floats:
        steady = self.level_acc_mps2 - smooth(self.level_acc_mps2, 2 * DRIFT_S * self.rate_hz)
        drifting = np.cumsum(steady, axis=0) / self.rate_hz
        return drifting - smooth(drifting, 2 * DRIFT_S * self.rate_hz)


def tilt_of(up: Floats) -> Floats:
    level = -up[..., [2, 1]]
    length = np.linalg.norm(level, axis=-1, keepdims=True)
    return np.asarray(level / np.maximum(length, 1e-9) * np.arctan2(length, up[..., :1]))


def up_of(tilt_rad: Floats) -> Floats:
    angle = np.linalg.norm(tilt_rad, axis=-1, keepdims=True)
    return np.concatenate([np.cos(angle), -tilt_rad[..., ::-1] * np.sinc(angle / np.pi)], axis=-1)


def swing(vectors: Floats, start: Floats, end: Floats) -> Floats:
    """Turn vectors by the shortest rotation that takes one unit vector to another."""
    half = unit(start + end)
    # Two reflections make the rotation.
    reflected = vectors - 2 * (vectors * start).sum(axis=-1, keepdims=True) * start
    return np.asarray(reflected - 2 * (reflected * half).sum(axis=-1, keepdims=True) * half)


def sample_at(values: Floats, positions: Floats) -> Floats:
    """Rows at fractional positions, by straight lines, holding the ends."""
    positions = np.clip(positions, 0, len(values) - 1)
    before = np.minimum(positions.astype(int), len(values) - 2)
    share = (positions - before).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] * (1 - share) + values[before + 1] * share)


def smooth(values: Floats, sigma_samples: float) -> Floats:
    return gaussian_filter1d(values, sigma_samples, axis=0, mode="nearest", truncate=3.0)
