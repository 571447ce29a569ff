"""Evenly spaced times that never run backwards."""

import math

# No time lies further than this beyond its packet's arrival.
MAX_AHEAD_S = 0.04


def clamp(value: float, limit: float) -> float:
    return limit if value > limit else -limit if value < -limit else value


class Spacer:
    """Hands out one stream's times, and drops samples whose moment is already taken.

    That happens when a connection opens with a backlog. Its first sample was placed at its
    arrival, so the rest could only be bunched up or put in the future.
    """

    def __init__(self) -> None:
        self.last_s = -math.inf
        self.dropped = 0

    def ending_at(self, end_s: float, count: int, spacing_s: float) -> list[float]:
        times_s = [end_s - before * spacing_s for before in range(count - 1, -1, -1)]
        free_from_s = self.last_s + spacing_s / 2
        if times_s[0] < free_from_s:
            taken = sum(time_s < free_from_s for time_s in times_s)
            times_s[:taken] = [math.nan] * taken
            self.dropped += taken
        if end_s >= free_from_s:
            self.last_s = end_s
        return times_s
