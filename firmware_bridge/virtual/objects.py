"""A tree of D-Bus objects with one interface each, and the signals that keep clients up to date."""

import asyncio
import select
from collections import deque
from collections.abc import Mapping

from dbus_fast import Message, Variant
from dbus_fast.aio import MessageBus

PROPERTIES = "org.freedesktop.DBus.Properties"
OBJECT_MANAGER = "org.freedesktop.DBus.ObjectManager"
MOST_WAITING = 5000
SIGNATURES = {
    **dict.fromkeys(("Adapter", "Device", "Service"), "o"),
    **dict.fromkeys(("Roles", "UUIDs", "Flags"), "as"),
    "ManufacturerData": "a{qv}",
    "MTU": "q",
    "RSSI": "n",
    "Value": "ay",
}


class Objects:
    def __init__(self, bus: MessageBus) -> None:
        self.tree: dict[str, dict[str, dict[str, Variant]]] = {}
        self._bus = bus
        self._waiting: deque[Message] = deque()
        self._socket = select.poll()
        assert bus._fd is not None
        self._socket.register(bus._fd, select.POLLOUT)

    def add(self, path: str, interface: str, **properties: object) -> None:
        self.tree[path] = {interface: _variants(properties)}
        body = [path, {interface: _variants(properties)}]
        self.send(Message.new_signal("/", OBJECT_MANAGER, "InterfacesAdded", "oa{sa{sv}}", body))

    def change(self, path: str, **properties: object) -> None:
        ((interface, held),) = self.tree[path].items()
        held.update(changed := _variants(properties))
        body = [interface, changed, []]
        self.send(Message.new_signal(path, PROPERTIES, "PropertiesChanged", "sa{sv}as", body))

    def notify(self, path: str, value: bytes) -> None:
        """A notification, which is lost if the bus has fallen far behind."""
        if len(self._waiting) < MOST_WAITING:
            self.change(path, Value=value)

    def remove(self, prefix: str) -> None:
        """Every object whose path starts so, children first."""
        for path in sorted((path for path in self.tree if path.startswith(prefix)), reverse=True):
            body = [path, list(self.tree.pop(path))]
            self.send(Message.new_signal("/", OBJECT_MANAGER, "InterfacesRemoved", "oas", body))

    def send(self, message: Message) -> None:
        self._waiting.append(message)
        if len(self._waiting) == 1:
            self._flush()

    def _flush(self) -> None:
        # dbus-fast closes its connection if it is given a message while its socket is full.
        while self._waiting and self._socket.poll(0):
            self._bus.send(self._waiting.popleft())
        if self._waiting:
            asyncio.get_running_loop().call_later(0.005, self._flush)


def _variants(properties: Mapping[str, object]) -> dict[str, Variant]:
    return {
        name: Variant(SIGNATURES.get(name, "b" if isinstance(value, bool) else "s"), value)
        for name, value in properties.items()
    }
