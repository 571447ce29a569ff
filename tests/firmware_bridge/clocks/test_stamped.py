import numpy as np
import pytest

from firmware_bridge.clocks import StampedClock
from firmware_bridge.clocks.spacing import MAX_AHEAD_S
from firmware_bridge.clocks.stamped import MAX_SLEW
from tests.firmware_bridge.clocks.link_model import (
    STAMPED,
    Day,
    Trouble,
    disagreements_s,
    play,
    transmit,
    true_times_s,
)

every_make = pytest.mark.parametrize("make", STAMPED.values(), ids=STAMPED)


def sent(make, **trouble):
    """Long enough for the 32-bit stamps to wrap, which they do after 30 s."""
    return transmit(make, 70, np.random.default_rng(0), Trouble(**trouble))


def worst_error_s(packets, times_s, after_s=10):
    true_s = true_times_s(packets)
    return np.abs(times_s - true_s)[true_s > after_s].max()


def test_sensors_stay_together_over_a_day():
    rng = np.random.default_rng(200)
    days = [Day(make, 200e-6 * (-1) ** i, rng) for i, make in enumerate(STAMPED.values())]
    apart_s = disagreements_s(days, settled=True, with_standing_delay=False)
    assert len(apart_s) > 85_000
    assert np.percentile(apart_s, 99.9) < 0.02
    # A hard day: an H10's packets fall into step with its 30 ms connection interval.
    assert apart_s.max() < 0.022
    assert disagreements_s(days, settled=True).max() < 0.035
    for day in days:
        assert day.lost == pytest.approx(day.truly_lost, rel=0.005)


@every_make
@pytest.mark.parametrize("by_s", [0.1, -0.1, 1, -1, -40, 3600, 1e8, -1e8])
def test_a_jump_is_neither_loss_nor_a_step_in_time(make, by_s):
    packets = sent(make, jumps=[(40, by_s)])
    clock, times_s = play(packets)
    assert worst_error_s(packets, times_s, after_s=41) < 0.02
    assert clock.lost == np.isnan(times_s).sum() < 6


@every_make
def test_a_jump_back_by_one_packet_is_put_right(make):
    packets = sent(make, jumps=[(40, -0.995 * make.count * sent(make).period_s)])
    assert worst_error_s(packets, play(packets)[1], after_s=50) < 0.01


@every_make
@pytest.mark.parametrize("drain", [2, 20])
def test_a_stall_and_its_backlog_are_not_loss(make, drain):
    packets = sent(make, stalls=[(40, 8)], drain=drain)
    clock, times_s = play(packets)
    assert worst_error_s(packets, times_s) < 0.02
    assert clock.lost == 0


@every_make
def test_loss_is_counted_and_no_batch_is_stretched_over_it(make):
    packets = sent(make, loss=0.2, silences=[(40, 5)])
    clock, times_s = play(packets)
    assert worst_error_s(packets, times_s) < 0.02
    assert clock.lost == pytest.approx(packets.lost, abs=3)
    assert np.nanmedian(np.diff(times_s.ravel())) == pytest.approx(packets.period_s, rel=0.002)


@every_make
@pytest.mark.parametrize("silence_s", [0.8, 4])
def test_a_reset_after_a_silence_leaves_a_hole(make, silence_s):
    packets = sent(make, jumps=[(40, -1000)], silences=[(40, silence_s)])
    clock, times_s = play(packets)
    assert worst_error_s(packets, times_s, after_s=52) < 0.02
    assert clock.lost - np.isnan(times_s).sum() == pytest.approx(packets.lost, abs=4)


@every_make
def test_a_jump_inside_a_stall_is_taken_back_out_of_the_loss(make):
    packets = sent(make, jumps=[(40, 0.5)], stalls=[(39.5, 3)])
    clock, times_s = play(packets)
    assert worst_error_s(packets, times_s, after_s=50) < 0.02
    assert clock.lost == np.isnan(times_s).sum()


@every_make
@pytest.mark.parametrize("by_s", [0.03, -0.03, 0.5, -0.5, 2000])
def test_one_corrupt_stamp_leaves_no_trace(make, by_s):
    packets = sent(make)
    packets.stamps[np.searchsorted(packets.true_s, 40)] += round(by_s / make.tick_s)
    clock, times_s = play(packets)
    assert worst_error_s(packets, times_s, after_s=43) < 0.02
    assert clock.lost == np.isnan(times_s).sum() < 4


@every_make
@pytest.mark.parametrize("backlog_s", [0.03, 0.3, 3])
def test_an_opening_backlog_is_neither_bunched_nor_put_in_the_future(make, backlog_s):
    packets = sent(make, stalls=[(0, backlog_s)])
    clock, times_s = play(packets)
    assert np.nanmax(times_s - packets.arrival_s[:, None]) <= MAX_AHEAD_S
    steps = np.diff(times_s.ravel()) / packets.period_s
    # The first batch is spaced at the nominal rate, and Movesense rounds to milliseconds.
    assert np.nanmin(steps[2 * make.count :]) > 1 - MAX_SLEW - 0.02
    assert worst_error_s(packets, times_s) < 0.02
    assert clock.lost == np.isnan(times_s).sum() <= backlog_s / packets.period_s + 3


def test_a_duplicate_is_dropped_and_is_not_loss():
    clock = StampedClock(50, 1e-3)
    clock.place(2, 40, 1.04)
    assert np.isnan(clock.place(2, 40, 1.05)).all()
    assert clock.place(2, 80, 1.08) == pytest.approx([1.06, 1.08])
    assert clock.lost == 0


def test_64_bit_nanoseconds_lose_no_precision():
    small, large = StampedClock(50, 1e-9), StampedClock(50, 1e-9)
    for n in range(50):
        stamp, at_s = n * 200_000_333, n * 0.2 + 0.01 * (n % 3)
        assert small.place(10, stamp, at_s) == large.place(10, 2**63 + stamp, at_s)


def test_siblings_agree_through_a_jump_though_one_always_arrives_later():
    packets = sent(STAMPED["Verity Sense"], jumps=[(40, -3e7)])
    acc = packets.make.clock()
    gyr = acc.sibling(52)
    apart_s = [
        np.subtract(acc.place(38, stamp, at_s), gyr.place(38, stamp, at_s + 0.08))
        for stamp, at_s in zip(packets.stamps, packets.arrival_s, strict=True)
    ]
    assert np.abs(apart_s[10:]).max() < 0.01
