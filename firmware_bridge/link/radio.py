"""The adapter, which does one thing at a time: a scan for all who are missing, or one connect."""

import asyncio
import logging
import math
import time
from contextlib import suppress
from dataclasses import dataclass

from bleak import BleakClient
from bleak.backends import BleakBackend, get_default_backend
from bleak.backends.device import BLEDevice

from firmware_bridge.devices.device import Advertisement
from firmware_bridge.link.scan_plan import ScanPlan
from firmware_bridge.link.scanning import LinkError, listening

ON_BLUEZ = get_default_backend() == BleakBackend.BLUEZ_DBUS
if ON_BLUEZ:
    from firmware_bridge.link import bluez

log = logging.getLogger(__name__)

CONNECT_TIMEOUT_S = 30.0  # Finding a new sensor's services can be slow.
TURN_S = 3.0  # How long a sensor that does not answer may keep the others waiting,
UNHEARD_TURN_S = 1.5  # or less if it has not been heard since it was lost,
LONE_TURN_S = 10.0  # or more if nobody is waiting.

_LONGEST_SCAN_S = 10.0  # A scan can die unnoticed.
_LINGER_S = 0.5  # Sensors tend to come back together.
_SCAN_RETRY_S = 1.0
_MOMENT_S = 0.05
_NAP_S = 0.5  # The plan changes with time alone, and tells nobody.
_CANCEL_S = 0.5


@dataclass(frozen=True)
class Sighting:
    device: BLEDevice
    advertisement: Advertisement


@dataclass(frozen=True)
class _Search:
    missing_since_s: float
    found: asyncio.Future[Sighting]


class Radio:
    """`problem` says how to mend this machine's Bluetooth while it cannot scan."""

    def __init__(self, adapter: str | None) -> None:
        self.problem = ""
        self._plan = ScanPlan(rationed=not ON_BLUEZ)
        self._adapter = adapter
        self._turn = asyncio.Lock()
        self._queued = 0
        self._searches: dict[str, _Search] = {}
        self._news = asyncio.Event()
        self._was_reset = False
        self._unanswered_s = -math.inf

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            if ON_BLUEZ:
                tasks.create_task(bluez.watch(self._note_reset))
            while True:
                await asyncio.sleep(_MOMENT_S)
                if self._scan_wanted() and self._plan.may_start(time.monotonic()):
                    await self._scan_or_say_why()
                else:
                    await self._nap(_NAP_S if self._searches else None)

    def hold_scans(self, seconds: float) -> None:
        self._plan.hold(time.monotonic(), seconds)
        if self._searches:
            self._news.set()

    async def find(self, address: str, missing_since_s: float) -> Sighting:
        """Wait, for however long, until this sensor is heard."""
        search = _Search(missing_since_s, asyncio.get_running_loop().create_future())
        self._searches[address] = search
        self._news.set()
        try:
            return await search.found
        finally:
            del self._searches[address]

    async def connect(self, client: BleakClient, *, heard: bool) -> None:
        """Connect in turn.

        Raises:
            TimeoutError: The sensor did not answer in the time that it could be given.
        """
        connecting = None
        try:
            self._queued += 1
            self._news.set()
            try:
                await self._turn.acquire()
            finally:
                self._queued -= 1
            try:
                # When the wearer walks out of range, one sensor finds that out for them all.
                if not heard and time.monotonic() - self._unanswered_s < UNHEARD_TURN_S:
                    raise TimeoutError
                connecting = asyncio.create_task(client.connect())
                await self._wait_for_answer(connecting, client.address.upper(), heard)
            except BaseException:
                await _call_off(connecting)
                raise
            finally:
                self._turn.release()
            await asyncio.wait([connecting], timeout=CONNECT_TIMEOUT_S)
            if not connecting.done():
                raise TimeoutError
            connecting.result()
        finally:
            await _call_off(connecting)

    async def _wait_for_answer(
        self, connecting: asyncio.Task[None], address: str, heard: bool
    ) -> None:
        """Return once the adapter is free, though the services may still be on their way."""
        deadline_s = time.monotonic() + LONE_TURN_S
        await asyncio.wait([connecting], timeout=TURN_S if heard else UNHEARD_TURN_S)
        # Other systems queue overlapping connects by themselves.
        while ON_BLUEZ and not connecting.done() and not await bluez.is_connected(address):
            if not heard:
                self._unanswered_s = time.monotonic()
            if not heard or self._queued or self._scan_wanted() or time.monotonic() > deadline_s:
                raise TimeoutError
            await asyncio.wait([connecting], timeout=0.5)

    def _scan_wanted(self) -> bool:
        since_s = [s.missing_since_s for s in self._searches.values() if not s.found.done()]
        return bool(since_s) and self._plan.wanted(time.monotonic(), max(since_s))

    async def _scan_or_say_why(self) -> None:
        try:
            async with self._turn:
                await self._scan()
        except LinkError as error:
            if self.problem != str(error):
                log.warning("%s", error)
            self.problem = str(error)
            await asyncio.sleep(_SCAN_RETRY_S)

    async def _scan(self) -> None:
        heard: dict[str, Sighting] = {}
        end_s = time.monotonic() + _LONGEST_SCAN_S

        def note(device: BLEDevice, advertisement: Advertisement, rssi_dbm: int) -> None:
            nonlocal end_s
            if (address := device.address.upper()) in self._searches:
                heard[address] = Sighting(device, advertisement)
                end_s = min(end_s, time.monotonic() + _LINGER_S)
                self._news.set()

        self._was_reset = False
        checked: set[str] = set()
        async with listening(note, self._adapter, list(self._searches)):
            self._plan.started(time.monotonic())
            if self.problem:
                log.info("Bluetooth is working again.")
            self.problem, earliest_end_s = "", time.monotonic() + _MOMENT_S
            while self._scan_wanted() and time.monotonic() < end_s and not self._was_reset:
                if ON_BLUEZ and (unchecked := self._searches.keys() - checked):
                    checked |= unchecked
                    await bluez.close_links(unchecked)
                await self._nap(min(_NAP_S, end_s - time.monotonic()))
                await asyncio.sleep(earliest_end_s - time.monotonic())
                if self._queued or heard.keys() >= self._searches.keys():
                    break
        for address, sighting in heard.items():
            if (search := self._searches.get(address)) and not search.found.done():
                search.found.set_result(sighting)

    async def _nap(self, longest_s: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(longest_s):
                await self._news.wait()
        self._news.clear()

    def _note_reset(self) -> None:
        self._was_reset = True
        self._news.set()


async def _call_off(connecting: asyncio.Task[None] | None) -> None:
    """bleak answers one cancellation by asking BlueZ to stop, and a second by not waiting."""
    if connecting is None:
        return
    while connecting.cancel():
        await asyncio.wait([connecting], timeout=_CANCEL_S)
    with suppress(asyncio.CancelledError):
        connecting.exception()
