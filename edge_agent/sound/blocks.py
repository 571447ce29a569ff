"""Samples, and the blocks that they come in."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Block = NDArray[np.float32]  # mono samples, full scale at ±1

RATE_HZ = 48_000


def frames_in(seconds: float) -> int:
    return round(seconds * RATE_HZ)


def silence(frame_count: int) -> Block:
    return np.zeros(frame_count, np.float32)


class Reader:
    """Hands out blocks of any size, from a source that makes pieces of a size that suits it."""

    def __init__(self, next_piece: Callable[[], Block]) -> None:
        self._next_piece = next_piece
        self._left = silence(0)

    def read(self, frame_count: int) -> Block:
        pieces, ready = [self._left], len(self._left)
        while ready < frame_count:
            pieces.append(self._next_piece())
            ready += len(pieces[-1])
        whole = np.concatenate(pieces) if len(pieces) > 1 else self._left
        self._left = whole[frame_count:]
        return whole[:frame_count]
