"""From the monotonic clock, which times the samples, to UTC."""

import ctypes
import sys
import time
from collections.abc import Callable
from functools import cache

# NTP slews both clocks together, so they part only when the time is set or the machine sleeps.
STEP_S = 1.0
LONGEST_WAIT_S = 120.0
TIME_ERROR = 5
TIMEX_BYTES = 512  # more than any platform's `struct timex`


def clock_trusted() -> bool:
    """Whether the time has been set from the network. A Pi has no battery for its clock."""
    if sys.platform != "linux":
        return True
    read_only_request = ctypes.create_string_buffer(TIMEX_BYTES)
    return int(_c_library().adjtimex(read_only_request)) in range(TIME_ERROR)


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)


class TimeBase:
    """Adds one fixed offset, so that sample times are as smooth as the monotonic clock."""

    def __init__(
        self,
        monotonic: Callable[[], float] = time.monotonic,
        utc: Callable[[], float] = time.time,
    ) -> None:
        self._monotonic, self._utc = monotonic, utc
        self.offset_s = utc() - monotonic()
        self._stepped_s: float | None = None

    def now_s(self) -> float:
        return self._monotonic() + self.offset_s

    @property
    def is_out_of_step(self) -> bool:
        return self._stepped_s is not None

    def follow_steps(self, *, calm: bool) -> None:
        """Take up a step of the wall clock. That cuts the signal, so it waits for calm."""
        now_s = self._monotonic()
        offset_s = self._utc() - now_s
        if abs(offset_s - self.offset_s) <= STEP_S:
            self._stepped_s = None
            return
        self._stepped_s = now_s if self._stepped_s is None else self._stepped_s
        if calm or now_s - self._stepped_s > LONGEST_WAIT_S:
            self.offset_s, self._stepped_s = offset_s, None
