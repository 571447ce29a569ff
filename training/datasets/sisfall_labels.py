"""When things happen within a SisFall trial.

The publisher names each trial's script ("sit, wait, stand up") and gives no times. These rules
find the times in the signal, using the whole trial and its script, which no model is given.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from firmware_bridge.samples import GRAVITY_MPS2, Chunk, Floats
from training.datasets.trial import Span, Spans

STEADY = {"D01": "walking", "D02": "walking", "D03": "other", "D04": "other"}
SLOW_TRANSFERS = ("D07", "D09")
QUICK_TRANSFERS = ("D08", "D10")
LYING_DOWN = ("D12", "D13")
SQUAT, BEND, STUMBLE, JUMP = "D15", "D16", "D18", "D19"
STAIRS = ("D05", "D06")
ROLLING_OVER = "D14"

LOSS_OF_BALANCE_S = 0.6
STUMBLE_HALF_S = 0.5
FLAT_G = 0.35  # along the body; a few falls end slumped rather than lying


def label_trial(task: str, chunk: Chunk) -> tuple[Spans, Spans, Spans]:
    """The trial's activities, movements and losses of balance."""
    end_s = float(chunk.time_s[-1])
    nothing = (Span(0, end_s, "none"),)
    if task.startswith("F"):
        return _fall(chunk)
    if task == STUMBLE:
        peak_s = peak_time_s(chunk)
        return (), nothing, (Span(peak_s - STUMBLE_HALF_S, peak_s + STUMBLE_HALF_S, "stumble"),)
    if task in STEADY:
        return (Span(2, end_s - 2, STEADY[task]),), nothing, ()
    if task == ROLLING_OVER:
        return (Span(0, end_s, "lying"),), nothing, ()
    if task in (*STAIRS, JUMP):
        return (), nothing, ()
    if task in (*SLOW_TRANSFERS, *QUICK_TRANSFERS, *LYING_DOWN, SQUAT, BEND):
        return *_there_and_back(task, chunk), ()
    return (), (), ()


def _fall(chunk: Chunk) -> tuple[Spans, Spans, Spans]:
    impact_s, end_s = peak_time_s(chunk), float(chunk.time_s[-1])
    flat = chunk.acc_mps2[-1, 0] < FLAT_G * GRAVITY_MPS2
    return (
        (Span(impact_s + 0.5, end_s, "lying"),) if flat else (),
        (Span(impact_s - 2 * LOSS_OF_BALANCE_S, end_s, "none"),),
        (Span(impact_s - LOSS_OF_BALANCE_S, impact_s, "falling"),),
    )


def _there_and_back(task: str, chunk: Chunk) -> tuple[Spans, Spans]:
    """Label a script that moves, waits and moves back."""
    end_s = float(chunk.time_s[-1])
    bursts = _two_bursts_s(chunk)
    if bursts is None:
        return (), ()
    (t0, t1), (t2, t3) = bursts
    if task in LYING_DOWN:
        postures = (Span(0, t0, "sitting"), Span(t1, t2, "lying"), Span(t3, end_s, "sitting"))
        return postures, (Span(0, end_s, "none"),)
    before, after = Span(0, t0, "none"), Span(t3, end_s, "none")
    if task in (SQUAT, BEND):
        return (Span(0, end_s, "standing"),), (
            before,
            Span(t0, t1, "bend_down"),
            Span(t1, t2, "none"),
            Span(t2, t3, "bend_up"),
            after,
        )
    # A posture changes when the seat is reached, late in sitting down and early in rising.
    seated_s, risen_s = t0 + 0.6 * (t1 - t0), t2 + 0.4 * (t3 - t2)
    return (
        Span(0, seated_s, "standing"),
        Span(seated_s, risen_s, "sitting"),
        Span(risen_s, end_s, "standing"),
    ), (
        before,
        Span(t0, t1, "stand_to_sit"),
        Span(t1, t2, "none"),
        Span(t2, t3, "sit_to_stand"),
        after,
    )


def _two_bursts_s(chunk: Chunk) -> tuple[tuple[float, float], tuple[float, float]] | None:
    """The two stretches of turning on either side of the wait; None if there is no clear wait."""
    assert chunk.gyr_radps is not None
    turning = np.linalg.norm(chunk.gyr_radps - np.median(chunk.gyr_radps, axis=0), axis=1)
    speed = _smooth(chunk, turning, 0.2)
    # The wait is the quietest moment with a good share of the movement on both sides of it.
    effort = np.maximum(speed - np.quantile(speed, 0.3), 0)
    share = np.cumsum(effort) / effort.sum()
    between = np.flatnonzero((share > 0.25) & (share < 0.75))
    wait = between[np.argmin(_smooth(chunk, speed, 0.3)[between])]
    if effort[wait] > 0.5 * min(effort[:wait].max(), effort[wait:].max()):
        return None
    bursts = []
    for side in (slice(0, wait), slice(wait, None)):
        strong = np.maximum(effort[side] - 0.12 * effort[side].max(), 0)
        first, last = np.searchsorted(np.cumsum(strong) / strong.sum(), (0.004, 0.99))
        bursts.append((float(chunk.time_s[side][first]), float(chunk.time_s[side][last])))
    return bursts[0], bursts[1]


def peak_time_s(chunk: Chunk) -> float:
    force_g = np.linalg.norm(chunk.acc_mps2, axis=1) / GRAVITY_MPS2
    return float(chunk.time_s[np.argmax(force_g)])


def _smooth(chunk: Chunk, values: Floats, sigma_s: float) -> Floats:
    period_s = float(chunk.time_s[1] - chunk.time_s[0])
    return gaussian_filter1d(values, sigma_s / period_s)
