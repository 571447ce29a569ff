"""The injury-risk model: SisFall's falls and stumbles against everything else people do."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from edge_agent.detection.balance import LABELS
from edge_agent.detection.windows import Windows
from edge_agent.sensing.resampling import RATE_HZ
from models_onnx.card import Contract, Input
from training.architectures import balance_net
from training.architectures.balance_net import BalanceFeatures, BalanceNet
from training.architectures.parts import TwoStage
from training.datasets.sisfall_labels import LYING_DOWN, STUMBLE
from training.datasets.trial import Span, Trial
from training.motion.clip import Clip, clips_of
from training.motion.other_sensor import Device
from training.recipes.fitting import Labels, Tape, features_of, fit
from training.recipes.wearing import UNLABELLED, labels_at, wear

STEPS = 5000
CROP_STEPS = 110
MINE_EVERY = 500
COLLAPSE_INTO_CHAIR = "D11"
COPIES = {"fall": 8, "stumble": 40, "lying_down": 10, "sisfall": 2, "hapt": 2, "harth": 3}

CONTRACT = Contract(
    task="injury_risk",
    view="wearable",
    frame="sensor",
    inputs=(Input(name="lower_back", channels=balance_net.CHANNELS, rate_hz=RATE_HZ),),
    window_s=(BalanceFeatures.past_samples + balance_net.HOP * (BalanceNet().stack.past_steps + 1))
    / RATE_HZ,
    hop_s=balance_net.HOP / RATE_HZ,
    lookahead_s=0,
    slides=True,
    labels=LABELS,
)


def train(trials: Sequence[Trial], seed: int, effort: float = 1.0) -> TwoStage:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    features, network = BalanceFeatures(), BalanceNet()
    tape = Tape(_examples(trials, features, rng, effort), stride=1)
    labels = tape.labels.numpy()[:, : len(tape)]
    onsets = np.diff((labels == 1).astype(np.int8), axis=1, prepend=0) == 1
    falls, stumbles = np.flatnonzero(onsets[0]), np.flatnonzero(onsets[1])
    # Stillness teaches nothing, and the agent does not run the model there.
    force = tape.features[6, tape.context :].numpy()
    lively = np.flatnonzero((labels == 0).any(axis=0) & (np.abs(force) > 0.35))
    hard = lively

    def loss_at(step: int) -> Tensor:
        nonlocal hard
        if step and step % MINE_EVERY == 0:
            hard = _hardest(network, tape)
        starts = [
            rng.choice(falls, 14) - rng.integers(0, 15, 14),
            rng.choice(stumbles, 6) - rng.integers(0, 60, 6),
            rng.choice(lively, 14) - rng.integers(0, CROP_STEPS, 14),
            rng.choice(hard, 14) - rng.integers(20, CROP_STEPS - 20, 14),
        ]
        crops, targets = tape.crops(np.concatenate(starts), CROP_STEPS)
        return _event_loss(network(crops), targets)

    fit(network, loss_at, max(20, round(STEPS * effort)), "injury risk")
    return TwoStage(features, network).eval()


def _event_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Judge as the agent will be judged: one high score makes an event, true or false."""

    def peak(label: int) -> tuple[Tensor, Tensor]:
        chosen = labels == label
        return logits.masked_fill(~chosen, -30).logsumexp(2), chosen.sum(2)

    (true_peak, true_steps), (false_peak, _) = peak(1), peak(0)
    # The mean, unlike the sum, asks for a run of high scores: earlier, and less by luck.
    missed = functional.softplus(true_steps.clamp(min=1).log() - true_peak) * (true_steps > 0)
    return (missed.sum() + functional.softplus(false_peak - 1).sum()) / len(logits)


@torch.no_grad()
def _hardest(network: BalanceNet, tape: Tape, block: int = 50) -> NDArray[np.int64]:
    """Where on the tape each output is most wrongly sure."""
    network.eval()
    peaks = []
    piece = 40 * block
    starts = np.arange(0, len(tape) - piece + 1, piece)
    for batch in np.array_split(starts, len(starts) // 16 + 1):
        crops, labels = tape.crops(batch, piece)
        wrong = network(crops).masked_fill(labels != 0, -30).transpose(0, 1)
        peaks.append(wrong.reshape(len(LABELS), -1, block).amax(2))
    network.train()
    scores = torch.cat(peaks, 1)
    worst = scores.topk(scores.shape[1] // 150 + 1).indices.flatten().numpy()
    return np.asarray(worst * block + block // 2)


def _examples(
    trials: Sequence[Trial], features: BalanceFeatures, rng: np.random.Generator, effort: float
) -> Iterator[tuple[Tensor, Labels]]:
    windows = Windows(CONTRACT)
    for trial in trials:
        kind = _kind_of(trial)
        for whole in clips_of(trial, rate_hz=200 if trial.dataset == "sisfall" else RATE_HZ):
            for _ in range(max(1, round(COPIES[kind] * effort))):
                for clip in _variations(Clip(whole.trunk, balance=whole.balance), kind, rng):
                    stretch = wear(clip.sensed(), Device.random(rng), "assumed", rng)
                    steps = windows.steps_ready(stretch)
                    newest_s = (np.arange(1, steps + 1) * windows.hop - 1) / RATE_HZ
                    labels = _labels(newest_s, clip.balance)
                    if trial.task == COLLAPSE_INTO_CHAIR:
                        labels[:2] = UNLABELLED  # no fall, but fairly called unsteady
                    yield features_of(features, windows.along(stretch, 0, steps)), labels


def _kind_of(trial: Trial) -> str:
    if trial.balance:
        return "stumble" if trial.task == STUMBLE else "fall"
    return "lying_down" if trial.task in LYING_DOWN else trial.dataset


def _variations(clip: Clip, kind: str, rng: np.random.Generator) -> Iterator[Clip]:
    if clip.balance:
        end_s = clip.balance[0].end_s
        clip = clip.cut(end_s - rng.uniform(2, 6.5), end_s + (5 if kind == "fall" else 3))
        # Frail people, and mattresses, make for softer falls than these young actors took.
        softer = rng.uniform(0.7, 1.1)
        yield clip.slowed(rng.uniform(0.92, 1.15)).altered(lambda motion: motion.weakened(softer))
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
        else:
            for row in (falling, stumble):
                row.append(Span(span.start_s - 0.7, np.inf, "either"))
            stumble.append(Span(span.middle_s, span.middle_s + 1.2, "yes"))
    return np.array([labels_at(time_s, row, ("no", "yes")) for row in rows])
