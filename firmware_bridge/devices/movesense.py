"""Movesense, through its GATT SensorData Protocol."""

import struct
from collections.abc import Mapping
from math import hypot

import numpy as np

from firmware_bridge.devices.batches import Batch, PackedMotion, Packing, Stream
from firmware_bridge.devices.device import CUT_SHORT, Device
from firmware_bridge.devices.steps import (
    Conversation,
    DeviceError,
    Subscribe,
    Unsubscribe,
    Until,
    Write,
)

COMMANDS = "34800001-7185-4d5d-b431-630e7050e8f0"
NOTIFICATIONS = "34800002-7185-4d5d-b431-630e7050e8f0"
MOTION = Stream("motion", 52, tick_s=1e-3, wraps_at_ticks=2**32, stamp_is_last=False)
REFERENCE = 99  # Ours to choose; it labels everything that the subscription sends.

_SUBSCRIBE, _UNSUBSCRIBE = 1, 2
_REPLY, _DATA, _CONTINUATION = 1, 2, 3
_STAMP_BYTES, _SAMPLE_BYTES = 4, 24
_PACKING = Packing(np.dtype("<f4"))
_TRIPLE = struct.Struct("<3f")
_OK = 200


class Movesense(Device):
    make = "movesense"
    title = "Movesense"
    signals = "acceleration, rotation"
    service = "34802252-7185-4d5d-b431-630e7050e8f0"
    name_part = "Movesense"
    busy = NOTIFICATIONS
    streams = (MOTION,)

    def __init__(self, ports: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._status: int | None = None
        self._first_part = b""

    def start(self) -> Conversation[None]:
        yield Subscribe(NOTIFICATIONS)
        self._status, self._first_part = None, b""
        yield Write(COMMANDS, bytes([_SUBSCRIBE, REFERENCE]) + b"/Meas/IMU6/52")
        # A reply is not promised, so going without one is left to the watchdog.
        yield Until(lambda: self._status, timeout_s=1.0)
        if (status := self._status or _OK) >= 300:
            raise DeviceError(f"It refused to measure (status {status}). Update its firmware.")

    def stop(self) -> Conversation[None]:
        yield Write(COMMANDS, bytes([_UNSUBSCRIBE, REFERENCE]))
        yield Unsubscribe(NOTIFICATIONS)

    def decode(self, uuid: str, data: bytes) -> list[Batch]:
        if len(data) < 2 or data[1] != REFERENCE:
            return []
        kind, payload = data[0], data[2:]
        if kind == _REPLY:
            self._status = int.from_bytes(payload[:2], "little")
        elif kind == _DATA:
            if self._first_part:
                self.problem = CUT_SHORT
            # Nothing marks a first part as such, except that it is no whole number of samples.
            batches = self._motion(payload)
            self._first_part = b"" if batches else payload
            return batches
        elif kind == _CONTINUATION and self._first_part:
            payload, self._first_part = self._first_part + payload, b""
            return self._motion(payload)
        return []

    @staticmethod
    def is_calm(data: bytes, least_mps2: float, most_mps2: float) -> bool:
        acc, _ = _halves(data[2:])
        for x, y, z in _TRIPLE.iter_unpack(acc):
            if not least_mps2 <= hypot(x, y, z) <= most_mps2:
                return False
        return len(acc) > 0 and data[0] == _DATA

    def _motion(self, payload: bytes) -> list[Batch]:
        acc, gyr = _halves(payload)
        if not acc:
            return []
        self._status, self.problem = _OK, ""
        stamp_ms = int.from_bytes(payload[:_STAMP_BYTES], "little")
        return [PackedMotion(MOTION, _PACKING, acc, gyr, stamp_ms)]


def _halves(payload: bytes) -> tuple[bytes, bytes]:
    """All the acceleration, and all the rotation. Empty unless it is a whole number of samples."""
    samples = payload[_STAMP_BYTES:]
    middle = 0 if len(samples) % _SAMPLE_BYTES else len(samples) // 2
    return samples[:middle], samples[middle : 2 * middle]
