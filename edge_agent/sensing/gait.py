"""Steady walking, recognised without knowing how the sensor is worn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge_agent.sensing.resampling import RATE_HZ
from firmware_bridge.samples import GRAVITY_MPS2, Floats

WINDOW_S = 3
BOUNCE_G = (0.025, 0.6)  # from a shuffle to just short of a jog
STEP_RATE_HZ = (0.85, 2.5)
MIN_RHYTHM = 0.35  # share of the vertical power that lies at the step rate
MIN_EVENNESS = 0.55  # the quietest second against the liveliest
MAX_SWAY_DEG = 6.0

_RATES_HZ = np.arange(0.75, 3.01, 0.125)
_TAPER = np.hanning(WINDOW_S * RATE_HZ)
_PHASES = 2 * np.pi * np.outer(np.arange(len(_TAPER)) / RATE_HZ, _RATES_HZ)
_AMPLITUDES = np.hstack([np.cos(_PHASES), -np.sin(_PHASES)]) * (2 * _TAPER / _TAPER.sum())[:, None]


@dataclass(frozen=True, slots=True)
class Gait:
    """What each window says. `forward` is a noisy vote, and means something only if `walking`."""

    walking: NDArray[np.bool_]
    up: Floats
    forward: Floats


def find_gait(windows_mps2: NDArray[np.floating]) -> Gait:
    """Judge windows of trunk acceleration, shape (n, 3, WINDOW_S * RATE_HZ).

    A walker vaults over each leg, and so speeds up while dropping. Forward is therefore the level
    direction whose acceleration leads the vertical one by a quarter of a step.
    """
    count = len(windows_mps2)
    acc_g = windows_mps2.astype(float) / GRAVITY_MPS2
    each_second = acc_g.reshape(count, 3, WINDOW_S, RATE_HZ).mean(axis=3)
    mean = each_second.mean(axis=2)
    up = unit(mean)
    swing = acc_g - mean[:, :, None]
    vertical = np.einsum("nc,nct->nt", up, swing)

    parts = (swing.reshape(3 * count, -1) @ _AMPLITUDES).reshape(count, 3, 2, -1)
    spectrum = parts[:, :, 0] + 1j * parts[:, :, 1]
    vertical_spectrum = np.einsum("nc,ncf->nf", up, spectrum)
    rows, peak = np.arange(count), np.abs(vertical_spectrum).argmax(axis=1)
    bounce = vertical_spectrum[rows, peak]
    bounce_g, step_rate_hz = np.abs(bounce), _RATES_HZ[peak]

    # Averaging by threes leaves heel strikes out of the power that the rhythm is compared with.
    power = vertical.reshape(count, -1, 3).mean(axis=2).var(axis=1)
    liveliness = vertical.reshape(count, WINDOW_S, -1).std(axis=2)
    steadiness = np.einsum("nc,nsc->ns", up, unit(each_second.transpose(0, 2, 1))).min(axis=1)
    walking = (
        (BOUNCE_G[0] < bounce_g)
        & (bounce_g < BOUNCE_G[1])
        & (STEP_RATE_HZ[0] < step_rate_hz)
        & (step_rate_hz < STEP_RATE_HZ[1])
        & (bounce_g**2 / 2 > MIN_RHYTHM * power)
        & (liveliness.min(axis=1) > MIN_EVENNESS * liveliness.max(axis=1))
        & (steadiness > np.cos(np.radians(MAX_SWAY_DEG)))
    )
    leading = (spectrum[rows, :, peak] * np.conj(1j * bounce)[:, None]).real
    return Gait(walking, up, leading / np.maximum(bounce_g, BOUNCE_G[0])[:, None] ** 2)


def unit(vectors: NDArray[np.floating]) -> Floats:
    """Scale the last axis to length one. A zero vector stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=float)
