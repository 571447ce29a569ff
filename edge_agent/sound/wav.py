"""Saves rendered sound."""

import wave
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np

from edge_agent.private_file import create_private
from edge_agent.sound.blocks import RATE_HZ, Block


class WavWriter:
    """A mono 16-bit WAV file, private to the user: the sound tells how they moved and fell."""

    def __init__(self, path: Path) -> None:
        self._open_files = ExitStack()
        file = self._open_files.enter_context(create_private(path))
        self._wav = self._open_files.enter_context(wave.Wave_write(file))
        self._wav.setparams((1, 2, RATE_HZ, 0, "NONE", "not compressed"))

    def write(self, block: Block) -> None:
        self._wav.writeframes(np.round(block * 32767).astype(np.int16).tobytes())

    def close(self) -> None:
        self._open_files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
