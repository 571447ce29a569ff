"""The protective network, after BANet (Wang et al., ACII Workshops 2019).

As there, one encoder is shared by all parts, each part attends over time, and the parts then
compete for attention. Departures: convolutions replace the LSTMs; with one sensor the parts are
the trunk's planes of movement; a missing part is masked out of the attention.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from firmware_bridge.samples import GRAVITY_MPS2
from training.architectures.parts import Filter, bell, dot, length, squash

TRUNK_CHANNELS = (
    *("acc_x_mps2", "acc_y_mps2", "acc_z_mps2"),
    *("gyr_x_radps", "gyr_y_radps", "gyr_z_radps"),
    *("up_x", "up_y", "up_z"),
    *("has_gyro", "knows_forward"),
)
THIGH_CHANNELS = ("acc_x_mps2", "acc_y_mps2", "acc_z_mps2", "present")
PARTS = ("trunk_bend", "trunk_sway", "trunk_turn", "trunk_rise", "thigh")
SIGNALS = 4  # for each part; the last is 1 where the part is there
WINDOW = 150
POOL = 2


class ProtectiveFeatures(nn.Module):
    """Three signals and a mask for each part, at 25 Hz: (batch, part, signal, time)."""

    def __init__(self) -> None:
        super().__init__()
        # Little above 6 Hz is kept, so that a device's rate and noise tell the model nothing.
        self.calm = Filter(bell(7), channels=12)
        self.slow = Filter(bell(11), channels=6)

    def forward(self, lower_back: Tensor, thigh: Tensor) -> Tensor:
        vectors = _padded(torch.cat([lower_back[:, :9], thigh[:, :3]], 1), 3)
        acc, gyr, up, thigh_acc = functional.avg_pool1d(self.calm(vectors), POOL).chunk(4, 1)
        flags = functional.avg_pool1d(torch.cat([lower_back[:, 9:], thigh[:, 3:]], 1), POOL)
        has_gyro, knows_forward, has_thigh = (
            flags.amin(2, keepdim=True).expand_as(flags).chunk(3, 1)
        )
        gravity, thigh_gravity = self.slow(_padded(torch.cat([acc, thigh_acc], 1), 5)).chunk(2, 1)

        level = gravity / length(gravity)
        tilt, tilting = _centred(level), _rate(level)
        turning = dot(gyr, up)
        rise = _centred(length(acc)) / GRAVITY_MPS2
        jolt = (acc - gravity - dot(acc - gravity, level) * level) / GRAVITY_MPS2
        thigh_level = thigh_gravity / length(thigh_gravity)
        always = torch.ones_like(has_gyro)
        parts = [
            [3 * length(tilt), 2 * length(tilting), 2 * length(gyr - turning * up), always],
            [
                10 * length(jolt),
                10 * jolt[:, 2:] * knows_forward,
                10 * tilt[:, 1:2].abs() * knows_forward,
                always,
            ],
            [2 * turning.abs(), _rate(turning).abs() / 4, 2 * gyr[:, :1].abs(), has_gyro],
            [
                10 * rise,
                5 * _centred(rise.cumsum(2)) * GRAVITY_MPS2 * POOL / 50,
                _rate(rise),
                always,
            ],
            [
                5 * _centred(length(thigh_acc)) / GRAVITY_MPS2,
                length(_rate(thigh_level)),
                3 * length(_centred(thigh_level)),
                has_thigh,
            ],
        ]
        return torch.stack(
            [torch.cat([squash(torch.cat(p[:3], 1)) * p[3], p[3]], 1) for p in parts], 1
        )


class ProtectiveNet(nn.Module):
    """A logit for each window, and attention of shape (batch, part, step) that sums to one."""

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.entry = nn.Conv1d(len(PARTS) * SIGNALS, len(PARTS) * width, 9, 5, 2, groups=len(PARTS))
        self.encoder = nn.Sequential(
            nn.ReLU(),
            nn.Conv1d(width, width, 3, padding=1),
            nn.ReLU(),
            nn.Conv1d(width, width, 3, padding=2, dilation=2),
            nn.ReLU(),
        )
        self.time_attention = nn.Parameter(torch.zeros(len(PARTS), width, 1))
        self.part_attention = nn.Sequential(
            nn.Linear(len(PARTS) * width, width), nn.Tanh(), nn.Linear(width, len(PARTS))
        )
        self.exit = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(len(PARTS) * width, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        present = features[:, :, -1, 0]
        hidden = self.entry(features.flatten(1, 2))
        width, steps = hidden.shape[1] // len(PARTS), hidden.shape[2]
        hidden = self.encoder(hidden.reshape(-1, width, steps)).reshape(
            -1, len(PARTS), width, steps
        )
        over_time = (hidden * self.time_attention).sum(2).softmax(2)
        parts = (hidden * over_time[:, :, None]).sum(3) * present[..., None]
        # Bounded, so that no part can be starved of attention before it has learnt anything.
        bids = 1.5 * torch.tanh(self.part_attention(parts.flatten(1)))
        over_parts = (bids + 1e4 * (present - 1)).softmax(1)
        logits = self.exit((len(PARTS) * over_parts[..., None] * parts).flatten(1))
        return logits, over_parts[..., None] * over_time


class Committee(nn.Module):
    """The mean of several networks, which is steadier from one repetition to the next."""

    def __init__(self, members: Sequence[ProtectiveNet]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        outputs = zip(*(member(features) for member in self.members), strict=True)
        return tuple(torch.stack(each).mean(0) for each in outputs)


def _padded(signal: Tensor, samples: int) -> Tensor:
    return functional.pad(signal, (samples, samples), mode="replicate")


def _centred(signal: Tensor) -> Tensor:
    return signal - signal.mean(2, keepdim=True)


def _rate(signal: Tensor) -> Tensor:
    """Change per second."""
    wide = _padded(signal, 1)
    return (wide[..., 2:] - wide[..., :-2]) * 50 / (2 * POOL)
