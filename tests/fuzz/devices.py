"""Packets through each make's codec and the clocks.

An input is a byte for the make, one for its ports, and then packets. Each of those is led by a byte
for its characteristic, one for the wait before it and one for its length. Those that come while
the device is being started are its replies.
"""

import struct
from contextlib import suppress

from firmware_bridge.devices import MAKES, bitalino
from firmware_bridge.devices.steps import DeviceError, Read, Write
from firmware_bridge.link.timeline import Timeline
from tests.firmware_bridge.devices.script import TRAFFIC, converse
from tests.fuzz.harness import check_samples

IS_TEXT = False
WAIT_STEP_S = 0.02


def polar_replies(*measurements):
    started = struct.pack("<BBf", 5, 1, 0.001)
    steps = [(step, kind) for kind in measurements for step in (1, 2)]
    return [b"", *(bytes([0xF0, step, kind, 0, 0]) + started for step, kind in steps)]


REPLIES = {
    "polar-h10": polar_replies(2),
    "polar-sense": polar_replies(2, 5),
    "witmotion": [b"\x55\x71\3\0\x08".ljust(20, b"\0") + b"\x55\x61"],
    "movella": [bytes(32), b"", b""],
    "movesense": [b"\1\x63\xc8\0"],
    "bitalino": [bytes(16), b"", b""],
}
POLAR_FRAMES = [
    struct.pack("<BQB3h5B", 2, 10**9, 0x80, 1, 2, 3, 8, 1, 4, 5, 6),
    struct.pack("<BQB3f5B", 5, 10**9, 0x81, 1, 2, 3, 8, 1, 4, 5, 6),
]


def seeds():
    for number, (make, (uuids, good)) in enumerate(TRAFFIC.items()):
        packets = [(1, reply) for reply in REPLIES.get(make, [])]
        if make == "bitalino":
            good = [b"".join(good[at : at + 40]) for at in range(0, len(good), 40)]
        packets += [(0, packet) for packet in good]
        if len(uuids) > 1:
            packets += [(2, b"\x16\x3c\x00\x04"), *((0, frame) for frame in POLAR_FRAMES)]
        yield bytes([number, 0]) + b"".join(bytes([at, 2, len(p)]) + p for at, p in packets)


def check(data, folder):
    if len(data) < 2:
        return False
    make = list(TRAFFIC)[data[0] % len(TRAFFIC)]
    ports = {port: "emg" for bit, port in enumerate(bitalino.PORTS) if data[1] >> bit & 1}
    device, packets = MAKES[make](ports), _packets(data[2:], TRAFFIC[make][0])
    timeline, latest_s, now_s = Timeline("chest"), {}, 1000.0

    def reply(step):
        if isinstance(step, Read | Write) and (packet := next(packets, None)):
            uuid, _, content = packet
            return content if isinstance(step, Read) else device.decode(uuid, content)
        return None

    with suppress(DeviceError):
        converse(device.start(), reply)
        timeline.restart(device.streams)
        for uuid, wait_s, content in packets:
            now_s += wait_s
            device.is_calm(content, 5, 15)
            placed = [s for b in device.decode(uuid, content) for s in timeline.place(b, now_s)]
            for samples in (*placed, *timeline.ready(now_s)):
                check_samples(samples, latest_s)
        assert timeline.lost >= 0
    assert device.battery_percent in (None, *range(101))
    return bool(latest_s)


def _packets(data, uuids):
    while len(data) >= 3:
        where, wait, length = data[:3]
        yield uuids[where % len(uuids)], wait * WAIT_STEP_S, data[3 : 3 + length]
        data = data[3 + length :]
