"""Plays the sensor's side of a conversation, and builds packets."""

import struct

import numpy as np

from firmware_bridge.devices import (
    MAKES,
    bitalino,
    heart_rate,
    movella,
    movesense,
    polar,
    witmotion,
)
from firmware_bridge.devices.batches import Beats, Motion, PackedMotion, unpacked
from firmware_bridge.devices.steps import DeviceError, Read, Until, Write


def converse(conversation, respond=lambda step: None):
    """Its steps and its result. `respond` may raise what the link would."""
    steps = []
    try:
        step = next(conversation)
        while True:
            steps.append(step)
            try:
                answer = step.condition() if isinstance(step, Until) else respond(step)
            except DeviceError as error:
                step = conversation.throw(error)
            else:
                step = conversation.send(b"" if answer is None and type(step) is Read else answer)
    except StopIteration as end:
        return steps, end.value


def written(steps):
    return [step.data.hex() for step in steps if isinstance(step, Write)]


def polar_side(device, factor=1.0, statuses=()):
    """Answers each start with the next of `statuses`, and then with success."""
    statuses = iter(statuses)

    def respond(step):
        if isinstance(step, Write):
            starting = step.data[0] == 2
            status = next(statuses, 0) if starting else 0
            settings = struct.pack("<BBf", 5, 1, factor) if starting else b""
            device.decode(polar.CONTROL, bytes([0xF0, *step.data[:2], status, 0]) + settings)

    return respond


def started(make, factor=1.0, ports=None):
    device = MAKES[make](ports)
    converse(device.start(), polar_side(device, factor) if "polar" in make else lambda step: None)
    return device


def plain(batch):
    if isinstance(batch, PackedMotion):
        return Motion(batch.stream, *unpacked([batch]), batch.stamp)
    return batch


def rows(batches):
    """Every sample's values side by side, whatever the kind of batch."""
    found = []
    for batch in map(plain, batches):
        if isinstance(batch, Motion):
            parts = [part for part in (batch.acc_mps2, batch.gyr_radps) if part is not None]
            found += np.hstack(parts).tolist()
        elif isinstance(batch, Beats):
            found.append([batch.rate_bpm, *batch.intervals_s])
        else:
            found += np.column_stack(list(batch.values.values())).tolist()
    return found


def feed(device, uuid, packets):
    return [plain(batch) for packet in packets for batch in device.decode(uuid, packet)]


def wit_frame(number, size=20):
    return (b"\x55\x61" + struct.pack("<9h", *range(number, number + 9))).ljust(size, b"\1")


def bitalino_frame(number):
    """Two channels, with the CRC worked out a bit at a time."""
    word = number % 16 << 28 | number % 1024 << 10 | 7 * number % 1024
    frame, crc = word.to_bytes(4, "little"), 0
    for bit in np.unpackbits(np.frombuffer(frame, np.uint8)).tolist():
        crc = crc << 1 | bit
        crc ^= 0x13 * (crc >> 4)
    return frame[:3] + bytes([frame[3] | crc])


def movesense_payload(count):
    return struct.pack(f"<I{6 * count}f", 1000, *range(6 * count))


_POLAR = (polar.DATA, polar.CONTROL, heart_rate.MEASUREMENT)
# For each make: where it notifies, with its samples first, and good packets.
TRAFFIC = {
    "witmotion": ((witmotion.NOTIFICATIONS,), [wit_frame(n) for n in range(12)]),
    "movella": ((movella.MEDIUM_PAYLOAD,), [struct.pack("<I6f12x", 5, *range(6))] * 8),
    "movesense": ((movesense.NOTIFICATIONS,), [b"\2\x63" + movesense_payload(4)] * 8),
    "polar-h10": (_POLAR, [struct.pack("<BQB6h", 2, 5, 1, *range(6))] * 8),
    "polar-sense": (_POLAR, [struct.pack("<BQB3h5B", 5, 5, 0x80, 1, 2, 3, 8, 1, 4, 5, 6)] * 8),
    "heart-rate": ((heart_rate.MEASUREMENT,), [b"\x16\x3c\x00\x04"] * 8),
    "bitalino": ((bitalino.FRAMES,), [bitalino_frame(n) for n in range(200)]),
}
