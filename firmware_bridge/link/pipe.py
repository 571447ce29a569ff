"""Reads the socket on which BlueZ passes a characteristic's notifications, bypassing D-Bus.

Waking up is what a packet costs. The kernel notes when each one arrives, so those that cannot be
urgent wake nobody. Those that might be wake a thread, at a third of the cost of the event loop.
Only those that are urgent wake the loop.
"""

import asyncio
import socket
import struct
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from firmware_bridge.link.backlog import ALWAYS_CALM, NEVER_CALM, Backlog, Calm

# BlueZ drops what the socket has no room for: about 270 packets, or 0.7 s of a busy BITalino.
SWEEP_S = 0.4

_SO_TIMESTAMPNS = 64  # in the form that is the same on 32 and 64 bits
_STAMP = struct.Struct("qq")
_STAMP_SPACE = socket.CMSG_SPACE(_STAMP.size)
_LONGEST_BYTES = 512
_WALL_STEP_S = 0.005


class Pipe:
    """Fills a backlog until closed, also while the event loop is held up.

    Args:
        collect: Called on the event loop when a packet is urgent. It is to `catch_up`.
    """

    def __init__(self, end: socket.socket, backlog: Backlog, collect: Callable[[], None]) -> None:
        self._socket, self._backlog, self._collect = end, backlog, collect
        self._loop = asyncio.get_running_loop()
        end.setblocking(True)
        end.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, True)
        self._wall_to_host_s = _wall_to_host_s()
        self._ended = False
        self._reading, self._roused = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._listen, name="pipe", daemon=True)
        self._thread.start()
        self.change_pace()

    def change_pace(self) -> None:
        """Follow what the backlog now says can wait."""
        if self._backlog.calm_mps2 == NEVER_CALM:
            self._loop.add_reader(self._socket, self._collect)
        else:
            self._loop.remove_reader(self._socket)
        if _is_choosy(self._backlog.calm_mps2):
            self._roused.set()

    def catch_up(self) -> None:
        """Bring the backlog up to date, unless the thread is keeping it so."""
        if self._reading.acquire(blocking=False):
            try:
                self._sweep()
            finally:
                self._reading.release()
        if self._ended:
            self._loop.remove_reader(self._socket)

    def close(self) -> None:
        """Which also unsubscribes. Whatever had arrived is left in the backlog."""
        self._loop.remove_reader(self._socket)
        self._socket.shutdown(socket.SHUT_RDWR)
        self._roused.set()
        self._thread.join()
        self._socket.close()

    def _listen(self) -> None:
        while True:
            with self._reading:
                if self._sweep():
                    self._loop.call_soon_threadsafe(self._collect)
                if self._ended:
                    return
                if _is_choosy(calm_mps2 := self._backlog.calm_mps2):
                    self._follow(calm_mps2)
                    continue
            self._roused.wait(SWEEP_S)
            self._roused.clear()

    def _follow(self, calm_mps2: Calm) -> None:
        """Look at each packet as it comes, until the pace changes."""
        backlog, receive = self._backlog, self._socket.recv
        while backlog.calm_mps2 is calm_mps2 and (data := receive(_LONGEST_BYTES)):
            if backlog.put(time.monotonic(), data):
                self._loop.call_soon_threadsafe(self._collect)
        self._wall_to_host_s = _wall_to_host_s()

    def _sweep(self) -> bool:
        """Move all that has come into the backlog, and return whether any of it is urgent."""
        # The kernel's stamps are on the wall clock. If that has been set since the last sweep
        # they say nothing, and the packets count as late, which the clocks are proof against.
        before_s, self._wall_to_host_s = self._wall_to_host_s, _wall_to_host_s()
        trusted, urgent = abs(self._wall_to_host_s - before_s) < _WALL_STEP_S, False
        with suppress(BlockingIOError):
            while not self._ended:
                data, notes, _, _ = self._socket.recvmsg(
                    _LONGEST_BYTES, _STAMP_SPACE, socket.MSG_DONTWAIT
                )
                arrival_s = time.monotonic()
                if notes and trusted:
                    seconds, nanoseconds = _STAMP.unpack(notes[0][2])
                    stamped_s = seconds + self._wall_to_host_s + nanoseconds * 1e-9
                    arrival_s = min(arrival_s, stamped_s)
                if data:
                    urgent |= self._backlog.put(arrival_s, data)
                elif not notes:  # An empty notification has a stamp.
                    self._ended = True
        return urgent


def _is_choosy(calm_mps2: Calm) -> bool:
    return calm_mps2 not in (ALWAYS_CALM, NEVER_CALM)


def _wall_to_host_s() -> float:
    """Read in this order, a pause between the two can only make a packet seem later."""
    return -time.time() + time.monotonic()
