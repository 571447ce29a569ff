"""Plays rendered sound through miniaudio."""

import os
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import miniaudio
import numpy as np

from edge_agent.sound.synth import RATE_HZ, Block

# Named because miniaudio's own list ends in a null backend, which plays to nobody.
BACKENDS = ("PULSEAUDIO", "ALSA", "COREAUDIO", "WASAPI", "AAUDIO", "OPENSL")
PERIOD_MS = 30
CUSHION_S = 0.15
MAX_BACKLOG_S = 1.0


class Speaker:
    """Plays blocks in the order given. `play` never waits, so sound cannot hold up monitoring."""

    def __init__(self, device: miniaudio.PlaybackDevice) -> None:
        self._device = device
        self._backlog: Block = np.zeros(0, np.float32)
        self._changed = threading.Condition()
        feed = self._feed()
        next(feed)
        device.start(feed)

    def play(self, block: Block) -> None:
        """Queues a block. What the device has fallen over a second behind on is dropped."""
        with self._changed:
            if len(self._backlog) == 0:
                # A head start, so that a block which comes a little late leaves no hole.
                self._backlog = np.zeros(round(CUSHION_S * RATE_HZ), np.float32)
            kept = self._backlog[-round(MAX_BACKLOG_S * RATE_HZ) :]
            self._backlog = np.concatenate([kept, block], dtype=np.float32)

    def close(self) -> None:
        """Lets what is queued finish, unless the device has stopped taking it."""
        # Silence pushes the last sound out through the device's own buffers.
        self.play(np.zeros(round(CUSHION_S * RATE_HZ), np.float32))
        try:
            with self._changed:
                patience_s = len(self._backlog) / RATE_HZ + MAX_BACKLOG_S
                self._changed.wait_for(lambda: len(self._backlog) == 0, patience_s)
        finally:
            self._device.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _feed(self) -> Generator[bytes, int, None]:
        """Runs on the device's thread, which fills with silence whatever is not supplied."""
        frame_count = yield b""
        while True:
            with self._changed:
                block, self._backlog = self._backlog[:frame_count], self._backlog[frame_count:]
                self._changed.notify()
            frame_count = yield block.tobytes()


def open_speaker() -> Speaker | None:
    """The default sound device, or None if there is none."""
    try:
        with _stderr_discarded():
            device = miniaudio.PlaybackDevice(
                output_format=miniaudio.SampleFormat.FLOAT32,
                nchannels=1,
                sample_rate=RATE_HZ,
                buffersize_msec=PERIOD_MS,
                backends=[miniaudio.Backend[name] for name in BACKENDS],
                app_name="Lissom",
            )
            return Speaker(device)
    except miniaudio.MiniaudioError:
        return None


@contextmanager
def _stderr_discarded() -> Iterator[None]:
    """ALSA complains about each missing card from C, straight to the file descriptor."""
    original = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
