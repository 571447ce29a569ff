"""Steady walking, recognised without knowing how the sensor is worn."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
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
_AMPLITUDES = np.exp(-1j * _PHASES) * (2 * _TAPER / _TAPER.sum())[:, None]
_MEAN_OF_SECOND = np.full(RATE_HZ, 1 / RATE_HZ)


@dataclass(frozen=True, slots=True)
class Gait:
    """The windows that hold steady walking, with the vertical and a noisy vote for forward."""

    windows: NDArray[np.intp]
    up: Floats
    forward: Floats


def find_gait(acc_mps2: NDArray[np.floating]) -> Gait:
    """Judge whole seconds of trunk acceleration, shape (3, n), in a window from each second.

    A walker vaults over each leg, and so speeds up while dropping. Forward is therefore the level
    direction whose acceleration leads the vertical one by a quarter of a step.
    """
    seconds_g = acc_mps2.reshape(3, -1, RATE_HZ).astype(float) / GRAVITY_MPS2
    count = seconds_g.shape[1] - WINDOW_S + 1
    each_second = (seconds_g @ _MEAN_OF_SECOND).T[np.arange(count)[:, None] + np.arange(WINDOW_S)]
    mean = each_second.sum(axis=1) / WINDOW_S
    up = unit(mean)
    windows_g = sliding_window_view(seconds_g.reshape(3, -1), len(_TAPER), axis=1)[:, ::RATE_HZ]
    vertical = np.einsum("nc,cnt->nt", up, windows_g) - (up * mean).sum(axis=1, keepdims=True)

    spectrum = (vertical @ _AMPLITUDES.view(float)).view(complex)
    peak = np.abs(spectrum).argmax(axis=1)
    bounce = spectrum[np.arange(count), peak]
    bounce_g, step_rate_hz = np.abs(bounce), _RATES_HZ[peak]

    if not (bounce_g > BOUNCE_G[0]).any():  # as for most of a day
        return Gait(peak[:0], up[:0], up[:0])

    # Averaging by threes leaves heel strikes out of the power that the rhythm is compared with.
    power = ((vertical[:, 0::3] + vertical[:, 1::3] + vertical[:, 2::3]) / 3).var(axis=1)
    liveliness = vertical.reshape(count, WINDOW_S, -1).std(axis=2)
    steadiness = np.einsum("nc,nsc->ns", up, unit(each_second)).min(axis=1)
    walking = (
        (BOUNCE_G[0] < bounce_g)
        & (bounce_g < BOUNCE_G[1])
        & (STEP_RATE_HZ[0] < step_rate_hz)
        & (step_rate_hz < STEP_RATE_HZ[1])
        & (bounce_g**2 / 2 > MIN_RHYTHM * power)
        & (liveliness.min(axis=1) > MIN_EVENNESS * liveliness.max(axis=1))
        & (steadiness > np.cos(np.radians(MAX_SWAY_DEG)))
    )
    found = np.flatnonzero(walking)
    ahead = (
        _AMPLITUDES.T[peak[found]] * (np.conj(1j * bounce[found]) / bounce_g[found] ** 2)[:, None]
    )
    swing = windows_g[:, found] - mean.T[:, found, None]
    return Gait(found, up[found], np.einsum("cnt,nt->nc", swing, ahead.real))


def unit(vectors: NDArray[np.floating]) -> Floats:
    """Scale the last axis to length one. A zero vector stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=float)
