"""A sensor as BlueZ presents it: a Device1 object, with GATT objects under it while connected."""

import time

from dbus_fast import DBusError, Variant

from firmware_bridge.virtual.objects import Objects
from firmware_bridge.virtual.peripheral import BAD_LENGTH, AttError, Peripheral

ADAPTER_PATH = "/org/bluez/hci0"


def refusal(name: str, text: str) -> DBusError:
    return DBusError(f"org.bluez.Error.{name}", text)


class Remote:
    def __init__(self, peripheral: Peripheral, objects: Objects, rssi_dbm: int) -> None:
        self.peripheral = peripheral
        self.path = f"{ADAPTER_PATH}/dev_{peripheral.address.replace(':', '_')}"
        self._objects, self._rssi_dbm = objects, rssi_dbm
        self._paths: dict[str, str] = {}  # of the characteristics, by UUID

    def advertise(self) -> None:
        sensor = self.peripheral
        if sensor.connected or not sensor.reachable:
            return
        rssi_dbm = self._rssi_dbm + int(sensor.body.rng.integers(-1, 2))
        if self.path in self._objects.tree:
            self._objects.change(self.path, RSSI=rssi_dbm)
            return
        company = {sensor.company_id: Variant("ay", b"\0\0")} if sensor.company_id else {}
        self._objects.add(
            self.path,
            "org.bluez.Device1",
            Adapter=ADAPTER_PATH,
            Address=sensor.address,
            AddressType="public",
            Name=sensor.name,
            Alias=sensor.name,
            RSSI=rssi_dbm,
            UUIDs=list(sensor.advertised_services),
            ManufacturerData=company,
            Paired=sensor.paired,
            Trusted=False,
            Connected=False,
            ServicesResolved=False,
        )

    def link(self) -> None:
        self.peripheral.on_connect()
        self._objects.change(self.path, Connected=True)
        for number, (service, characteristics) in enumerate(self.peripheral.gatt.items(), 1):
            service_path = f"{self.path}/service{16 * number:04x}"
            self._objects.add(
                service_path, "org.bluez.GattService1", UUID=service, Device=self.path, Primary=True
            )
            for offset, (uuid, flags) in enumerate(characteristics.items(), 1):
                self._paths[uuid] = f"{service_path}/char{16 * number + offset:04x}"
                self._objects.add(
                    self._paths[uuid],
                    "org.bluez.GattCharacteristic1",
                    UUID=uuid,
                    Service=service_path,
                    Flags=list(flags),
                    Value=b"",
                    MTU=self.peripheral.mtu,
                    # Offered as by BlueZ, but not served, so that any use of it fails the tests.
                    NotifyAcquired=False,
                )
        self._objects.change(self.path, ServicesResolved=True)

    def unlink(self) -> None:
        if self.peripheral.connected:
            self.peripheral.on_disconnect()
            self._objects.change(self.path, ServicesResolved=False)
            self._objects.remove(f"{self.path}/")
            self._objects.change(self.path, Connected=False)

    def pair(self) -> None:
        self.peripheral.paired = True
        self._objects.change(self.path, Paired=True)

    def forget(self) -> None:
        self.unlink()
        self.peripheral.paired = False
        self._objects.remove(self.path)

    def relay(self) -> None:
        """Passes on whatever the sensor has to say, and notices if it has gone."""
        for uuid, value in self.peripheral.notifications(time.monotonic()):
            self._objects.notify(self._paths[uuid], value)
        if not self.peripheral.reachable:
            self.unlink()

    def read(self, path: str) -> bytes:
        uuid = self._allowing(path, {"read"}, refusal("NotPermitted", "Read not permitted"))
        value = self.peripheral.read(uuid)
        self._objects.change(path, Value=value)  # so a subscriber takes a read for a notification
        return value

    def write(self, path: str, value: bytes, with_response: bool) -> None:
        flag = "write" if with_response else "write-without-response"
        uuid = self._allowing(path, {flag}, refusal("NotSupported", "Operation is not supported"))
        if self.peripheral.troubles.needs_pairing and not self.peripheral.paired:
            raise refusal("NotPermitted", "Not paired")  # BlueZ's words for ATT errors 5 and 15
        try:
            self.peripheral.write(uuid, value, with_response)
        except AttError as error:
            (code,) = error.args
            if code == BAD_LENGTH:
                raise refusal("InvalidArguments", "Invalid Length") from error
            raise refusal("Failed", f"Operation failed with ATT error: {code:#04x}") from error

    def subscribe(self, path: str, client: str) -> None:
        unsupported = refusal("NotSupported", "Operation is not supported")
        uuid = self._allowing(path, {"notify", "indicate"}, unsupported)
        if self.peripheral.subscribers.get(uuid) != client:
            self.peripheral.subscribers[uuid] = client
            self.peripheral.on_subscription(uuid, True)

    def unsubscribe(self, client: str, path: str | None = None) -> bool:
        """From one characteristic, or from all. Returns whether there was anything to end."""
        subscribers = self.peripheral.subscribers
        ended = [
            uuid
            for uuid, subscriber in subscribers.items()
            if subscriber == client and path in (None, self._paths[uuid])
        ]
        for uuid in ended:
            del subscribers[uuid]
            self.peripheral.on_subscription(uuid, False)
        return bool(ended)

    def _allowing(self, path: str, flags: set[str], otherwise: DBusError) -> str:
        (properties,) = self._objects.tree[path].values()
        if flags.isdisjoint(properties["Flags"].value):
            raise otherwise
        return str(properties["UUID"].value)
