"""The injury-risk model: SisFall's falls and stumbles against everything else people do."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from edge_agent.detection.balance import LABELS
from edge_agent.sensing.resampling import RATE_HZ
from models_onnx.card import Contract, Input
from training.architectures import balance_net
from training.architectures.balance_net import BalanceFeatures, BalanceNet
from training.architectures.parts import TwoStage
from training.datasets.trial import Trial
from training.recipes.fitting import Tape, fit
from training.recipes.injury_risk_examples import examples
from training.recipes.recipe import SHARED_LIMITS, Recipe

STEPS = 6000
CROP_STEPS = 110
MINE_EVERY = 500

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
    # Set on the people kept to choose, with a model that had not seen them.
    thresholds={"falling": 0.3, "stumble": 0.85, "fallen": 0.88},
)


def train(trials: Sequence[Trial], seed: int, effort: float = 1.0) -> TwoStage:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    features, network = BalanceFeatures(), BalanceNet()
    tape = Tape(examples(trials, CONTRACT, features, rng, effort), stride=1)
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


RECIPE = Recipe(
    CONTRACT,
    train,
    description=(
        "Loss of balance (falling, stumble) as it happens, and a fall (fallen) about two seconds "
        "after the impact. It sees only lengths and angles, so the mounting cannot matter."
    ),
    limits=(
        *SHARED_LIMITS,
        "The falls were acted onto mats, all but one person's by people aged 19 to 30. Real falls "
        "are often slower and softer, and a slide down a wall may be missed.",
        "A sensor that is dropped or thrown down can look like a fall.",
        "A fall is missed if the signal stops before the impact.",
        "The impact is taken as the moment of greatest force, so its time is model-labelled.",
    ),
)
