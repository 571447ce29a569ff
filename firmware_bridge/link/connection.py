"""One connection to one sensor, over which a device's conversations are carried out."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from bleak import BleakClient
from bleak.args.bluez import BlueZNotifyArgs
from bleak.backends.device import BLEDevice
from bleak.exc import BleakDBusError, BleakError, BleakGATTProtocolError

from firmware_bridge.android import ON_ANDROID
from firmware_bridge.devices.device import Device
from firmware_bridge.devices.steps import (
    Conversation,
    DeviceError,
    NotOfferedError,
    Pause,
    Read,
    Result,
    Step,
    Subscribe,
    UnpairedError,
    Unsubscribe,
    Until,
    Write,
)
from firmware_bridge.link.backlog import Backlog, Calm, Packet

DROPPED = "The link dropped. Connecting again."

_STEP_TIMEOUT_S = 5.0
_PAIR_TIMEOUT_S = 15.0
_DISCONNECT_TIMEOUT_S = 1.5
_ATT_NEEDS_PAIRING = (5, 15)
# AcquireNotify costs less, but a link that drops during it can leave BlueZ 5.82 and earlier
# refusing every later subscription to that characteristic, or crash it.
_OVER_DBUS: BlueZNotifyArgs = {"use_start_notify": True}


class Connection:
    """Used once. `close` must follow however it ended, or bleak leaks a descriptor."""

    def __init__(self, device: BLEDevice, on_packets: Callable[[str, list[Packet]], None]) -> None:
        self._backlogs: dict[str, Backlog] = {}
        self._dropped = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self.client = BleakClient(device, self._note_drop)
        self._on_packets = on_packets
        self._notified = asyncio.Event()
        self._subscribed: set[str] = set()
        self._tried_pairing = False

    @property
    def services(self) -> set[str]:
        return {service.uuid for service in self.client.services}

    def expect(self, device: Device) -> None:
        if device.busy:
            pass_on = partial(self._pass_on, device.busy)
            self._backlogs[device.busy] = Backlog(device.is_calm, pass_on)

    def let_wait(self, calm_mps2: Calm) -> None:
        for backlog in self._backlogs.values():
            backlog.calm_mps2 = calm_mps2

    def collect(self) -> None:
        for backlog in self._backlogs.values():
            backlog.collect()

    async def while_up(self, work: Coroutine[Any, Any, None]) -> None:
        """Do some work, and break it off the moment that the link drops."""
        if self.client.is_connected:
            self._dropped.clear()  # bleak also reports the aborted tries within its `connect`.
        else:
            self._dropped.set()
        tasks = asyncio.create_task(work), asyncio.create_task(self._dropped.wait())
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        if self._dropped.is_set():
            raise DeviceError(DROPPED)
        tasks[0].result()

    async def converse(self, conversation: Conversation[Result]) -> Result:
        try:
            step = next(conversation)
            while True:
                try:
                    answer = await self._take_or_pair(step)
                except DeviceError as error:
                    step = conversation.throw(error)
                else:
                    step = conversation.send(answer)
        except StopIteration as end:
            result: Result = end.value
            return result

    async def close(self) -> None:
        with suppress(Exception):  # bleak lets go of everything even when this fails.
            async with asyncio.timeout(_DISCONNECT_TIMEOUT_S):
                await self.client.disconnect()

    async def _take_or_pair(self, step: Step) -> object:
        while True:
            try:
                return await self._take(step)
            except BleakError as error:
                if not _needs_pairing(error):
                    raise
                if self._tried_pairing:
                    raise UnpairedError(
                        "It would not pair. Remove it from the phone that it is paired with."
                    ) from error
            self._tried_pairing = True
            with suppress(BleakError, TimeoutError, NotImplementedError):
                async with asyncio.timeout(_PAIR_TIMEOUT_S):
                    await self.client.pair()

    async def _take(self, step: Step) -> object:
        """Whatever has arrived by the end of a step is decoded before the device goes on."""
        answer = None
        match step:
            case Pause(seconds):
                await asyncio.sleep(seconds)
            case Until(condition, timeout_s):
                with suppress(TimeoutError):
                    async with asyncio.timeout(timeout_s):
                        while not condition():
                            self._notified.clear()
                            await self._notified.wait()
            case _:
                async with asyncio.timeout(_STEP_TIMEOUT_S):
                    answer = await self._use_characteristic(step)
        self.collect()
        return bool(step.condition()) if isinstance(step, Until) else answer

    async def _use_characteristic(self, step: Read | Write | Subscribe | Unsubscribe) -> object:
        characteristic = self.client.services.get_characteristic(step.uuid)
        notifies = characteristic and {"notify", "indicate"} & set(characteristic.properties)
        if characteristic is None or (isinstance(step, Subscribe) and not notifies):
            raise NotOfferedError(f"It does not offer {step.uuid}. Update its firmware.")
        match step:
            case Read():
                return bytes(await self.client.read_gatt_char(characteristic))
            case Write(_, data):
                response = "write" in characteristic.properties
                await self.client.write_gatt_char(characteristic, data, response)
            case Subscribe(uuid) if uuid not in self._subscribed:
                notified = partial(self._notify, uuid)
                await self.client.start_notify(characteristic, notified, bluez=_OVER_DBUS)
                self._subscribed.add(uuid)
            case Unsubscribe(uuid) if uuid in self._subscribed:
                self._subscribed.remove(uuid)
                await self.client.stop_notify(characteristic)
        return None

    def _note_drop(self, _: BleakClient) -> None:
        if ON_ANDROID:  # where bleak calls this on one of Java's threads
            self._loop.call_soon_threadsafe(self._dropped.set)
        else:
            self._dropped.set()

    def _notify(self, uuid: str, _: object, data: bytearray) -> None:
        if backlog := self._backlogs.get(uuid):
            backlog.put(time.monotonic(), bytes(data))
        else:
            self._pass_on(uuid, [(time.monotonic(), bytes(data))])

    def _pass_on(self, uuid: str, packets: list[Packet]) -> None:
        self._on_packets(uuid, packets)
        self._notified.set()


def _needs_pairing(error: BleakError) -> bool:
    if isinstance(error, BleakDBusError):  # BlueZ hides both ATT codes behind these words.
        return error.dbus_error_details == "Not paired"
    return isinstance(error, BleakGATTProtocolError) and error.code in _ATT_NEEDS_PAIRING
