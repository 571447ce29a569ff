"""The one characteristic of a sensor that notifies many times a second."""

import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from bleak.backends.characteristic import BleakGATTCharacteristic

from firmware_bridge.link.backlog import Backlog, Calm, IsCalm, Packet
from firmware_bridge.link.radio import ON_BLUEZ

if ON_BLUEZ or TYPE_CHECKING:
    from dbus_fast.aio import MessageBus

    from firmware_bridge.link.bluez import acquire_notify, system_bus
    from firmware_bridge.link.pipe import Pipe


class Flood:
    """Its packets come by a pipe where there is one, or else from bleak, and wait to be collected.

    Attributes:
        may_pipe: Whether the next subscription is to ask for a pipe.
    """

    def __init__(
        self,
        uuid: str,
        is_calm: IsCalm,
        on_packets: Callable[[str, list[Packet]], None],
    ) -> None:
        self.uuid, self.may_pipe = uuid, True
        self._on_packets = on_packets
        self._backlog = Backlog(is_calm)
        self._pipe: Pipe | None = None
        self._bus: MessageBus | None = None

    def let_wait(self, calm_mps2: Calm) -> None:
        if calm_mps2 != self._backlog.calm_mps2:
            self._backlog.calm_mps2 = calm_mps2
            if self._pipe:
                self._pipe.change_pace()

    def collect(self) -> None:
        if self._pipe:
            self._pipe.catch_up()
        if packets := self._backlog.take():
            self._on_packets(self.uuid, packets)

    def put(self, data: bytes) -> None:
        """A notification from bleak."""
        if self._backlog.put(time.monotonic(), data):
            self.collect()

    async def open_pipe(self, source: BleakGATTCharacteristic, held: AsyncExitStack) -> bool:
        """Returns whether that has subscribed. What must outlast the pipe is left in `held`."""
        if ON_BLUEZ and self.may_pipe:
            self._bus = self._bus or await held.enter_async_context(system_bus())
            if end := await acquire_notify(self._bus, source.obj[0]):
                self._pipe = Pipe(end, self._backlog, self.collect)
        return self._pipe is not None

    def close_pipe(self) -> bool:
        """Returns whether that has unsubscribed."""
        pipe, self._pipe = self._pipe, None
        if pipe:
            pipe.close()
        self.collect()
        return pipe is not None
