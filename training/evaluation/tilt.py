"""Tilt against optical motion capture, on BROAD (Laidig et al., Data 6(7):72, 2021)."""

from pathlib import Path

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from edge_agent.sensing.gait import unit
from edge_agent.sensing.resampling import RATE_HZ, Resampler
from edge_agent.sensing.tilt import Tilt
from firmware_bridge.samples import Chunk, Floats
from training.datasets.trial import files_in
from training.motion.motion import sample_at


def inclination_errors_deg(folder: Path) -> dict[str, dict[str, float]]:
    """RMS error over each trial's movement, through the agent's resampler and filter."""
    errors = {}
    for path in files_in(folder, "data_hdf5/*.hdf5"):
        with h5py.File(path) as trial:
            own_hz = float(trial.attrs["sampling_rate"])
            acc, gyr, quaternions = (
                np.array(trial[k], float) for k in ("imu_acc", "imu_gyr", "opt_quat")
            )
            scored = np.array(trial["movement"]) & np.isfinite(quaternions).all(axis=1)
        true_up = np.full_like(acc, np.nan)
        true_up[scored] = (
            Rotation.from_quat(quaternions[scored], scalar_first=True).inv().apply([0, 0, 1])
        )
        chunk = Chunk("lower_back", np.arange(len(acc)) / own_hz, acc, gyr)
        errors[path.stem] = {
            "own_rate": _error_deg(chunk, true_up, own_hz),
            "pipeline_rate": _error_deg(chunk, true_up, RATE_HZ),
        }
    return errors


def _error_deg(chunk: Chunk, true_up: Floats, rate_hz: float) -> float:
    (run,) = Resampler(rate_hz).push(chunk)
    up = Tilt(rate_hz).up(run.acc_mps2, run.gyr_radps, run.has_gyro)
    truth = unit(sample_at(true_up, np.arange(len(up)) / rate_hz / chunk.time_s[1]))
    angles = np.arccos(np.clip((up * truth).sum(axis=1), -1, 1))
    return round(float(np.degrees(np.sqrt(np.nanmean(angles**2)))), 2)
