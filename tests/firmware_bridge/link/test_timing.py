"""The parts of the link that read no clock, on made-up times."""

import math

import numpy as np
import pytest

from firmware_bridge.devices import MAKES
from firmware_bridge.devices.batches import Beats, Motion, PackedMotion, Packing
from firmware_bridge.devices.heart_rate import HEART
from firmware_bridge.devices.movella import MOTION
from firmware_bridge.link.gyroscope import LONGEST_WAIT_S, GyroscopeJoiner
from firmware_bridge.link.record import LOSSY, SensorRecord
from firmware_bridge.link.scan_plan import EAGER_S, LONGEST_HOLD_S, ScanPlan
from firmware_bridge.link.sensors import Wanted
from firmware_bridge.link.timeline import Timeline
from firmware_bridge.link.watchdog import Watchdog


def frame(first, count):
    time_s = np.arange(first, first + count) / 50
    return time_s, np.outer(time_s, [1, 2, 3])


def test_rotation_is_joined_across_frames_of_other_lengths_and_is_nan_where_lost():
    joiner = GyroscopeJoiner("chest", 50)
    joiner.add_acceleration(*frame(0, 60))
    assert joiner.take(1.2) is None
    joiner.add_rotation(*frame(0, 20))
    first = joiner.take(1.3)
    assert first.gyr_radps == pytest.approx(frame(0, 20)[1])
    joiner.add_rotation(*frame(40, 30))
    rest = joiner.take(1.4)
    assert np.isnan(rest.gyr_radps[:20]).all()
    assert rest.gyr_radps[20:] == pytest.approx(frame(40, 20)[1])


def test_a_dead_gyroscope_is_waited_for_once():
    joiner = GyroscopeJoiner("chest", 50)
    joiner.add_acceleration(*frame(0, 50))
    assert joiner.take(LONGEST_WAIT_S - 0.1) is None
    assert np.isnan(joiner.take(LONGEST_WAIT_S).gyr_radps).all()
    joiner.add_acceleration(*frame(150, 50))
    assert len(joiner.take(4.0)) == 50


def test_a_short_interruption_is_loss_and_a_long_one_is_not():
    timeline = Timeline("chest")
    batch = Motion(MOTION, np.zeros((1, 3)), np.zeros((1, 3)))
    for arrival_s, lost in ((0, 0), (2, 119), (1000, 119)):
        timeline.restart([MOTION])
        timeline.place(batch, arrival_s)
        assert timeline.lost == lost
    timeline.restart([MOTION])
    assert timeline.place(batch, 999) == []


def test_packed_motion_comes_out_as_one_chunk_without_what_was_dropped():
    timeline, values = Timeline("chest"), np.arange(36, dtype="<i2").reshape(3, 4, 3)
    for acc, arrival_s in zip(values, (1, 1 + 1.9 / 60, 1 + 6 / 60), strict=True):
        timeline.restart([MOTION])
        batch = PackedMotion(MOTION, Packing(acc.dtype), acc.tobytes(), (-acc).tobytes())
        assert timeline.place(batch, arrival_s) == []
    (chunk,) = timeline.ready(2)
    assert chunk.acc_mps2[:, 0].tolist() == [0, 3, 6, 9, 18, 21, 24, 27, 30, 33]
    assert np.degrees(chunk.gyr_radps) == pytest.approx(-chunk.acc_mps2)
    assert np.diff(chunk.time_s) == pytest.approx(np.full(9, 1 / 60), abs=0.002)
    assert timeline.ready(3) == []


@pytest.mark.parametrize(("at_s", "intervals_s"), [(9, [1.0]), (3, [math.nan, 1.0])])
def test_beats_either_side_of_a_gap_are_not_neighbours(at_s, intervals_s):
    timeline = Timeline("chest")
    for arrival_s in range(3):
        _, intervals = timeline.place(Beats(HEART, 60, np.ones(1)), arrival_s)
        assert intervals.values.tolist() == [1]
    _, intervals = timeline.place(Beats(HEART, 60, np.array(intervals_s)), at_s)
    np.testing.assert_equal(intervals.values, [np.nan, 1])


@pytest.mark.parametrize(("step", "problem"), [(1, ""), (2, LOSSY)])
def test_heavy_loss_is_shown(step, problem):
    record = SensorRecord(Wanted("AA", "chest"))
    record.connected(MAKES["movella"]())
    for number in range(0, 700, step):
        batch = Motion(MOTION, np.zeros((1, 3)), np.zeros((1, 3)), round(number * 1e6 / 60))
        record.timeline.place(batch, number / 60)
        record.flowing(number / 60)
        record.check(number / 60)
    assert record.status("").problem == problem


def test_the_watchdog_escalates_and_grows_patient_only_with_lesser_streams():
    watchdog = Watchdog()
    watchdog.started(0)
    watchdog.heard(MOTION, 6)
    assert watchdog.silent([MOTION, HEART], 7) == HEART
    assert [watchdog.strike(HEART) for _ in range(3)] == [True, False, True]
    assert watchdog.silent([MOTION, HEART], 7) is None
    watchdog.strike(MOTION)
    assert watchdog.silent([MOTION, HEART], 8.1) == MOTION


def test_scanning_is_constant_at_first_and_sparing_later():
    plan = ScanPlan(rationed=False)
    assert all(plan.wanted(now_s, 0) for now_s in np.arange(0, EAGER_S))
    assert np.mean([plan.wanted(now_s, 0) for now_s in np.arange(600, 1200, 0.5)]) == 0.25


def test_endless_sounds_do_not_stop_scanning_for_ever():
    plan, scanning_s = ScanPlan(rationed=False), []
    for now_s in np.arange(0, 60, 0.5):
        plan.hold(now_s, 1)
        scanning_s += [now_s] * bool(plan.wanted(now_s, 0))
    assert scanning_s[0] == LONGEST_HOLD_S
    assert np.diff(scanning_s).max() <= LONGEST_HOLD_S + 0.5


def test_a_rationed_plan_stays_under_five_scans_in_30_s():
    plan, starts_s = ScanPlan(rationed=True), []
    for now_s in range(200):
        if plan.may_start(now_s):
            plan.started(now_s)
            starts_s.append(now_s)
    assert len(starts_s) > 20
    assert (np.subtract(starts_s[4:], starts_s[:-4]) > 30).all()
