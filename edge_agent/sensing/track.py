"""The recent signal of one sensor, addressed by grid index."""

import numpy as np
from numpy.typing import NDArray

from edge_agent.sensing.resampling import RATE_HZ

Columns = NDArray[np.float32]

# The names that a model's card may ask for. `present` is 0, like all the rest, where a sensor
# is missing. `knows_up` is 0 when upright is assumed, 0.5 when given and 1 when learnt.
CHANNELS = (
    *("acc_x_mps2", "acc_y_mps2", "acc_z_mps2"),
    *("gyr_x_radps", "gyr_y_radps", "gyr_z_radps"),
    *("up_x", "up_y", "up_z"),
    *("has_gyro", "present", "knows_up", "knows_forward", "lag_s"),
)
ACC, GYR, UP, VECTORS = slice(0, 3), slice(3, 6), slice(6, 9), slice(0, 9)
HAS_GYRO, PRESENT, KNOWS_UP, KNOWS_FORWARD, LAG = range(9, 14)

HISTORY_SAMPLES = 45 * RATE_HZ
LONGEST_SKIP_SAMPLES = 1800 * RATE_HZ


class Track:
    """Holds the latest addition whole, and `HISTORY_SAMPLES` before it."""

    def __init__(self, first: int = 0) -> None:
        self.end = first
        self._columns: Columns = np.zeros((len(CHANNELS), 0), np.float32)

    def forget_old(self) -> None:
        self._columns = self._columns[:, -HISTORY_SAMPLES:]

    def add(self, first: int, columns: Columns) -> None:
        """Append at `first`; whatever was skipped reads as missing."""
        if not 0 <= first - self.end <= LONGEST_SKIP_SAMPLES:
            self._columns = self._columns[:, :0]
        skipped = np.zeros((len(CHANNELS), first - self.end if len(self) else 0), np.float32)
        self._columns = np.concatenate([self._columns, skipped, columns], axis=1)
        self.end = first + columns.shape[1]

    def __len__(self) -> int:
        return len(self._columns[0])

    def read(self, first: int, last: int, *, hold_ends: bool = False) -> Columns:
        """Samples [first, last). Beyond the track they are missing, or repeat its ends."""
        start = self.end - len(self)
        if start <= first and last <= self.end:
            return self._columns[:, first - start : last - start]
        if not len(self):
            return np.zeros((len(CHANNELS), last - first), np.float32)
        wanted = np.arange(first - start, last - start)
        columns = self._columns.take(wanted, axis=1, mode="clip")
        if not hold_ends:
            columns[:, (wanted < 0) | (wanted >= len(self))] = 0
        return columns
