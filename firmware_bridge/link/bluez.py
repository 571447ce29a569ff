"""What bleak does not ask of BlueZ: who is connected, and whether the service is still there."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from typing import Any

from bleak.backends.bluezdbus.manager import get_global_bluez_manager
from bleak.backends.bluezdbus.utils import assert_reply, get_dbus_authenticator
from dbus_fast import BusType, Message
from dbus_fast.aio import MessageBus

_BLUEZ, _DEVICE, _DBUS = "org.bluez", "org.bluez.Device1", "org.freedesktop.DBus"
_WATCHED = (
    f"type='signal',sender='{_DBUS}',member='NameOwnerChanged',arg0='{_BLUEZ}'",
    "type='signal',member='PropertiesChanged',arg0='org.bluez.Adapter1'",
)
_TIMEOUT_S = 1.0
_RETRY_S = 1.0


async def is_connected(address: str) -> bool:
    """Whether the radio link is up, which is long before bleak has found the services."""
    with suppress(Exception):
        async with asyncio.timeout(_TIMEOUT_S), _system_bus() as bus:
            return bool(await _connected_paths(bus, [address]))
    return False


async def close_links(addresses: Collection[str]) -> None:
    """Close links that a crashed program left behind: a connected sensor does not advertise."""
    with suppress(Exception):  # The scan that follows says what is amiss.
        async with asyncio.timeout(_TIMEOUT_S), _system_bus() as bus:
            paths = await _connected_paths(bus, addresses)
            calls = (bus.call(Message(_BLUEZ, path, _DEVICE, "Disconnect")) for path in paths)
            await asyncio.gather(*calls)


async def watch(on_reset: Callable[[], None]) -> None:
    """For ever, tell of BlueZ coming or going, and of an adapter being switched on or off."""
    while True:
        with suppress(Exception):
            async with _system_bus() as bus:
                await _watch(bus, on_reset)
        await asyncio.sleep(_RETRY_S)


async def _watch(bus: MessageBus, on_reset: Callable[[], None]) -> None:
    manager = await get_global_bluez_manager()

    def notice(message: Message) -> None:
        if message.member == "NameOwnerChanged":
            # bleak would go on believing in the dead service's links. Losing its own connection
            # is what makes it drop them and start afresh, and it has no public way to ask that.
            if message.body[1] and manager._bus is not None:
                manager._bus.disconnect()
            on_reset()
        elif message.member == "PropertiesChanged" and "Powered" in message.body[1]:
            on_reset()

    bus.add_message_handler(notice)
    for rule in _WATCHED:
        path = "/org/freedesktop/DBus"
        assert_reply(
            await bus.call(Message(_DBUS, path, _DBUS, "AddMatch", signature="s", body=[rule]))
        )
    await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]


async def _connected_paths(bus: MessageBus, addresses: Collection[str]) -> list[str]:
    reply = await bus.call(Message(_BLUEZ, "/", f"{_DBUS}.ObjectManager", "GetManagedObjects"))
    assert_reply(reply)
    objects: dict[str, dict[str, Any]] = reply.body[0]
    return [
        path
        for path, interfaces in objects.items()
        if (device := interfaces.get(_DEVICE))
        and device["Connected"].value
        and device["Address"].value.upper() in addresses
    ]


@asynccontextmanager
async def _system_bus() -> AsyncIterator[MessageBus]:
    bus = MessageBus(bus_type=BusType.SYSTEM, auth=get_dbus_authenticator())
    try:
        yield await bus.connect()
    finally:
        bus.disconnect()
