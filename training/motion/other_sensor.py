"""The same movement as some other device, worn some other way, would have recorded it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from edge_agent.sensing.resampling import Resampler
from firmware_bridge.samples import GRAVITY_MPS2, Chunk, Floats
from training.motion.motion import sample_at

RATES_HZ = (20, 20, 25, 32, 50, 50, 50, 52, 100, 200)
RANGES_G = (2, 4, 8, 8, 16, 16)
RANGES_DPS = (250, 500, 2000, 2000)


@dataclass(frozen=True)
class Device:
    """A sensor's shortcomings. The defaults have none."""

    rate_hz: float | None = None
    filtered: bool = True  # whether it averages between samples, or just picks them
    jitter_s: float = 0.0  # of its time stamps
    has_gyro: bool = True
    range_g: float = np.inf
    range_dps: float = np.inf
    noise_g: float = 0.0
    offset_g: float = 0.0
    gain_error: float = 0.0

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Device":
        return cls(
            rate_hz=float(rng.choice(RATES_HZ)),
            filtered=rng.random() < 0.5,
            jitter_s=float(rng.choice([0, 0, 0.004, 0.015])),
            has_gyro=rng.random() < 0.6,
            range_g=float(rng.choice(RANGES_G)),
            range_dps=float(rng.choice(RANGES_DPS)),
            noise_g=float(np.exp(rng.uniform(np.log(0.001), np.log(0.015)))),
            offset_g=float(rng.choice([0.005, 0.02, 0.06])),
            gain_error=0.015,
        )

    def record(self, chunk: Chunk, rng: np.random.Generator) -> Chunk:
        if self.rate_hz and self.rate_hz * np.median(np.diff(chunk.time_s)) < 0.99:
            chunk = self._slower(chunk, self.rate_hz)
        if self.jitter_s:
            late_s = np.append(0, rng.normal(0, self.jitter_s, len(chunk) - 1))
            chunk = replace(chunk, time_s=np.maximum.accumulate(chunk.time_s + late_s))
        acc_g = _misread(
            chunk.acc_mps2 / GRAVITY_MPS2, self.gain_error, self.offset_g, self.noise_g, rng
        )
        acc_mps2 = np.clip(acc_g, -self.range_g, self.range_g) * GRAVITY_MPS2
        if chunk.gyr_radps is None or not self.has_gyro:
            return Chunk(chunk.placement, chunk.time_s, acc_mps2)
        # A gyroscope's faults in rad/s are of about the size of an accelerometer's in g.
        gyr_radps = _misread(chunk.gyr_radps, self.gain_error, self.offset_g / 3, self.noise_g, rng)
        limit_radps = np.radians(self.range_dps)
        return Chunk(
            chunk.placement, chunk.time_s, acc_mps2, gyr_radps.clip(-limit_radps, limit_radps)
        )

    def _slower(self, chunk: Chunk, rate_hz: float) -> Chunk:
        runs = Resampler(rate_hz).push(chunk)
        time_s = np.concatenate([(run.first + np.arange(len(run.lag_s))) / rate_hz for run in runs])
        if self.filtered:
            acc_mps2 = np.concatenate([run.acc_mps2 for run in runs])
        else:
            rows = np.interp(time_s, chunk.time_s, np.arange(len(chunk)))
            acc_mps2 = sample_at(chunk.acc_mps2, rows)
        gyr_radps = np.concatenate([run.gyr_radps for run in runs])
        return Chunk(
            chunk.placement, time_s, acc_mps2, None if chunk.gyr_radps is None else gyr_radps
        )


def turned(chunk: Chunk, rotation: Rotation) -> Chunk:
    matrix = rotation.as_matrix().T
    gyr_radps = None if chunk.gyr_radps is None else chunk.gyr_radps @ matrix
    return Chunk(chunk.placement, chunk.time_s, chunk.acc_mps2 @ matrix, gyr_radps)


def _misread(
    values: Floats, gain_error: float, offset: float, noise: float, rng: np.random.Generator
) -> Floats:
    scaled = values * rng.normal(1, gain_error, 3) + rng.normal(0, offset, 3)
    return np.asarray(scaled + noise * rng.standard_normal(values.shape))
