"""What the injury-risk model learns from: falls made softer, their look-alikes, and labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from edge_agent.detection.balance import LABELS
from edge_agent.detection.windows import Windows
from edge_agent.sensing.resampling import RATE_HZ
from models_onnx.card import Contract
from training.architectures.balance_net import BalanceFeatures
from training.datasets.label_rules import labels_at
from training.datasets.sisfall_labels import LYING_DOWN, QUICK_TRANSFERS, STUMBLE
from training.datasets.trial import Span, Trial
from training.motion.clip import Clip, clips_of
from training.motion.other_sensor import Device
from training.motion.splice import spliced
from training.recipes.fitting import Labels, features_of
from training.recipes.wearing import wear

COLLAPSE_INTO_CHAIR = "D11"
DROPS_ONTO_A_BED = 2000
COPIES = {"fall": 10, "stumble": 40, "lying_down": 10, "sisfall": 2, "hapt": 4, "harth": 3}


def examples(
    trials: Sequence[Trial],
    contract: Contract,
    features: BalanceFeatures,
    rng: np.random.Generator,
    effort: float,
) -> Iterator[tuple[Tensor, Labels]]:
    windows = Windows(contract)
    for clip in _clips(trials, rng, effort):
        stretch = wear(clip.sensed(), Device.random(rng), "assumed", rng)
        steps = windows.steps_ready(stretch)
        newest_s = (np.arange(1, steps + 1) * windows.hop - 1) / RATE_HZ
        yield (
            features_of(features, windows.along(stretch, 0, steps)),
            _labels(newest_s, clip.balance),
        )


def _clips(trials: Sequence[Trial], rng: np.random.Generator, effort: float) -> Iterator[Clip]:
    hard_seats, lying_downs = [], []
    for trial in trials:
        kind = _kind_of(trial)
        for clip in clips_of(trial, rate_hz=200 if trial.dataset == "sisfall" else RATE_HZ):
            if trial.task == COLLAPSE_INTO_CHAIR:
                clip = replace(clip, balance=(Span(0, clip.duration_s, "arguable"),))
            elif trial.task in QUICK_TRANSFERS and clip.activities:
                hard_seats.append(clip.cut(0, clip.movements[1].end_s))
            elif trial.task in LYING_DOWN and clip.activities:
                lying_downs.append(clip.cut(clip.activities[0].end_s, clip.activities[1].end_s))
            for _ in range(max(1, round(COPIES[kind] * effort))):
                yield from _variations(replace(clip, thigh=None), kind, rng)
    for _ in range(round(DROPS_ONTO_A_BED * effort) if hard_seats and lying_downs else 0):
        # Sitting down hard and rolling straight back has the impact and the posture of a fall.
        seat, lying = (clips[rng.integers(len(clips))] for clips in (hard_seats, lying_downs))
        drop = spliced(
            [seat.slowed(rng.uniform(0.85, 1)), lying.slowed(rng.uniform(0.8, 1.1))], rng
        )
        yield replace(drop, balance=(Span(0, drop.duration_s, "arguable"),))


def _kind_of(trial: Trial) -> str:
    if trial.balance:
        return "stumble" if trial.task == STUMBLE else "fall"
    return "lying_down" if trial.task in LYING_DOWN else trial.dataset


def _variations(clip: Clip, kind: str, rng: np.random.Generator) -> Iterator[Clip]:
    if kind in ("fall", "stumble"):
        end_s = clip.balance[0].end_s
        clip = clip.cut(end_s - rng.uniform(2, 6.5), end_s + (5 if kind == "fall" else 3))
        # Frail people, and mattresses, make for softer falls than these young actors took.
        clip = clip.slowed(rng.uniform(0.92, 1.15))
        trunk = clip.trunk.weakened(rng.uniform(0.7, 1.1))
        if kind == "fall" and rng.random() < 0.3:
            trunk = trunk.cushioned(rng.uniform(0.01, 0.04))
        yield replace(clip, trunk=trunk)
    elif kind == "lying_down":
        yield clip.slowed(rng.uniform(0.7, 1.05))  # quicker, as in dropping onto a bed
    else:
        for start_s in np.arange(0, clip.duration_s - 2, 100):
            part = clip.cut(start_s, start_s + 100)
            if part.trunk.level_acc_mps2.std() > 0.15:
                yield part.slowed(rng.uniform(0.85, 1.15))


def _labels(time_s: NDArray[np.float64], balance: Sequence[Span]) -> Labels:
    """For each output: 1 where it should fire at least once, 0 where it must not."""
    rows: list[list[Span]] = [[Span(-1, np.inf, "no")] for _ in LABELS]
    falling, stumble, fallen = rows
    for span in balance:
        if span.label == "falling":
            impact_s = span.end_s
            for row in (falling, stumble):
                row.append(Span(impact_s - 2.5, np.inf, "either"))
            falling.append(Span(impact_s - 0.3, impact_s - 0.06, "yes"))
            # A fall is not called until it is seen how the person has come to rest.
            fallen += [
                Span(impact_s + 1.2, np.inf, "either"),
                Span(impact_s + 2, impact_s + 3, "yes"),
            ]
            continue
        # An `arguable` span is no fall, but could fairly be called unsteady.
        for row in (falling, stumble):
            row.append(Span(span.start_s - 0.7, np.inf, "either"))
        if span.label == "stumble":
            stumble.append(Span(span.middle_s, span.middle_s + 1.2, "yes"))
    return np.array([labels_at(time_s, row, ("no", "yes")) for row in rows])
