"""Whatever a device sends, times are finite or NaN, never decrease and never run far ahead."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_bridge.clocks import BeatClock, CountedClock, StampedClock
from firmware_bridge.clocks.spacing import MAX_AHEAD_S

counts = st.integers(-1, 40)
waits_s = st.sampled_from([0.0, 0.02, 0.3, 5.0]) | st.floats(0, 1e5)
repeats = st.sampled_from([1, 1, 3, 30])
wild = st.integers() | st.sampled_from([2**64, 10**400, -(10**400)])


class Checker:
    def __init__(self):
        self.last_s = -np.inf

    def check(self, clock, times_s, count, arrival_s):
        assert len(times_s) == max(count, 0)
        assert clock.lost >= 0
        for time_s in np.array(times_s)[~np.isnan(times_s)].tolist():
            assert np.isfinite(time_s)
            assert self.last_s <= time_s <= arrival_s + MAX_AHEAD_S + 1e-6
            self.last_s = time_s


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.booleans(), counts, st.integers(-99, 900) | wild, waits_s, repeats)),
    st.sampled_from([None, 2**32]),
    st.booleans(),
)
def test_stamped(packets, wraps_at_ticks, stamp_is_last):
    clock = StampedClock(50, 1e-3, wraps_at_ticks)
    streams = [(clock, Checker()), (clock.sibling(52), Checker())]
    stamp, arrival_s = 0, 100.0
    for stream, count, ticks, wait_s, times in packets:
        clock, checker = streams[stream]
        for _ in range(times):
            stamp, arrival_s = stamp + ticks, arrival_s + wait_s
            times_s = clock.place(count, stamp, arrival_s, stamp_is_last=stamp_is_last)
            checker.check(clock, times_s, count, arrival_s)


@settings(max_examples=100)
@given(st.lists(st.tuples(counts, st.just(0) | wild, waits_s, repeats)))
def test_counted(packets):
    clock, checker, arrival_s = CountedClock(50), Checker(), 100.0
    for count, skipped, wait_s, times in packets:
        for _ in range(times):
            arrival_s += wait_s
            checker.check(clock, clock.place(count, arrival_s, skipped), count, arrival_s)


@settings(max_examples=100)
@given(st.lists(st.tuples(st.lists(st.floats(0, 2) | st.floats(), max_size=9), waits_s)))
def test_beats(reports):
    clock, checker, arrival_s = BeatClock(), Checker(), 100.0
    for intervals_s, wait_s in reports:
        arrival_s += wait_s
        checker.check(clock, clock.place(intervals_s, arrival_s)[0], len(intervals_s), arrival_s)
