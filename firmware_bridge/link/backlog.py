"""Packets that come many times a second wait here, since they cost far less handled together."""

import math
from collections import deque
from collections.abc import Callable

Packet = tuple[float, bytes]  # when it arrived on the monotonic clock, and what it holds
Calm = tuple[float, float]  # the least and the greatest force, in m/s², that can wait
IsCalm = Callable[[bytes, float, float], bool]

ALWAYS_CALM: Calm = (-math.inf, math.inf)
NEVER_CALM: Calm = (math.inf, -math.inf)
_MOST_PACKETS = 30_000  # over a minute of any sensor's


class Backlog:
    """One thread may put while another takes."""

    def __init__(self, is_calm: IsCalm) -> None:
        self.calm_mps2 = NEVER_CALM
        self._is_calm = is_calm
        self._packets: deque[Packet] = deque(maxlen=_MOST_PACKETS)
        self._latest_s = -math.inf
        self._was_calm = True

    def put(self, arrival_s: float, data: bytes) -> bool:
        """Returns whether to take the backlog at once. It runs on cold caches: keep it short."""
        self._packets.append((arrival_s, data))
        if self.calm_mps2 is ALWAYS_CALM:
            return False
        least, most = self.calm_mps2
        # A decoder may keep a packet's last sample back until the next packet.
        was_calm, self._was_calm = self._was_calm, self._is_calm(data, least, most)
        return not (was_calm and self._was_calm)

    def take(self) -> list[Packet]:
        """Their times never decrease."""
        packets = []
        for _ in range(len(self._packets)):
            arrival_s, data = self._packets.popleft()
            self._latest_s = max(self._latest_s, arrival_s)
            packets.append((self._latest_s, data))
        return packets
