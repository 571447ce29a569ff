"""How a model is made, and what its card says of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from torch import nn

from models_onnx.card import Contract
from training.datasets.trial import Role, Trial

SHARED_LIMITS = (
    "Not a medical device. Nobody in the training or test data is known to have had chronic pain.",
    "For a sensor on the lower back or at the waist.",
)


@dataclass(frozen=True)
class Recipe:
    """`train` takes trials, a seed, and the share of the full number of examples and steps."""

    contract: Contract
    train: Callable[[Sequence[Trial], int, float], nn.Module]
    description: str
    limits: tuple[str, ...]
    learns_from: tuple[Role, ...] = ("train", "choose")
