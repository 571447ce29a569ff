"""Packets that come many times a second wait here, since they cost far less handled together."""

import math
from collections import deque
from collections.abc import Callable

Packet = tuple[float, bytes]  # when it arrived on the monotonic clock, and what it holds
Calm = tuple[float, float]  # the least and the greatest force, in m/s², that can wait

ALWAYS_CALM: Calm = (-math.inf, math.inf)
NEVER_CALM: Calm = (math.inf, -math.inf)
_MOST_PACKETS = 30_000  # over a minute of any sensor's


class Backlog:
    """One thread may put while another takes."""

    def __init__(self, glance: Callable[[bytes], list[float]]) -> None:
        self.calm_mps2 = NEVER_CALM
        self._glance = glance
        self._packets: deque[Packet] = deque(maxlen=_MOST_PACKETS)
        self._latest_s = -math.inf
        self._was_calm = True

    def put(self, arrival_s: float, data: bytes) -> bool:
        """Returns whether the backlog should be taken at once."""
        if arrival_s > self._latest_s:
            self._latest_s = arrival_s
        self._packets.append((self._latest_s, data))
        if (calm_mps2 := self.calm_mps2) == ALWAYS_CALM:
            return False
        if calm_mps2 == NEVER_CALM:
            return True
        least, most = calm_mps2
        forces = self._glance(data)
        is_calm = bool(forces) and least <= min(forces) and max(forces) <= most
        # A decoder may keep a packet's last sample back until the next packet.
        was_calm, self._was_calm = self._was_calm, is_calm
        return not (is_calm and was_calm)

    def take(self) -> list[Packet]:
        return [self._packets.popleft() for _ in range(len(self._packets))]
