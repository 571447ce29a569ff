"""Packets that come many times a second wait here, since they cost far less handled together."""

import math
from collections.abc import Callable

Packet = tuple[float, bytes]  # when it arrived on the monotonic clock, and what it holds
Calm = tuple[float, float]  # the least and the greatest force, in m/s², that can wait
IsCalm = Callable[[bytes, float, float], bool]

ALWAYS_CALM: Calm = (-math.inf, math.inf)
NEVER_CALM: Calm = (math.inf, -math.inf)


class Backlog:
    """Passes its packets on when they are collected, or as soon as one is not calm."""

    def __init__(self, is_calm: IsCalm, on_packets: Callable[[list[Packet]], None]) -> None:
        self.calm_mps2 = NEVER_CALM
        self._is_calm, self._on_packets = is_calm, on_packets
        self._packets: list[Packet] = []
        self._was_calm = True

    def put(self, arrival_s: float, data: bytes) -> None:
        """It runs for every packet, on cold caches: keep it short."""
        self._packets.append((arrival_s, data))
        if self.calm_mps2 is not ALWAYS_CALM:
            # A decoder may keep a packet's last sample back until the next packet.
            was_calm, self._was_calm = self._was_calm, self._is_calm(data, *self.calm_mps2)
            if not (was_calm and self._was_calm):
                self.collect()

    def collect(self) -> None:
        packets, self._packets = self._packets, []
        if packets:
            self._on_packets(packets)
