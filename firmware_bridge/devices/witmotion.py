"""WitMotion's BLE 5.0 family: a stream of frames with no checksum, counter or usable clock."""

import struct
from collections.abc import Iterator, Mapping
from math import hypot

import numpy as np

from firmware_bridge.devices.batches import Batch, PackedMotion, Packing, Stream
from firmware_bridge.devices.device import Advertisement, Device, cell_percent
from firmware_bridge.devices.steps import Conversation, Pause, Subscribe, Unsubscribe, Until, Write
from firmware_bridge.samples import GRAVITY_MPS2

# These end in 9a34fb, where the SIG's end in 9b34fb.
NOTIFICATIONS = "0000ffe4-0000-1000-8000-00805f9a34fb"
COMMANDS = "0000ffe9-0000-1000-8000-00805f9a34fb"
MOTION = Stream("motion", rate_hz=50, held_s=1 / 50)

_MOTION_HEADER, _REGISTER_HEADER = b"\x55\x61", b"\x55\x71"
_SHORT_FRAME, _LONG_FRAME = struct.Struct("<2s3h12x"), struct.Struct("<2s3h20x")
_FRAME_BYTES = {_MOTION_HEADER: (_SHORT_FRAME.size, _LONG_FRAME.size), _REGISTER_HEADER: (20,)}
_ACC, _GYR = slice(2, 8), slice(8, 14)
_PACKING = Packing(np.dtype("<i2"), 16 * GRAVITY_MPS2 / 32768, 2000 / 32768)
_SAVE, _RATE, _READ, _BATTERY, _UNLOCK = 0x00, 0x03, 0x27, 0x64, 0x69
_KEY, _RATE_50_HZ = 0xB588, 0x08
_BETWEEN_COMMANDS_S = 0.1


def _command(register: int, value: int) -> Write:
    return Write(COMMANDS, b"\xff\xaa" + struct.pack("<BH", register, value))


class WitMotion(Device):
    make = "witmotion"
    title = "WitMotion"
    signals = "acceleration, rotation"
    service = "0000ffe5-0000-1000-8000-00805f9a34fb"
    busy = NOTIFICATIONS
    streams = (MOTION,)

    def __init__(self, ports: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.registers: dict[int, int] = {}
        self._buffer = b""
        self._setting_rate = False

    @classmethod
    def advertises(cls, advertisement: Advertisement) -> bool:
        named = advertisement.name.upper().startswith(("WT", "BWT", "HWT"))
        return named or super().advertises(advertisement)

    def start(self) -> Conversation[None]:
        # Samples are timed by counting, so none may pass at another rate.
        self._buffer, self._setting_rate = b"", True
        self.registers.clear()
        yield Subscribe(NOTIFICATIONS)
        yield _command(_READ, _RATE)
        yield Until(lambda: _RATE in self.registers, timeout_s=0.5)
        # Saving writes to flash, which a poor link would wear out if done on every connection.
        if self.registers.get(_RATE) != _RATE_50_HZ:
            for register, value in ((_UNLOCK, _KEY), (_RATE, _RATE_50_HZ), (_SAVE, 0)):
                yield Pause(_BETWEEN_COMMANDS_S)
                yield _command(register, value)
        yield Pause(_BETWEEN_COMMANDS_S)
        self._setting_rate = False

    def stop(self) -> Conversation[None]:
        yield Unsubscribe(NOTIFICATIONS)

    def read_battery(self) -> Conversation[None]:
        yield _command(_READ, _BATTERY)

    def decode(self, uuid: str, data: bytes) -> list[Batch]:
        self._buffer += data
        acc = gyr = b""
        for frame in self._frames():
            if frame.startswith(_MOTION_HEADER):
                acc, gyr = acc + frame[_ACC], gyr + frame[_GYR]
            else:
                self._note_register(*struct.unpack_from("<Hh", frame, 2))
        return [PackedMotion(MOTION, _PACKING, acc, gyr)] if acc and not self._setting_rate else []

    @staticmethod
    def is_calm(data: bytes, least_mps2: float, most_mps2: float) -> bool:
        """Only a packet of whole motion frames can be read without those before it."""
        frame = _LONG_FRAME if len(data) % _SHORT_FRAME.size else _SHORT_FRAME
        if len(data) % frame.size:
            return False
        for header, x, y, z in frame.iter_unpack(data):
            force_mps2 = hypot(x, y, z) * _PACKING.unit_mps2
            if header != _MOTION_HEADER or not least_mps2 <= force_mps2 <= most_mps2:
                return False
        return True

    def _frames(self) -> Iterator[bytes]:
        """Take out each frame that has the next header just behind it.

        That one rule finds the alignment, tells the two lengths apart, and refuses a frame that
        a lost packet has spliced to another, which could read as an impact.
        """
        buffer, start = self._buffer, 0
        while len(buffer) >= start + 2:
            for size in _FRAME_BYTES.get(buffer[start : start + 2], ()):
                behind = buffer[start + size : start + size + 2]
                if len(behind) < 2:
                    self._buffer = buffer[start:]
                    return
                if behind in _FRAME_BYTES:
                    yield buffer[start : start + size]
                    start += size
                    break
            else:
                start += 1
        self._buffer = buffer[start:]

    def _note_register(self, register: int, value: int) -> None:
        if register <= 0xFF:
            self.registers[register] = value
        if register == _BATTERY and 250 <= value <= 500:
            self.battery_percent = cell_percent(value / 100)
