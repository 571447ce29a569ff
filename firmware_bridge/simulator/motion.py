"""Movement as a sum of smooth curves on named channels, which can be sampled at any rate."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from firmware_bridge.samples import Floats

Channels = dict[str, Floats]
Progress = Callable[[Floats], Floats]  # from seconds since a move began to the share of it done

RINGING_RADPS = 2 * np.pi * 4.0
RINGING_DECAY_S = 0.09
RINGING_S = 1.2


class Motion:
    """Moves add up, so they may overlap.

    A channel of `pose` is moved *to* the value given. Any other, such as distance travelled, has
    no resting value and is moved *by* it.
    """

    def __init__(self, pose: Mapping[str, float]) -> None:
        self._first_pose = dict(pose)
        self._last_pose = dict(pose)
        self._moves: list[tuple[float, float, Progress, dict[str, float]]] = []

    def glide(self, start_s: float, span_s: float, hesitation: float = 0, **goals: float) -> None:
        """A minimum-jerk move, which hesitation (0 to 1) splits into two with a stall between."""
        part_s = span_s * (1 - 0.52 * hesitation)

        def progress(time_s: Floats) -> Floats:
            first = _minimum_jerk(time_s / part_s)
            second = _minimum_jerk((time_s - span_s) / part_s + 1)
            return 0.55 * first + 0.45 * second

        self._add(start_s, span_s, progress, goals)

    def collide(self, start_s: float, span_s: float, **goals: float) -> None:
        """A move that gathers speed until it hits something, then rings like a damped spring."""

        def progress(time_s: Floats) -> Floats:
            after_s = np.maximum(time_s - span_s, 0)
            ringing_s = np.exp(-after_s / RINGING_DECAY_S) * np.sin(RINGING_RADPS * after_s)
            overshoot = 3 / span_s * ringing_s / RINGING_RADPS
            done: Floats = np.minimum(time_s / span_s, 1) ** 3 + overshoot
            return done

        self._add(start_s, span_s + RINGING_S, progress, goals)

    def sample(self, time_s: Floats) -> Channels:
        """Every channel at these rising times; one that never moved reads zero."""
        # Summing changes spares each move from touching every sample after its end.
        changes: Channels = defaultdict(lambda: np.zeros(len(time_s)))
        for name, value in self._first_pose.items():
            changes[name][0] = value
        for start_s, span_s, progress, amounts in self._moves:
            first, last = np.searchsorted(time_s, (start_s, start_s + span_s))
            done = progress(np.minimum(time_s[first : last + 1] - start_s, span_s))
            shares = np.diff(done, prepend=0)
            for name, amount in amounts.items():
                changes[name][first : last + 1] += amount * shares
        for values in changes.values():
            np.cumsum(values, out=values)
        return changes

    def _add(
        self, start_s: float, span_s: float, progress: Progress, goals: dict[str, float]
    ) -> None:
        amounts = {name: goal - self._last_pose.get(name, 0) for name, goal in goals.items()}
        self._last_pose |= {name: goal for name, goal in goals.items() if name in self._last_pose}
        self._moves.append((start_s, span_s, progress, amounts))


def _minimum_jerk(share: Floats) -> Floats:
    share = np.clip(share, 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)
