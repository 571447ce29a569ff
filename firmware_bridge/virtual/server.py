"""The fake bluetoothd's process. It lives for as long as its control connection is open."""

import asyncio
import contextlib
import sys
import time
from multiprocessing.connection import Connection

from dbus_fast import Message
from dbus_fast.aio import MessageBus

from firmware_bridge.virtual.adapter import Adapter
from firmware_bridge.virtual.bluez import Bluez
from firmware_bridge.virtual.body import LEAD_IN_S
from firmware_bridge.virtual.faults import inflict
from firmware_bridge.virtual.objects import Objects
from firmware_bridge.virtual.peripheral import Peripheral
from firmware_bridge.virtual.sensors import Observed

CONNECTION_INTERVAL_S = 0.015


async def serve(control: Connection) -> None:
    bus_address, peripherals = control.recv()
    for peripheral in peripherals:
        peripheral.on_disconnect()  # links do not outlive an earlier org.bluez
    bus = await MessageBus(bus_address).connect()
    objects = Objects(bus)
    adapter = Adapter(objects, peripherals)
    bus.add_message_handler(Bluez(objects, adapter).handle)
    daemon, rule = "org.freedesktop.DBus", "type='signal',member='NameOwnerChanged'"
    await bus.call(
        Message(daemon, "/org/freedesktop/DBus", daemon, "AddMatch", signature="s", body=[rule])
    )
    await bus.request_name("org.bluez")
    adapter.appear()
    control.send(None)
    while bus.connected:
        adapter.tick()
        if control.poll():
            _obey(control, adapter, peripherals)
        await asyncio.sleep(CONNECTION_INTERVAL_S)


def _obey(control: Connection, adapter: Adapter, peripherals: list[Peripheral]) -> None:
    match control.recv():
        case "inject", fault, amount, addresses:
            for address in addresses:
                inflict(fault, amount, adapter, adapter.remotes[address])
            control.send(None)
        case ("observe",):
            control.send({peripheral.address: _observe(peripheral) for peripheral in peripherals})
        case ("hand_over",):
            control.send(peripherals)
            control.recv()  # nothing more may happen to them here: wait to be killed


def _observe(sensor: Peripheral) -> Observed:
    zero_s = sensor.body.playback.zero_s
    return Observed(
        connected=sensor.connected,
        streaming=sensor.streaming,
        running=bool(sensor.streams),
        paired=sensor.paired,
        connects=sensor.connects,
        samples_sent=sensor.samples_sent,
        started_s=zero_s if zero_s <= time.monotonic() + LEAD_IN_S else None,
    )


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError, FileNotFoundError):  # the owner has gone
        asyncio.run(serve(Connection(int(sys.argv[1]))))
