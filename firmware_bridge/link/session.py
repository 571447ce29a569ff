"""What happens on a connection: identify the sensor, start it, watch it, and stop it."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress

from bleak.exc import BleakError

from firmware_bridge.devices import MAKES, identify
from firmware_bridge.devices.device import Device, sig_uuid
from firmware_bridge.devices.steps import Conversation, DeviceError, Read
from firmware_bridge.link.backlog import ALWAYS_CALM, NEVER_CALM, Calm, Packet
from firmware_bridge.link.connection import Connection
from firmware_bridge.link.radio import Radio, Sighting
from firmware_bridge.link.record import SensorRecord
from firmware_bridge.link.scanning import printable
from firmware_bridge.samples import Samples

BATTERY_EVERY_S, LOW_BATTERY_EVERY_S = 120.0, 30.0
LOW_BATTERY_PERCENT = 20

_TICK_S, _EASY_TICK_S = 0.25, 1.25
_STOP_TIMEOUT_S = 1.2
_FIRMWARE_REVISION = sig_uuid(0x2A26)


class Session:
    def __init__(
        self, record: SensorRecord, sighting: Sighting, deliver: Callable[[Samples], None]
    ) -> None:
        self._record = record
        self._advertisement = sighting.advertisement
        self._deliver = deliver
        self._connection = Connection(sighting.device, self._on_packets)
        self._device: Device | None = None
        self._calm_mps2: Calm | None = None

    def let_wait(self, calm_mps2: Calm) -> None:
        self._calm_mps2 = calm_mps2
        self._set_pace()

    def collect(self) -> None:
        self._connection.collect()

    async def run(self, radio: Radio, *, heard: bool) -> None:
        """Ends only by raising what ended it, and then holds nothing open."""
        try:
            await radio.connect(self._connection.client, heard=heard)
            await self._connection.while_up(self._stream())
        finally:
            try:
                await self._stop()
            finally:
                self._device = None
                await self._connection.close()

    async def _stream(self) -> None:
        device = self._device = (await self._make())(self._record.wanted.ports)
        self._record.connected(device)
        self._connection.expect(device)
        await self._start(device)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._look_after_battery(device))
            await self._watch(device)

    async def _make(self) -> type[Device]:
        services, named = self._connection.services, self._record.wanted.make
        if named and named in MAKES and MAKES[named].service in services:
            return MAKES[named]
        make = await self._connection.converse(identify(self._advertisement, services))
        if make is None:
            raise DeviceError("It offers nothing that Lissom reads. Check address and firmware.")
        if named is not None:
            raise DeviceError(f"Its make is {make.make}, not {named}. Change that in the settings.")
        return make

    async def _start(self, device: Device) -> None:
        self._record.timeline.restart(device.streams)
        self._set_pace()
        await self._connection.converse(device.start())
        self._record.watchdog.started(time.monotonic())

    async def _stop(self) -> None:
        try:
            if self._device is not None and self._connection.client.is_connected:
                with suppress(Exception):  # What follows is a new start or a disconnection.
                    async with asyncio.timeout(_STOP_TIMEOUT_S):
                        await self._connection.converse(self._device.stop())
        finally:
            self.collect()
            self._deliver_ready(math.inf)

    async def _watch(self, device: Device) -> None:
        watchdog = self._record.watchdog
        while True:
            due_s = self._next_look_s(device)
            await asyncio.sleep(due_s - time.monotonic())
            self.collect()
            now_s = time.monotonic()
            if now_s - due_s > _TICK_S:
                watchdog.excuse(now_s - due_s)
            self._deliver_ready(now_s)
            self._record.check(now_s)
            self._set_pace()
            stream = device.streams[0] if device.halted else watchdog.silent(device.streams, now_s)
            if stream is None:
                continue
            problem = f"Its {stream.name} went silent. If that lasts, switch it off and on."
            if stream == device.streams[0]:
                problem = device.problem or problem
            if not watchdog.strike(stream):
                raise DeviceError(problem)
            self._record.interrupted("connecting", problem)
            await self._stop()
            await self._start(device)

    def _next_look_s(self, device: Device) -> float:
        """Later if nothing can fall due by then. Sensors keep to one beat, to share a wake-up."""
        record, now_s = self._record, time.monotonic()
        easy_s = (now_s // _EASY_TICK_S + 1) * _EASY_TICK_S
        well = record.state == "streaming" and not device.problem and record.timeline.due_s > easy_s
        if well and not record.watchdog.silent(device.streams, easy_s):
            return easy_s
        return (now_s // _TICK_S + 1) * _TICK_S

    def _set_pace(self) -> None:
        """Until samples flow, each packet may be the answer that the start is waiting for."""
        if self._device is None or self._calm_mps2 is None or self._record.state != "streaming":
            self._connection.let_wait(NEVER_CALM)
        else:
            self._connection.let_wait(self._calm_mps2 if self._device.gives_motion else ALWAYS_CALM)

    async def _look_after_battery(self, device: Device) -> None:
        await self._try(device.read_battery())
        await self._try(device.follow_battery())
        await self._try(self._read_firmware())
        while True:
            percent = device.battery_percent
            low = percent is None or percent <= LOW_BATTERY_PERCENT
            await asyncio.sleep(LOW_BATTERY_EVERY_S if low else BATTERY_EVERY_S)
            await self._try(device.read_battery())

    def _read_firmware(self) -> Conversation[None]:
        revision = yield Read(_FIRMWARE_REVISION)
        self._record.note_firmware(printable(revision.decode(errors="replace")))

    async def _try(self, conversation: Conversation[None]) -> None:
        """Something that the samples do not depend on."""
        with suppress(DeviceError, BleakError, TimeoutError):
            await self._connection.converse(conversation)

    def _on_packets(self, uuid: str, packets: list[Packet]) -> None:
        if (device := self._device) is None:
            return
        if uuid == device.battery:
            device.note_battery(packets[-1][1])
            return
        record, timeline = self._record, self._record.timeline
        for arrival_s, data in packets:
            for batch in device.decode(uuid, data):
                record.watchdog.heard(batch.stream, arrival_s)
                received = timeline.received
                placed = timeline.place(batch, arrival_s)
                if batch.stream == device.streams[0] and timeline.received > received:
                    record.flowing(arrival_s)
                for samples in placed:
                    self._deliver(samples)
        self._deliver_ready(arrival_s)
        self._set_pace()

    def _deliver_ready(self, now_s: float) -> None:
        for chunk in self._record.timeline.ready(now_s):
            self._deliver(chunk)
