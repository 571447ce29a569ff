"""Packets that wait to be collected keep their times, and those that are urgent do not wait."""

import time
from functools import partial

import numpy as np
import pytest

from firmware_bridge.link import session
from firmware_bridge.link.backlog import Backlog
from tests.firmware_bridge.link.rig import Running, in_range, sensors_of
from tests.helpers import wait_for


def test_a_jolt_is_passed_on_at_once_as_is_the_packet_after_it():
    passed_on = []
    backlog = Backlog(lambda force, least, most: least <= force[0] <= most, passed_on.append)
    backlog.calm_mps2 = (5, 15)
    packets = [(at_s, bytes([force])) for at_s, force in enumerate([9, 16, 9, 9, 4, 9, 5, 15])]
    for packet in packets:
        backlog.put(*packet)
    assert passed_on == [packets[:2], packets[2:3], packets[3:5], packets[5:6]]
    backlog.collect()
    backlog.collect()
    assert passed_on[4:] == [packets[6:]]


def test_samples_wait_to_be_collected_and_none_is_lost_with_the_link(monkeypatch):
    trunk, other = sensors = sensors_of("movella", "movella")
    monkeypatch.setattr(session.Session, "_next_look_s", lambda *_: time.monotonic() + 600)
    with in_range(sensors) as radio, Running(sensors) as running:
        running.wait_for_samples()
        running.loop.call_soon_threadsafe(running.link.let_wait, {trunk.placement: (0, 1)})

        def comes_in_bulk(when):
            before = len(running.chunks(other))
            received = running.status(trunk).received
            running.wait_for(lambda status: status.received > received + 20, [trunk])
            when()
            running.statuses()
            return any(len(chunk) > 10 for chunk in running.chunks(other)[before:])

        def lose_the_link():
            with running.reconnecting():
                radio.inject("link_loss")

        collect = partial(running.loop.call_soon_threadsafe, running.link.collect)
        wait_for(lambda: comes_in_bulk(collect))
        time_s = running.chunks(other)[-1].time_s
        assert np.median(np.diff(time_s)) == pytest.approx(1 / 60, rel=0.05)
        wait_for(lambda: comes_in_bulk(lose_the_link))
