"""Marks where a physiological signal was interrupted."""

from collections.abc import Iterable

import numpy as np

from firmware_bridge.samples import Floats, Series, Signal

Key = tuple[Signal, str]  # and its site


class Breaks:
    def __init__(self) -> None:
        self._is_broken: dict[Key, bool] = {}  # of each signal that has had a value

    def note(self, keys: Iterable[Key] | None = None) -> None:
        """There is a break in these signals, or in all."""
        for key in self._is_broken if keys is None else self._is_broken.keys() & keys:
            self._is_broken[key] = True

    def series(self, key: Key, time_s: Floats, values: Floats) -> Series:
        """Led by a NaN if there has been a break since the signal's last value."""
        if self._is_broken.get(key):
            time_s, values = np.r_[time_s[0], time_s], np.r_[np.nan, values]
        self._is_broken[key] = False
        return Series(key[0], time_s, values, key[1])
