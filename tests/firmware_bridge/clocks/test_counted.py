import numpy as np
import pytest

from firmware_bridge.clocks import CountedClock
from tests.firmware_bridge.clocks.link_model import (
    BITALINO,
    WITMOTION,
    Make,
    Trouble,
    play,
    transmit,
    true_times_s,
)

both_makes = pytest.mark.parametrize("make", [WITMOTION, BITALINO], ids=["WitMotion", "BITalino"])


def run(make, clock=None, **trouble):
    """The packets, the clock, and the true and given times from the tenth second on."""
    packets = transmit(make, 60, np.random.default_rng(0), Trouble(**trouble))
    clock, times_s = play(packets, clock)
    true_s = true_times_s(packets)
    missing = clock.lost - np.isnan(times_s).sum()
    return packets, missing, true_s[true_s > 10], times_s[true_s > 10]


@both_makes
@pytest.mark.parametrize("burst_s", [0, 0.25, 1])
def test_bursts_come_out_evenly_spaced(make, burst_s):
    _, missing, true_s, times_s = run(make, burst_s=burst_s)
    assert np.abs(np.diff(times_s) * make.rate_hz - 1).max() < 0.11
    assert np.abs(times_s - true_s).max() < 0.02 + burst_s / 5
    assert missing == 0


@both_makes
@pytest.mark.parametrize("drain", [2, 20])
def test_a_stall_and_its_backlog_leave_no_hole(make, drain):
    _, missing, true_s, times_s = run(make, stalls=[(30, 5)], drain=drain)
    assert np.abs(times_s - true_s).max() < 0.04
    assert missing == 0


@both_makes
def test_a_silence_becomes_a_hole_within_a_second(make):
    packets, missing, true_s, times_s = run(make, silences=[(30, 3)])
    assert np.diff(times_s).max() == pytest.approx(3, abs=0.1)
    assert np.abs(times_s - true_s)[true_s > 34].max() < 0.04
    assert missing == pytest.approx(packets.lost, rel=0.02)


@both_makes
@pytest.mark.parametrize(("loss", "within_s"), [(0.01, 0.05), (0.1, 0.12), (0.3, 0.2)])
def test_scattered_loss_is_estimated_and_times_stay_near_the_truth(make, loss, within_s):
    packets, missing, true_s, times_s = run(make, loss=loss)
    assert np.nanpercentile(np.abs(times_s - true_s), 99) < within_s
    assert missing == pytest.approx(packets.lost, abs=0.4 * make.rate_hz)


@pytest.mark.parametrize("rate_hz", [10, 20, 100, 200])
def test_an_ignored_rate_command_is_measured_and_is_not_loss(rate_hz):
    clock = CountedClock(50)
    _, missing, true_s, times_s = run(Make(rate_hz, 1), clock)
    assert np.abs(times_s - true_s).max() < 0.02
    assert missing == 0


def test_known_skips_keep_their_place_and_are_counted_once():
    clock = CountedClock(1000)
    for n in range(1, 2001):
        times_s = clock.place(7, n * 0.01, skipped=3)
    assert times_s == pytest.approx(20 - np.arange(7)[::-1] / 1000)
    assert clock.lost == 6000
