"""Packets wait here for a moment, since the monitor costs far less a sample in batches."""

import math
from collections import defaultdict

import numpy as np

from edge_agent.detection.balance import AWAKE_S, IMPACT_G
from firmware_bridge.samples import GRAVITY_MPS2, TRUNK, Chunk, Samples, Series

# A jolt is a drop or an impact. A drop is urgent while it lasts, an impact until it is judged.
DROPPING_G = 0.75
DROP_URGENT_S = 0.1
CALM_MPS2 = (DROPPING_G * GRAVITY_MPS2, IMPACT_G * GRAVITY_MPS2)


class Inbox:
    def __init__(self) -> None:
        self._waiting: dict[object, list[Samples]] = defaultdict(list)
        self._jolted_s = self._urgent_until_s = -math.inf

    def is_calm(self, now_s: float) -> bool:
        """Whether the lower back has lately felt nothing that could be a fall. Monotonic time."""
        return now_s - self._jolted_s > AWAKE_S

    def is_urgent(self, now_s: float) -> bool:
        """Whether the wearer may be falling, or have just landed."""
        return now_s < self._urgent_until_s

    def put(self, samples: Samples, now_s: float) -> None:
        if isinstance(samples, Chunk):
            self._waiting[samples.placement, samples.gyr_radps is None].append(samples)
            if samples.placement == TRUNK and (urgent_s := _urgent_for_s(samples)):
                self._jolted_s = now_s
                self._urgent_until_s = max(self._urgent_until_s, now_s + urgent_s)
        else:
            self._waiting[samples.signal, samples.site].append(samples)

    def take(self, offset_s: float) -> list[Samples]:
        """All that has come, one item a stream, with this added to its times."""
        waiting, self._waiting = self._waiting, defaultdict(list)
        return [_joined(packets, offset_s) for packets in waiting.values()]


def _urgent_for_s(packet: Chunk) -> float:
    """In plain Python, which is quicker than numpy on so few samples."""
    forces_g = [math.hypot(*sample) / GRAVITY_MPS2 for sample in packet.acc_mps2.tolist()]
    if any(force_g > IMPACT_G for force_g in forces_g):
        return AWAKE_S
    return DROP_URGENT_S * any(force_g < DROPPING_G for force_g in forces_g)


def _joined(packets: list[Samples], offset_s: float) -> Samples:
    def column(name: str) -> np.ndarray:
        return np.concatenate([getattr(packet, name) for packet in packets])

    first, time_s = packets[0], column("time_s") + offset_s
    if isinstance(first, Series):
        return Series(first.signal, time_s, column("values"), first.site)
    gyr_radps = None if first.gyr_radps is None else column("gyr_radps")
    return Chunk(first.placement, time_s, column("acc_mps2"), gyr_radps)
