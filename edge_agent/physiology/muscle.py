"""The sEMG envelope of one site, and the flexion-relaxation ratio.

The envelope is the RMS of a band of the spectrum, in overlapping Hann windows. That needs no
filter with a memory, so it is exact from the first window after a break.
"""

import math
from functools import lru_cache
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from edge_agent.physiology.cells import SLACK_S, Batch, Cells
from edge_agent.physiology.log import Log
from firmware_bridge.samples import Floats

RATE_HZ = 10
WINDOW_S = 0.4  # whole cycles of both 50 and 60 Hz, so hum stays in three bins
BAND_HZ = (30.0, 450.0)  # movement and most of the heart's signal lie below
HUM_HZ = (50, 60, 100, 120, 150, 180, 250, 300)
FEWEST_SAMPLES, LONGEST_STEP_S = 40, 0.015
WINDOWS_AT_ONCE = 256  # stays in the processor's cache

FLAT_UV, LARGEST_UV = 0.3, 3000.0
RAIL_MV = 1.0  # three equal samples beyond this are clipped
LOOSE_HUM_UV, LOOSE_HUM_TIMES = 300.0, 5.0

PEAK_SPAN_S = 1.0
COVERED = 0.8


class MuscleMeter:
    def __init__(self) -> None:
        self.envelope_uv = Log(1)  # at the middle of each window
        self._cells = Cells(RATE_HZ, keep_s=WINDOW_S + 0.1)

    def push(self, time_s: Floats, values: Floats) -> None:
        if not (batch := self._cells.push(time_s, values)):
            return
        sizes = _window_sizes(batch)
        sound = _unbroken(batch, sizes)
        values_mv = batch.values.astype(np.float32)
        squares_mv2 = np.zeros((len(sizes), 2))
        for size in set(sizes[sound].tolist()):
            taper, weights = _analysis(size)
            windows = sliding_window_view(values_mv, size)
            rows = np.flatnonzero(sound & (sizes == size))
            for some in np.split(rows, range(WINDOWS_AT_ONCE, len(rows), WINDOWS_AT_ONCE)):
                parts = np.fft.rfft(windows[batch.ends[some] - size] * taper).view(float)
                squares_mv2[some] = np.square(parts, out=parts) @ weights
        muscle_uv, hum_uv = 1000 * np.sqrt(squares_mv2.T)
        loose = hum_uv > np.maximum(LOOSE_HUM_UV, LOOSE_HUM_TIMES * muscle_uv)
        good = (muscle_uv > FLAT_UV) & (muscle_uv < LARGEST_UV) & ~loose
        self.envelope_uv.add(batch.edges_s[good] - WINDOW_S / 2, muscle_uv[good])

    def measure(self, start_s: Floats, end_s: Floats) -> dict[str, Floats]:
        # Half the span, or 5 s of a long one: a loose electrode has sound moments too.
        fewest = np.minimum((end_s - start_s) / 2, 5) * RATE_HZ
        return {"emg_uv": self.envelope_uv.means(start_s, end_s, fewest)}

    def flexion_relaxation(self, start_s: float, bottom_s: float, end_s: float) -> float:
        """The busiest second on the way down, over the median at the bottom; NaN if unmeasured."""
        _, down_uv = self.envelope_uv.between(start_s, bottom_s)
        _, bottom_uv = self.envelope_uv.between(bottom_s, end_s)
        spans = ((down_uv, bottom_s - start_s), (bottom_uv, end_s - bottom_s))
        if any(len(seen) < max(1, COVERED * span_s * RATE_HZ) for seen, span_s in spans):
            return math.nan
        seconds = sliding_window_view(down_uv**2, min(len(down_uv), round(PEAK_SPAN_S * RATE_HZ)))
        # numpy's median would load a megabyte of masked arrays.
        return math.sqrt(seconds.mean(axis=1).max()) / float(median(bottom_uv))


def _window_sizes(batch: Batch) -> NDArray[np.intp]:
    """The samples in each window. Near a round rate, the difference is jitter in their times."""
    sizes = batch.ends - batch.time_s.searchsorted(batch.edges_s - WINDOW_S - SLACK_S)
    round_sizes = (sizes + 10) // 20 * 20
    return np.where(np.abs(sizes - round_sizes) <= np.maximum(1, sizes // 100), round_sizes, sizes)


def _unbroken(batch: Batch, sizes: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Whether each window is whole, with no hole and no missing or clipped sample."""
    time_s, values_mv, edges_s, ends = batch
    starts = ends - sizes
    faulty = ~np.isfinite(values_mv)
    faulty[:-1] |= np.diff(time_s) > LONGEST_STEP_S
    same = values_mv[1:] == values_mv[:-1]
    thrice = np.flatnonzero(same[1:] & same[:-1]) + 2
    faulty[thrice[np.abs(values_mv[thrice]) > RAIL_MV]] = True
    faults = np.flatnonzero(faulty)
    return np.asarray(
        (faults.searchsorted(starts) == faults.searchsorted(ends))
        & (sizes >= FEWEST_SAMPLES)
        & (starts >= 0)
        & (np.abs(edges_s - time_s[starts.clip(0)] - WINDOW_S) < LONGEST_STEP_S)
    )


@lru_cache(maxsize=32)
def _analysis(size: int) -> tuple[Floats, Floats]:
    """A taper, and weights that sum a squared spectrum to the mean squares of muscle and hum.

    The bins that hum may be in are filled from their neighbours, so its removal costs no power.
    """
    taper = np.hanning(size + 1)[:-1]
    bins = np.arange(size // 2 + 1)
    band = (bins >= BAND_HZ[0] * WINDOW_S) & (bins <= BAND_HZ[1] * WINDOW_S)
    # At a low rate, hum folds back into the band.
    hum_bins = np.abs((np.multiply(HUM_HZ, WINDOW_S) + size / 2) % size - size / 2)
    hum = band & (np.abs(bins[:, None] - hum_bins).min(axis=1) < 1.5)
    clean = np.flatnonzero(band & ~hum)
    muscle = np.zeros(len(bins))
    muscle[clean] = [np.interp(bins[band], clean, clean == one).sum() for one in clean]
    weights = np.column_stack([muscle, hum]) * 2 / (size * (taper**2).sum())
    return taper, weights.repeat(2, axis=0)  # for the real and the imaginary part
