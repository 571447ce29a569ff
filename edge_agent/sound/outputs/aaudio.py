"""One stream on Android, through the NDK's AAudio.

miniaudio would move it to the loudspeaker when the earbuds go, and cannot mark it as an alarm.
"""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_int64, c_void_p
from functools import cache

from miniaudio import MiniaudioError

from edge_agent.sound.blocks import RATE_HZ, Block
from edge_agent.sound.outputs.device import PERIOD_MS, PERIODS

MEDIA, ALARM = 1, 4  # usages
ANY_DEVICE = 0
FORMAT_FLOAT, LOW_LATENCY = 2, 12
WRITE_TIMEOUT_NS = 1_000_000_000


def sink_name(usage: int, device_id: int) -> str:
    return f"{usage}:{device_id}"


@contextmanager
def playing(
    sink_name: str | None, pull: Callable[[int], Block], period_ms: int = PERIOD_MS
) -> Iterator[None]:
    """As `device.playing`. Android ends a stream whose device has gone, and then nothing pulls."""
    usage, device_id = map(int, sink_name.split(":")) if sink_name else (MEDIA, ANY_DEVICE)
    ndk, stream, stopped = _library(), _open(usage, device_id), threading.Event()
    period_frames = RATE_HZ * period_ms // 1000

    def feed() -> None:
        while not stopped.is_set():
            block, timeout_ns = pull(period_frames), c_int64(WRITE_TIMEOUT_NS)
            if ndk.AAudioStream_write(stream, block.tobytes(), len(block), timeout_ns) < len(block):
                return

    feeder = threading.Thread(target=feed, name="sound stream", daemon=True)
    try:
        # A device is only a wish. An alarm may go anywhere, but words for earbuds may not.
        given_id = ndk.AAudioStream_getDeviceId(stream)
        if usage == MEDIA and device_id not in (ANY_DEVICE, given_id):
            raise MiniaudioError("Android gave another output.")
        ndk.AAudioStream_setBufferSizeInFrames(stream, PERIODS * period_frames)
        _check(ndk.AAudioStream_requestStart(stream))
        feeder.start()
        yield
    finally:
        stopped.set()
        if feeder.is_alive():
            feeder.join()
        ndk.AAudioStream_close(stream)


def _open(usage: int, device_id: int) -> c_void_p:
    ndk, builder, stream = _library(), c_void_p(), c_void_p()
    _check(ndk.AAudio_createStreamBuilder(byref(builder)))
    try:
        ndk.AAudioStreamBuilder_setDeviceId(builder, device_id)
        ndk.AAudioStreamBuilder_setUsage(builder, usage)
        ndk.AAudioStreamBuilder_setFormat(builder, FORMAT_FLOAT)
        ndk.AAudioStreamBuilder_setChannelCount(builder, 1)
        ndk.AAudioStreamBuilder_setSampleRate(builder, RATE_HZ)
        ndk.AAudioStreamBuilder_setPerformanceMode(builder, LOW_LATENCY)
        _check(ndk.AAudioStreamBuilder_openStream(builder, byref(stream)))
    finally:
        ndk.AAudioStreamBuilder_delete(builder)
    return stream


def _check(result: int) -> None:
    if result < 0:
        raise MiniaudioError("AAudio refused.", result)


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL("libaaudio.so")
