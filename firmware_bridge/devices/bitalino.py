"""BITalino (r)evolution BLE: a serial bridge, whose packets are any slices of a byte stream."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.devices.batches import Batch, Signals, Stream
from firmware_bridge.devices.device import Device, cell_percent
from firmware_bridge.devices.steps import (
    Conversation,
    DeviceError,
    Pause,
    Subscribe,
    Unsubscribe,
    Until,
    Write,
)
from firmware_bridge.samples import Floats, Signal

COMMANDS = "4051eb11-bf0a-4c74-8730-a48f4193fcea"
FRAMES = "40fdba6b-672e-47c4-808a-e529adff3633"
SIGNALS = Stream("signals", rate_hz=1000, batch_s=0.05)
PORTS = ("A1", "A2", "A3", "A4", "A5", "A6")
DEFAULT_PORTS = {"A1": "emg", "A3": "skin_conductance"}
# Decoding this many frames at once costs about as much as decoding the five of one packet.
BATCH_FRAMES = 50

_RATE_1000_HZ, _STATUS, _STOP = b"\xc3", b"\x0b", b"\xff"
_FRAME_BYTES = (3, 4, 6, 7, 8, 8)
# The lowest bit and the width of each enabled channel, in a frame padded in front to 64 bits.
_SLOTS = ((42, 10), (32, 10), (22, 10), (12, 10), (6, 6), (0, 6))
_STATUS_BYTES = (16, 17)
# A four-bit CRC passes one false alignment in 16, so a new one must hold for this many frames.
_FRAMES_TO_ALIGN = 4

Bytes = NDArray[np.uint8]


def _remainder(bits: int) -> int:
    """Modulo x⁴ + x + 1. It is zero for a message that ends in its own CRC."""
    while bits > 0xF:
        bits ^= 0b10011 << (bits.bit_length() - 5)
    return bits


# What each byte adds to the remainder, by how many bytes follow it.
_REMAINDERS = np.array([[_remainder(b << 8 * n) for b in range(256)] for n in range(8)], np.uint8)


class Bitalino(Device):
    make = "bitalino"
    title = "BITalino (r)evolution"
    signals = "sEMG, skin conductance"
    service = "c566488a-0882-4e1b-a6d0-0b717e652234"
    name_part = "bitalino"
    gives_motion = False
    busy = FRAMES
    streams = (SIGNALS,)

    def __init__(self, ports: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._ports = dict(sorted((ports or DEFAULT_PORTS).items()))
        for port, plugged in self._ports.items():
            if port not in PORTS or plugged not in DEFAULT_PORTS.values():
                raise DeviceError("Name its ports A1 to A6, each as emg or skin_conductance.")
        self._frame_bytes = _FRAME_BYTES[len(self._ports) - 1]
        self._buffer = b""
        self._idle = self._aligned = False
        self._next_count: int | None = None

    def start(self) -> Conversation[None]:
        self._buffer, self._idle = b"", True
        yield Subscribe(FRAMES)
        yield Write(COMMANDS, _STATUS)
        yield Until(lambda: len(self._buffer) >= min(_STATUS_BYTES), timeout_s=1.0)
        yield Write(COMMANDS, _RATE_1000_HZ)
        yield Pause(0.25)
        self._note_status(self._buffer)
        self._buffer, self._idle, self._aligned, self._next_count = b"", False, False, None
        mask = sum(1 << PORTS.index(port) for port in self._ports)
        yield Write(COMMANDS, bytes([mask << 2 | 1]))

    def stop(self) -> Conversation[None]:
        yield Write(COMMANDS, _STOP)
        yield Unsubscribe(FRAMES)

    def read_battery(self) -> Conversation[None]:
        """Only `start` can: while it runs, the same command would switch its outputs."""
        yield from ()

    def decode(self, uuid: str, data: bytes) -> list[Batch]:
        self._buffer += data
        if self._idle:
            self._buffer = self._buffer[: max(_STATUS_BYTES) + 1]
        if len(self._buffer) < BATCH_FRAMES * self._frame_bytes:
            return []
        return [self._signals(frames) for frames in self._runs()]

    def _runs(self) -> Iterator[Bytes]:
        """Take out each run of frames with good CRCs and consecutive counts, a frame a row."""
        size, stream = self._frame_bytes, np.frombuffer(self._buffer, np.uint8)
        # A frame might start at any byte, so judge them all.
        frames = np.lib.stride_tricks.sliding_window_view(stream, size)
        good = np.bitwise_xor.reduce(_REMAINDERS[np.arange(size)[::-1], frames], axis=1) == 0
        counts = np.where(good, frames[:, -1] >> 4, np.int16(-1)).tolist()
        start = 0
        while start + (0 if self._aligned else (_FRAMES_TO_ALIGN - 1) * size) < len(counts):
            first = self._next_count if self._aligned else counts[start]
            end = start
            while end < len(counts) and counts[end] == ((first or 0) + (end - start) // size) % 16:
                end += size
            if end - start >= (1 if self._aligned else _FRAMES_TO_ALIGN) * size:
                yield frames[start:end:size]
                start, self._aligned = end, True
            elif self._aligned:
                self._aligned = False
            else:
                start += 1
        self._buffer = self._buffer[start:]

    def _signals(self, frames: Bytes) -> Signals:
        first = int(frames[0, -1]) >> 4
        skipped = 0 if self._next_count is None else (first - self._next_count) % 16
        self._next_count = (first + len(frames)) % 16
        padded = np.zeros((len(frames), 8), np.uint8)
        padded[:, -self._frame_bytes :] = frames
        words = padded.view("<u8")[:, 0]
        values: dict[tuple[Signal, str], Floats] = {}
        for (port, plugged), (shift, bits) in zip(self._ports.items(), _SLOTS, strict=False):
            share = (words >> shift & (1 << bits) - 1).astype(np.float64) / (1 << bits)
            if plugged == "emg":
                values["emg_mv", port] = (share - 0.5) * 3.3 / 1.009
            else:
                # The usual single pair of electrodes needs no site to tell it apart.
                site = port if ("skin_conductance_us", "") in values else ""
                values["skin_conductance_us", site] = share * 3.3 / 0.132
        return Signals(SIGNALS, values, skipped=skipped)

    def _note_status(self, reply: bytes) -> None:
        if len(reply) in _STATUS_BYTES and _remainder(int.from_bytes(reply, "big")) == 0:
            reading = int.from_bytes(reply[12:14], "little")
            self.battery_percent = cell_percent(3.4 + (reading - 527) * 0.4 / (590 - 527))
