"""Pieces shared by the networks. Tensors are (batch, channel, time), and nothing pads in time."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional


class Filter(nn.Module):
    """A fixed filter, applied to each channel alone."""

    weights: Tensor

    def __init__(self, kernel: Tensor, channels: int) -> None:
        super().__init__()
        self.register_buffer("weights", kernel.repeat(channels, 1, 1))

    def forward(self, signal: Tensor) -> Tensor:
        return functional.conv1d(signal, self.weights, groups=len(self.weights))


def bell(length: int) -> Tensor:
    """A smoothing kernel that sums to one."""
    kernel = torch.hann_window(length + 2, periodic=False)[1:-1]
    return kernel / kernel.sum()


def velocity_kernel(half_length: int, period_s: float) -> Tensor:
    """Velocity at the centre, less its mean on either side. A constant offset gives zero."""
    ramp = torch.arange(1, half_length + 1) / (half_length + 1)
    return torch.cat([ramp, torch.zeros(1), -ramp.flip(0)]) * period_s / 2


def length(vectors: Tensor) -> Tensor:
    return torch.sqrt((vectors * vectors).sum(1, keepdim=True) + 1e-6)


def dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(1, keepdim=True)


def squash(values: Tensor) -> Tensor:
    """Linear near zero and gentler beyond one, so that both a shuffle and a fall can be seen."""
    return values / torch.sqrt(1 + values.abs())


def trim(signal: Tensor, start: int, end: int) -> Tensor:
    return signal[..., start : -end or None]


class DilatedStack(nn.Module):
    """Residual convolutions of width three, each reaching further than the last.

    Args:
        centred: Dilations of the layers that look both ways.
        backward: Dilations of the later layers, which look only into the past.
    """

    def __init__(self, width: int, centred: Sequence[int], backward: Sequence[int]) -> None:
        super().__init__()
        self.trims = [(d, d) for d in centred] + [(2 * d, 0) for d in backward]
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Conv1d(width, width, 3, dilation=d), nn.BatchNorm1d(width), nn.ReLU())
            for d in (*centred, *backward)
        )
        self.past_steps = sum(start for start, _ in self.trims)
        self.future_steps = sum(centred)

    def forward(self, hidden: Tensor) -> Tensor:
        for layer, (start, end) in zip(self.layers, self.trims, strict=True):
            hidden = trim(hidden, start, end) + layer(hidden)
        return hidden


class TwoStage(nn.Module):
    """Fixed features, then a learnt network. Training computes the features once."""

    def __init__(self, features: nn.Module, network: nn.Module) -> None:
        super().__init__()
        self.features, self.network = features, network

    def forward(self, *signals: Tensor) -> Tensor | tuple[Tensor, ...]:
        outputs: Tensor | tuple[Tensor, ...] = self.network(self.features(*signals))
        return outputs
