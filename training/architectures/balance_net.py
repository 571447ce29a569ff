"""The injury-risk network. It sees only lengths and angles, so the mounting cannot matter."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from firmware_bridge.samples import GRAVITY_MPS2
from training.architectures.parts import DilatedStack, Filter, dot, length, squash, trim

CHANNELS = (
    *("acc_x_mps2", "acc_y_mps2", "acc_z_mps2"),
    *("gyr_x_radps", "gyr_y_radps", "gyr_z_radps"),
    *("up_x", "up_y", "up_z"),
    "has_gyro",
)
HOP = 2  # samples at 50 Hz
FEATURE_COUNT = 15
# In steps: how long ago the tilts were that the present one is compared with.
TILT_LAGS = (3, 10, 25, 50)
DROP_STEPS = 15


class BalanceFeatures(nn.Module):
    """Causal features at 25 Hz."""

    past_samples = HOP * max(TILT_LAGS)

    def __init__(self) -> None:
        super().__init__()
        self.recent_sum = Filter(torch.linspace(0.3, 1, DROP_STEPS) * HOP / 50, channels=1)

    def forward(self, lower_back: Tensor) -> Tensor:
        acc_g, has_gyro = lower_back[:, 0:3] / GRAVITY_MPS2, lower_back[:, 9:10]
        gyr, up = lower_back[:, 3:6], lower_back[:, 6:9]
        vertical, turning = dot(acc_g, up), dot(gyr, up)
        force = length(acc_g)
        at_50_hz = [force - 1, vertical - 1, length(acc_g - vertical * up)]
        at_50_hz += [length(gyr - turning * up) / 4, turning.abs() / 4, has_gyro / 2]
        now = functional.avg_pool1d(torch.cat(at_50_hz, 1), HOP)
        acc_g, up = functional.avg_pool1d(acc_g, HOP), up[..., HOP - 1 :: HOP]

        past = max(TILT_LAGS)
        features = [trim(now, past, 0), trim(functional.max_pool1d(force, HOP) - 1, past, 0)]
        features += [length(trim(up, past, 0) - trim(up, past - lag, lag)) for lag in TILT_LAGS]
        features.append(length(trim(acc_g, past, 0) - trim(acc_g, past - 1, 1)))
        # Without a gyroscope, the earlier tilt is the better guide to which way is down.
        features.append(dot(trim(acc_g, past, 0), trim(up, past - 15, 15)) - 1)
        for row in (0, 1):
            features.append(
                3 * trim(self.recent_sum(now[:, row : row + 1]), past - DROP_STEPS + 1, 0)
            )
        return squash(2 * torch.cat(features, 1))


class BalanceNet(nn.Module):
    """Logits for falling, stumble and fallen, 25 times a second, from the past alone."""

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.entry = nn.Sequential(
            nn.Conv1d(FEATURE_COUNT, width, 1), nn.BatchNorm1d(width), nn.ReLU()
        )
        self.stack = DilatedStack(width, centred=(), backward=(1, 2, 4, 8, 16, 24))
        self.exit = nn.Sequential(
            nn.Dropout(0.1), nn.Conv1d(width, width, 1), nn.ReLU(), nn.Conv1d(width, 3, 1)
        )

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.exit(self.stack(self.entry(features)))
        return logits
