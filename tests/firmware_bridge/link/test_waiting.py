"""Packets that wait to be collected keep their times, and those that are urgent do not wait."""

import asyncio
import socket
import time
from contextlib import asynccontextmanager

import numpy as np
import pytest

from firmware_bridge.link import flood, pipe, session
from firmware_bridge.link.backlog import ALWAYS_CALM, NEVER_CALM, Backlog
from tests.firmware_bridge.link.rig import Running, in_range, sensors_of
from tests.helpers import wait_for

CALM = (5, 15)


def backlog_of(calm_mps2):
    """Each byte of a packet is a force."""
    backlog = Backlog(lambda data, least, most: all(least <= force <= most for force in data))
    backlog.calm_mps2 = calm_mps2
    return backlog


def test_a_jolt_is_urgent_as_is_the_packet_after_it():
    backlog, packets = backlog_of(CALM), [[9], [9, 16], [9], [9], [4], [9], [5, 15]]
    urgent = [backlog.put(0, bytes(packet)) for packet in packets]
    assert urgent == [False, True, True, False, True, True, False]
    assert [list(data) for _, data in backlog.take()] == packets


@asynccontextmanager
async def piped(calm_mps2):
    """BlueZ's end, the pipe, its backlog, and a queue of what was collected as urgent."""
    theirs, ours = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    backlog, urgent = backlog_of(calm_mps2), asyncio.Queue()

    def collect():
        reader.catch_up()
        if packets := backlog.take():
            urgent.put_nowait([data for _, data in packets])

    reader = pipe.Pipe(ours, backlog, collect)
    try:
        with theirs:
            async with asyncio.timeout(20):
                yield theirs, reader, backlog, urgent
    finally:
        reader.close()


@pytest.mark.parametrize("wall_step_s", [0, 3600, -3600])
def test_a_packet_that_waited_is_never_timed_before_it_came(monkeypatch, wall_step_s):
    monkeypatch.setattr(pipe, "SWEEP_S", 60)
    wall_to_host_s = -time.time() + time.monotonic()
    monkeypatch.setattr(pipe, "_wall_to_host_s", lambda: wall_to_host_s)

    async def main():
        nonlocal wall_to_host_s
        async with piped(ALWAYS_CALM) as (theirs, reader, backlog, _):
            before_s = time.monotonic()
            theirs.send(b"")
            theirs.send(b"\x63")
            after_s = time.monotonic()
            await asyncio.sleep(0.1)
            wall_to_host_s += wall_step_s
            while not (packets := backlog.take()):
                reader.catch_up()
            ((arrival_s, _),) = packets
            assert before_s - 1e-4 < arrival_s < time.monotonic()
            assert wall_step_s or arrival_s < after_s + 0.05

    asyncio.run(main())


def test_the_pace_can_change_and_no_packet_is_lost_or_out_of_turn(monkeypatch):
    monkeypatch.setattr(pipe, "SWEEP_S", 60)

    async def main():
        async with piped(ALWAYS_CALM) as (theirs, reader, backlog, urgent):
            for calm_mps2 in (CALM, NEVER_CALM, CALM, CALM, NEVER_CALM) * 10:
                theirs.send(b"\x08")
                backlog.calm_mps2 = calm_mps2
                reader.change_pace()
                theirs.send(b"\x63")
                packets = []
                while len(packets) < 2:
                    packets += await urgent.get()
                assert packets == [b"\x08", b"\x63"]

    asyncio.run(main())


def test_more_than_the_socket_holds_is_kept_while_the_loop_is_held_up(monkeypatch):
    monkeypatch.setattr(pipe, "SWEEP_S", 0.01)

    async def main():
        async with piped(NEVER_CALM) as (theirs, _, backlog, _):
            theirs.settimeout(20)
            for _ in range(2000):
                theirs.send(bytes(20))
        assert len(backlog.take()) == 2000

    asyncio.run(main())


@pytest.mark.parametrize("way", ["piped", "refused", "silent"])
def test_samples_wait_to_be_collected_whichever_way_they_come(monkeypatch, way):
    """A pipe that BlueZ refuses, or that brings nothing, is done without."""
    kept = []

    async def acquire_notify(*_):
        kept.extend(socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        return kept[-1] if way == "silent" else None

    if way != "piped":
        monkeypatch.setattr(flood, "acquire_notify", acquire_notify)
    trunk, other = sensors = sensors_of("movella", "movella")
    with in_range(sensors), Running(sensors) as running:
        running.wait_for_samples()
        monkeypatch.setattr(session.Session, "_next_look_s", lambda *_: time.monotonic() + 60)
        running.loop.call_soon_threadsafe(running.link.let_wait, {trunk.placement: (0, 1)})

        def collected_in_bulk():
            received = running.status(trunk).received
            running.wait_for(lambda status: status.received > received + 20, [trunk])
            running.loop.call_soon_threadsafe(running.link.collect)
            running.statuses()
            return len(running.chunks(other)[-1]) > 10

        wait_for(collected_in_bulk)
        time_s = running.chunks(other)[-1].time_s
    for end in kept:
        end.close()
    assert np.median(np.diff(time_s)) == pytest.approx(1 / 60, rel=0.05)
