"""Giving back memory that has been freed.

glibc keeps all that lies below something still in use, so the agent would otherwise stay as large
as it was at its worst moment, such as a day of full disk.
"""

import ctypes
import math
import sys

EVERY_S = 600.0


class SpareMemory:
    def __init__(self) -> None:
        libc = ctypes.CDLL(None) if sys.platform == "linux" else None
        self._trim = getattr(libc, "malloc_trim", lambda _: 0)  # only glibc has it
        self._due_s = -math.inf

    def give_back(self, now_s: float) -> None:
        if now_s >= self._due_s:
            self._due_s = now_s + EVERY_S
            self._trim(ctypes.c_size_t(0))
