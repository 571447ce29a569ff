"""The spoken lines, from the clips that `scripts/render-voice` made."""

import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import miniaudio
import numpy as np

from edge_agent.sound.blocks import RATE_HZ, Block, Reader, frames_in, silence

CLIPS = Path(__file__).with_name("clips")
INDEX = json.loads((CLIPS / "index.json").read_text())
ROUNDING_S = 0.005  # of the index's lengths
PIECE_FRAMES = 2400


class Speech:
    """One line, as loud as the others and peaking at 1 at most. It can be played once.

    It is decoded as it is sliced, since its samples are twenty times the size of its clip.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._packed = packed(name)
        self._reader = Reader(self._next_piece)

    def __len__(self) -> int:
        return frames_in(length_s(self.name) + ROUNDING_S)

    def __getitem__(self, frames: slice) -> Block:
        first, last, _ = frames.indices(len(self))
        return self._reader.read(last - first)

    @cached_property
    def _pieces(self) -> Any:
        form = miniaudio.SampleFormat.FLOAT32
        return miniaudio.stream_memory(self._packed, form, 1, RATE_HZ, PIECE_FRAMES)

    def _next_piece(self) -> Block:
        piece = next(self._pieces, None)
        return np.frombuffer(piece, np.float32).clip(-1, 1) if piece else silence(PIECE_FRAMES)


@cache
def packed(name: str) -> bytes:
    return (CLIPS / f"{name}.ogg").read_bytes()


def length_s(name: str) -> float:
    """How long a line takes to say, without decoding it."""
    return float(INDEX[name]["length_s"])
