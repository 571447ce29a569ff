"""One miniaudio stream. Opening and closing it can take as long as the sound server likes."""

import ctypes
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import miniaudio

from edge_agent.sound.blocks import RATE_HZ, Block

PERIOD_MS = 10
PERIODS = 4
# Named because miniaudio's own list ends in a null backend, which plays to nobody.
SERVERLESS_BACKENDS = ("ALSA", "COREAUDIO", "WASAPI", "AAUDIO", "OPENSL")


@contextmanager
def playing(
    sink_name: str | None, pull: Callable[[int], Block], period_ms: int = PERIOD_MS
) -> Iterator[None]:
    """Has the device's own thread call `pull` for each block.

    Raises:
        miniaudio.MiniaudioError: If the device cannot be opened.
    """

    def feed() -> Generator[bytes, int, None]:
        frame_count = yield b""
        while True:
            frame_count = yield pull(frame_count).tobytes()

    blocks = feed()
    next(blocks)
    with _Device(sink_name, period_ms) as device:
        device.start(blocks)
        yield


def opens(sink_name: str | None) -> bool:
    """Nothing is played."""
    try:
        _Device(sink_name, PERIOD_MS).close()
    except miniaudio.MiniaudioError:
        return False
    return True


class _Device(miniaudio.PlaybackDevice):  # type: ignore[misc]
    def __init__(self, sink_name: str | None, period_ms: int) -> None:
        backends: tuple[str, ...]
        if sink_name is None:
            _hush_alsa()
            backends, device_id = SERVERLESS_BACKENDS, None
        else:
            # miniaudio marks a stream DONT_MOVE only if its sink is named. The server then ends
            # the stream along with the sink, where it would have moved it to a loudspeaker.
            device_id = miniaudio.ffi.new("ma_device_id*")
            name = sink_name.encode()[: miniaudio.ffi.sizeof("ma_device_id") - 1]
            miniaudio.ffi.memmove(device_id, name, len(name))
            # The server takes the period as the whole buffer, and asks for a quarter at a time.
            backends, period_ms = ("PULSEAUDIO",), period_ms * PERIODS
        try:
            super().__init__(
                output_format=miniaudio.SampleFormat.FLOAT32,
                nchannels=1,
                sample_rate=RATE_HZ,
                buffersize_msec=period_ms,
                callback_periods=PERIODS,
                device_id=device_id,
                backends=[miniaudio.Backend[backend] for backend in backends],
                app_name="Lissom",
            )
        except miniaudio.MiniaudioError:
            self.close()
            raise

    def _make_context(self, *arguments: Any) -> Any:
        # The only step between making the configuration and using it. Without this setting,
        # miniaudio would gather the server's requests and ask for a whole buffer at once.
        self._devconfig.noFixedSizedCallback = True
        return super()._make_context(*arguments)

    def __del__(self) -> None:
        """Does not close: the collector runs on any thread, which a hung server would then hold."""


@cache
def _hush_alsa() -> None:
    """ALSA reports each missing card on stderr, unless it has a handler: any harmless one does."""
    with suppress(OSError):  # no ALSA here
        ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(ctypes.CDLL(None).getpid)
