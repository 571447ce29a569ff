"""Telling a finger from a body that lies on the screen.

A body can press, hold and rub, so neither a long press nor a slide would do. It is far less likely
to touch one place, come right off the screen, and then touch just one other.
"""

import math

# The screen is left alone for this long before the second tap. A shaky finger bounces within it.
PAUSE_S = 0.4
WITHIN_S = 20.0


class SecondTap:
    """Times are on any steady clock."""

    def __init__(self) -> None:
        self.crowded = False  # it was tried while something else was touching
        self._awaited_until_s = self._lifted_s = -math.inf
        self._clean = False

    def is_awaited(self, now_s: float) -> bool:
        return now_s < self._awaited_until_s

    def counts(self, now_s: float) -> bool:
        """Whether the touch that is being lifted from the target is the second tap."""
        return self._clean and self.is_awaited(now_s)

    def expect(self, now_s: float) -> None:
        """The first tap has been made."""
        self._awaited_until_s, self._lifted_s = now_s + WITHIN_S, now_s
        self._clean = self.crowded = False

    def give_up(self) -> None:
        self._awaited_until_s = -math.inf

    def pressed(self, now_s: float, *, on_target: bool, alone: bool) -> None:
        """Call it, and `lifted`, for every touch on the screen."""
        after_a_pause = now_s >= self._lifted_s + PAUSE_S
        self._clean = on_target and alone and after_a_pause
        if on_target:
            self.crowded |= not alone and self.is_awaited(now_s)
        elif after_a_pause:
            self.give_up()

    def lifted(self, now_s: float) -> None:
        self._lifted_s = now_s
