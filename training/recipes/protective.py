"""The protective model: real healthy movements against the same ones with guarding imposed.

Only movements at a natural pace (HAPT and HARTH) teach where the score crosses one half. SisFall's
were asked to be slow or quick, so they teach only that a guarded copy scores above its original;
which of the two a trial was asked to be is never used.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge_agent.detection.protective import LABEL
from edge_agent.detection.windows import Windows
from edge_agent.sensing.resampling import RATE_HZ
from models_onnx.card import Attention, Contract, Input
from training.architectures import protective_net
from training.architectures.parts import TwoStage
from training.architectures.protective_net import Committee, ProtectiveFeatures, ProtectiveNet
from training.datasets.trial import Span, Trial
from training.motion.clip import Clip, clips_of, straightened
from training.motion.guarding import Guarding
from training.motion.other_sensor import Device
from training.recipes.fitting import fit
from training.recipes.recipe import SHARED_LIMITS, Recipe
from training.recipes.wearing import random_source, wear

MEMBERS, STEPS = 3, 2000
PAIRS = {"natural_transfer": 5500, "walk": 2500, "paced": 6000}
BATCH_PAIRS, WINDOWS_EACH = 40, 3
CONTEXT_S, WALK_S = 3.0, 4.0
RANK_MARGIN = 2.0
SIZE_SD = 0.09

CONTRACT = Contract(
    task="protective",
    view="wearable",
    frame="body",
    inputs=(
        Input(name="lower_back", channels=protective_net.TRUNK_CHANNELS, rate_hz=RATE_HZ),
        Input(
            name="thigh",
            channels=protective_net.THIGH_CHANNELS,
            rate_hz=RATE_HZ,
            mask="present",
            only_for=("walk",),
        ),
    ),
    window_s=protective_net.WINDOW / RATE_HZ,
    hop_s=0.2,
    lookahead_s=protective_net.WINDOW / RATE_HZ / 2,
    slides=False,
    labels=(LABEL,),
    attention=Attention(output="attention", parts=protective_net.PARTS),
)


@dataclass(frozen=True)
class Pair:
    """Windows of a movement and of its guarded copy: (2, window, part, signal, time)."""

    features: Tensor
    natural: bool


def train(trials: Sequence[Trial], seed: int, effort: float = 1.0) -> TwoStage:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    features = ProtectiveFeatures()
    pairs = list(_pairs(trials, features, rng, effort))
    members = [_member(pairs, rng, effort) for _ in range(MEMBERS)]
    return TwoStage(features, Committee(members)).eval()


def _member(pairs: Sequence[Pair], rng: np.random.Generator, effort: float) -> ProtectiveNet:
    network = ProtectiveNet()

    def loss_at(_: int) -> Tensor:
        batch = [pairs[i] for i in rng.integers(0, len(pairs), BATCH_PAIRS)]
        windows = torch.stack([pair.features for pair in batch]).float()
        logits: Tensor = network(windows.flatten(0, 2))[0].reshape(len(batch), 2, -1).mean(2)
        plain, guarded = logits.unbind(1)
        natural = torch.tensor([pair.natural for pair in batch])
        # The last term keeps the scale from running away, so that slow people still differ.
        return (
            ((functional.softplus(plain) + functional.softplus(-guarded)) * natural).mean()
            + 0.5 * functional.softplus(RANK_MARGIN + plain - guarded).mean()
            + 0.004 * logits.square().mean()
        )

    fit(network, loss_at, max(20, round(STEPS * effort)), "protective")
    return network


def movement_clips(trials: Sequence[Trial], context_s: float = CONTEXT_S) -> dict[str, list[Clip]]:
    """One labelled movement to a clip, with what came before and after it."""
    clips: dict[str, list[Clip]] = {group: [] for group in PAIRS}
    for trial in straightened([trial for trial in trials if trial.movements]):
        natural = trial.dataset != "sisfall"
        for whole in clips_of(trial, RATE_HZ):
            # HARTH's few transfers are cut short by gaps, so it gives only walks.
            spans = [s for s in whole.movements if s.label != "none" and trial.dataset != "harth"]
            for walk in (span for span in whole.activities if span.label == "walking" and natural):
                starts_s = np.arange(walk.start_s + 1, walk.end_s - WALK_S - 1, 4 * WALK_S)
                spans += [Span(start_s, start_s + WALK_S, "walk") for start_s in starts_s]
            for span in spans:
                group = (
                    "walk" if span.label == "walk" else "natural_transfer" if natural else "paced"
                )
                quiet = (other for other in whole.movements if other.label == "none")
                clip = replace(whole, movements=(*quiet, span))
                clips[group].append(clip.cut(span.start_s - context_s, span.end_s + context_s))
    return clips


@torch.no_grad()
def _pairs(
    trials: Sequence[Trial], features: ProtectiveFeatures, rng: np.random.Generator, effort: float
) -> Iterator[Pair]:
    windows = Windows(CONTRACT)
    for group, clips in movement_clips(trials).items():
        for _ in range(round(PAIRS[group] * effort) if clips else 0):
            clip = clips[rng.integers(len(clips))]
            if rng.random() < 0.5:
                clip = clip.altered(lambda motion: motion.mirrored())
            if rng.random() < 0.5:
                clip = replace(clip, thigh=None)
            # A fifth of the natural movements are first moved well off their pace, and only ranked.
            natural = group != "paced" and rng.random() < 0.8
            slower = rng.lognormal(0, 0.04) if natural else rng.uniform(0.75, 1.3)
            smaller = rng.lognormal(0, 0.05)
            device, source, seed = (
                Device.random(rng),
                random_source(rng, starts_upright=True),
                rng.integers(2**32),
            )
            both = []
            for guarding in (Guarding(), Guarding.random(rng)):
                # Chairs and bodies differ, so size alone must not decide.
                copy = guarding.scaled(slower, smaller * rng.lognormal(0, SIZE_SD)).impose(clip)
                travel = rng.lognormal(0, SIZE_SD)
                copy = replace(copy, trunk=copy.trunk.weakened(travel))
                # The same seed gives both copies the same mounting, faults and window positions.
                same = np.random.default_rng(seed)
                shares = (np.arange(WINDOWS_EACH) + same.random(WINDOWS_EACH)) / WINDOWS_EACH
                stretch = wear(copy.sensed(), device, source, same)
                start_s, end_s, kind = copy.movements[-1]
                centres = np.round((start_s + shares * (end_s - start_s)) * RATE_HZ).astype(int)
                signals = windows.around(stretch, centres.tolist(), kind)
                both.append(features(*map(torch.from_numpy, signals.values())))
            yield Pair(torch.stack(both).half(), natural)


RECIPE = Recipe(
    CONTRACT,
    train,
    description=(
        "A proxy for protective behaviour: how much a movement resembles a healthy one that was "
        "made slower, smaller, hesitant and uneven, with attention over body parts and time."
    ),
    limits=(
        *SHARED_LIMITS,
        "A proxy, not validated on patients. It has seen no real guarding and no pain labels.",
        "Anyone who moves slowly scores higher, so it has no threshold across people. Compare a "
        "score only with the same person's usual for that kind of movement.",
        "Its bends were all made slowly on request, so a bend's score has meaning only as a rank.",
        "Attention shows where the network looked, not where it hurts.",
    ),
)
