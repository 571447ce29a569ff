"""Movella (Xsens) DOT, after its BLE Service Specification XD0506P."""

import struct
from math import hypot

import numpy as np

from firmware_bridge.devices.batches import Batch, PackedMotion, Packing, Stream
from firmware_bridge.devices.device import CUT_SHORT, Advertisement, Device
from firmware_bridge.devices.steps import Conversation, Read, Subscribe, Unsubscribe, Write


def _uuid(short: int) -> str:
    return f"1517{short:04x}-4947-11e9-8646-d663bd873d93"


CONFIGURATION, CONTROL, MEDIUM_PAYLOAD = _uuid(0x1002), _uuid(0x2001), _uuid(0x2003)
RATE_HZ = 60
MOTION = Stream("motion", RATE_HZ, tick_s=1e-6, wraps_at_ticks=2**32, batch_s=1 / RATE_HZ)

_RATE_QUANTITIES = 21  # The payload mode: a stamp, acceleration with gravity, and rotation.
_STAMP, _ACC, _GYR = slice(0, 4), slice(4, 16), slice(16, 28)
_PACKING = Packing(np.dtype("<f4"))
_read_acc = struct.Struct(f"<{_ACC.start}x3f").unpack_from
_RATE_FIELD = slice(24, 26)
_APPLY_RATE_ONLY = 0x10


class MovellaDot(Device):
    make = "movella"
    title = "Movella DOT"
    signals = "acceleration, rotation"
    service = _uuid(0x2000)
    company = 0x0886
    battery = _uuid(0x3001)
    busy = MEDIUM_PAYLOAD
    streams = (MOTION,)

    @classmethod
    def advertises(cls, advertisement: Advertisement) -> bool:
        named = advertisement.name.lower().startswith(("movella dot", "xsens dot"))
        return named or super().advertises(advertisement)

    def start(self) -> Conversation[None]:
        configuration = bytearray((yield Read(CONFIGURATION)))
        rate = RATE_HZ.to_bytes(2, "little")
        if len(configuration) >= _RATE_FIELD.stop and configuration[_RATE_FIELD] != rate:
            configuration[0] = _APPLY_RATE_ONLY
            configuration[_RATE_FIELD] = rate
            yield Write(CONFIGURATION, bytes(configuration))
        yield Subscribe(MEDIUM_PAYLOAD)
        yield Write(CONTROL, bytes([1, 1, _RATE_QUANTITIES]))

    def stop(self) -> Conversation[None]:
        yield Write(CONTROL, bytes([1, 0, _RATE_QUANTITIES]))
        yield Unsubscribe(MEDIUM_PAYLOAD)

    def decode(self, uuid: str, data: bytes) -> list[Batch]:
        if len(data) < _GYR.stop:
            self.problem = CUT_SHORT
            return []
        self.problem = ""
        stamp_us = int.from_bytes(data[_STAMP], "little")
        return [PackedMotion(MOTION, _PACKING, data[_ACC], data[_GYR], stamp_us)]

    @staticmethod
    def is_calm(data: bytes, least_mps2: float, most_mps2: float) -> bool:
        return len(data) >= _GYR.stop and least_mps2 <= hypot(*_read_acc(data)) <= most_mps2
