"""A limit on how often the wearer is spoken to. People stop wearing anything that nags."""

from collections.abc import Iterable


class Ration:
    def __init__(self, most: int, within_s: float, spent_s: Iterable[float] = ()) -> None:
        self._most, self._within_s = most, within_s
        self.spent_s = list(spent_s)

    def allows(self, now_s: float) -> bool:
        # Distance either way, so that times saved under a wrong clock cannot block for years.
        self.spent_s = [t for t in self.spent_s if abs(now_s - t) < self._within_s]
        return len(self.spent_s) < self._most

    def spend(self, now_s: float) -> None:
        self.spent_s.append(now_s)
