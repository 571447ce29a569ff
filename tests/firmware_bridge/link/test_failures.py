"""Faults in turn, on one link that has to come through them all."""

import logging
import math
import time

import numpy as np
import pytest

from firmware_bridge.devices.device import CUT_SHORT
from firmware_bridge.devices.heart_rate import NO_PULSE
from firmware_bridge.link.record import FLAT
from tests.firmware_bridge.link.rig import Running, in_range, sensors_of
from tests.helpers import wait_for

SENSORS = sensors_of(
    "witmotion", "movella", "movesense", "polar-h10", "bitalino", "polar-sense", "heart-rate"
)
WIT, DOT, MOVESENSE, H10, BITALINO, SENSE, STRAP = SENSORS
QUICK = SENSORS[:5]  # The others are given six seconds of silence.


@pytest.fixture(scope="module")
def rig():
    with in_range(SENSORS) as radio, Running(SENSORS) as running:
        yield radio, running


@pytest.fixture
def radio(rig):
    return rig[0]


@pytest.fixture
def running(rig):
    rig[1].wait_for(lambda status: status.state == "streaming")
    yield rig[1]
    rig[0].inject("mend")


def inject(radio, fault, sensors, **details):
    for sensor in sensors:
        radio.inject(fault, sensor.address, **details)


def test_a_stall_is_mended_without_reconnecting(radio, running):
    before = {status.address: status for status in running.statuses()}
    connects = {address: seen.connects for address, seen in radio.observe().items()}
    radio.inject("stall")
    running.wait_for(
        lambda s: s.state == "streaming" and s.lost > before[s.address].lost + 50, QUICK
    )
    wait_for(lambda: all(seen.streaming for seen in radio.observe().values()))
    running.wait_for_samples()
    assert {address: seen.connects for address, seen in radio.observe().items()} == connects


def test_a_wedged_sensor_is_reconnected_while_the_others_flow(radio, running):
    wedged = [WIT, DOT, BITALINO]
    reconnections = running.status(MOVESENSE).reconnections
    first = len(running.chunks(MOVESENSE))
    with running.reconnecting(wedged):
        inject(radio, "wedge", wedged)
        running.wait_for(lambda s: s.state != "streaming" and "silent" in s.problem, wedged)
    time_s = np.concatenate([chunk.time_s for chunk in running.chunks(MOVESENSE)[first:]])
    assert len(time_s) == pytest.approx(52 * np.ptp(time_s), rel=0.1)
    assert running.status(MOVESENSE).reconnections == reconnections


@pytest.mark.parametrize("fault", ["link_loss", "forget", "stale_link", "restart_bluez"])
def test_everything_comes_back(radio, running, fault):
    with running.reconnecting():
        radio.inject(fault)


def test_an_adapter_that_is_switched_off_is_named(radio, running):
    with running.reconnecting():
        radio.inject("adapter_off", seconds=2)
        running.wait_for(lambda status: "Bluetooth is off" in status.problem)


def test_a_sensor_that_hangs_in_connect_does_not_keep_the_others_out(radio, running, caplog):
    with caplog.at_level(logging.INFO, "firmware_bridge"), running.reconnecting([DOT]):
        radio.inject("abort_connects", DOT.address, count=math.inf)
        radio.inject("link_loss", DOT.address)
        with running.reconnecting([WIT, MOVESENSE]):
            radio.inject("out_of_range", WIT.address, seconds=2.5)
            radio.inject("link_loss", MOVESENSE.address)
        assert running.status(DOT).state != "streaming"
        radio.inject("abort_connects", DOT.address, count=2)
    lines = [line for line in caplog.messages if DOT.address in line]
    assert len(lines) == len(set(lines)) > 1


def test_a_small_mtu_is_named_and_outlived(radio, running):
    cut = [DOT, MOVESENSE, H10]
    with running.reconnecting([*cut, WIT]):
        inject(radio, "small_mtu", [*cut, WIT], count=1)
        running.wait_for(lambda status: status.problem == CUT_SHORT, cut)


def test_a_sensor_that_demands_pairing_is_paired(radio, running):
    with running.reconnecting([H10]):
        inject(radio, "needs_pairing", [H10])
        inject(radio, "link_loss", [H10])
    assert radio.observe()[H10.address].paired
    assert running.status(H10).problem == ""


def test_lost_packets_are_counted(radio, running):
    counted = [DOT, MOVESENSE, BITALINO, WIT]
    before = {status.address: status for status in running.statuses()}
    inject(radio, "drop_packets", counted, share=0.3)
    running.wait_for(lambda s: s.received > before[s.address].received + 120, counted)
    running.wait_for(lambda s: s.lost > before[s.address].lost + 10, counted)
    for status in running.statuses(counted[:3]):
        lost = status.lost - before[status.address].lost
        received = status.received - before[status.address].received
        assert 0.1 < lost / (lost + received) < 0.5


def test_sample_times_ride_out_bursts_and_the_devices_clocks(radio, running):
    stamped = [DOT, MOVESENSE, H10]
    radio.inject("bursts", period_s=0.3)
    for fault, details in (("drift", {"ppm": 200}), ("clock_jump", {}), ("clock_reset", {})):
        radio.inject(fault, **details)
        running.wait_for_samples(stamped)
        running.wait_for_samples(stamped)
        for sensor in stamped:
            assert -0.1 < time.monotonic() - running.chunks(sensor)[-1].time_s[-1] < 10
    time_s = np.concatenate([chunk.time_s for chunk in running.chunks(DOT)])
    assert np.median(np.diff(time_s[-60:])) > 0.015


def test_a_strap_off_the_skin_gives_nothing_and_then_a_break(radio, running):
    connects = radio.observe()[STRAP.address].connects
    inject(radio, "off_body", [STRAP])
    running.wait_for(lambda s: s.problem == NO_PULSE and s.state != "streaming", [STRAP])
    first = len(running.series("heart_rate_bpm"))
    inject(radio, "on_body", [STRAP])
    running.wait_for_samples([STRAP])
    assert any(np.isnan(s.values[0]) for s in running.series("heart_rate_bpm")[first:])
    assert radio.observe()[STRAP.address].connects == connects


def test_a_flat_battery_is_told_from_a_lost_link(radio, running):
    with running.reconnecting([DOT, MOVESENSE]):
        radio.inject("flat_battery", DOT.address)
        radio.inject("out_of_range", MOVESENSE.address, seconds=1)
        running.wait_for(lambda s: s.flat and s.problem == FLAT and s.battery_percent == 1, [DOT])
        running.wait_for(lambda s: s.state != "streaming" and not s.flat, [MOVESENSE])
        radio.inject("mend")
    assert not running.status(DOT).flat


def test_through_all_that_time_never_went_back(running):
    for pieces in (*map(running.chunks, [*SENSORS[:4], SENSE]), running.series("emg_mv")):
        time_s = np.concatenate([piece.time_s for piece in pieces])
        assert np.isfinite(time_s).all()
        assert (np.diff(time_s) >= 0).all()
