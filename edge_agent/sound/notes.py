"""Tuned notes, worked out as they are played, so that none has to be kept.

A note is a sum of dying sine waves, each the imaginary part of exp(rate * frame). With its frames
laid out in rows, that is exp(rate * row's start) * exp(rate * place in the row). So one small
matrix product gives any stretch of it, for less than a single sine a sample would cost.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edge_agent.sound.blocks import RATE_HZ, Block, frames_in

ROW_FRAMES = 128
SHIMMER_DETUNING = 1.003
RELEASE_SHARE = 0.4  # of a note's length

Complexes = NDArray[np.complex128]


@dataclass(frozen=True)
class Timbre:
    harmonics: tuple[float, ...]  # relative amplitudes, from the fundamental up
    attack_s: float
    decay_s: float  # of the fundamental; the nth harmonic dies n times as fast
    shimmer: float = 0.0  # the amplitude of a twin tuned slightly sharp, which beats slowly


@dataclass(frozen=True)
class Note:
    """Slicing it gives samples, and `note[:]` is all of them.

    It peaks at 1 at most, and starts and ends at zero with zero slope, so it cannot click.
    """

    pitch: int  # MIDI number: 69 is 440 Hz
    length_s: float
    timbre: Timbre

    def __len__(self) -> int:
        return frames_in(self.length_s)

    def __getitem__(self, frames: slice) -> Block:
        first, last, _ = frames.indices(length := len(self))
        amplitudes, rates, across_a_row = _partials(self.pitch, self.timbre)
        at_row_starts = amplitudes * np.exp(np.arange(first, last, ROW_FRAMES)[:, None] * rates)
        rows = at_row_starts.astype(np.complex64).view(np.float32) @ across_a_row
        wave: Block = rows.ravel()[: last - first]
        if first < (attack := frames_in(self.timbre.attack_s)):
            wave[: attack - first] *= _ramp(first, min(last, attack), attack)
        if length - last < (release := round(RELEASE_SHARE * length)):
            falling = _ramp(length - last, min(length - first, release), release)[::-1]
            wave[len(wave) - len(falling) :] *= falling
        return wave


@lru_cache(maxsize=64)
def _partials(pitch: int, timbre: Timbre) -> tuple[Complexes, Complexes, Block]:
    """Their amplitudes, their rates a frame, and their course over one row."""
    twins = ((1.0, 1.0), (SHIMMER_DETUNING, timbre.shimmer))
    radians_per_s = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12)
    partials = [
        (share * amplitude, n * complex(-1 / timbre.decay_s, detuning * radians_per_s) / RATE_HZ)
        for detuning, share in twins
        for n, amplitude in enumerate(timbre.harmonics, start=1)
        if share * amplitude
    ]
    amplitudes, rates = np.transpose(partials)
    course = np.exp(rates[:, None] * np.arange(ROW_FRAMES))
    # Im(a * b) is Re(a) * Im(b) + Im(a) * Re(b), and a's two parts lie side by side.
    table = np.stack([course.imag, course.real], axis=1, dtype=np.float32)
    return amplitudes / amplitudes.sum(), rates, table.reshape(-1, ROW_FRAMES)


def _ramp(first: int, last: int, frame_count: int) -> Block:
    """A stretch of a smooth rise from 0 to 1."""
    gains = np.arange(first, last, dtype=np.float32)
    gains *= np.pi / 2 / frame_count
    np.sin(gains, out=gains)
    gains *= gains
    return gains
