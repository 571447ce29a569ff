"""The interface of a codec. It does no input or output and reads no clock."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from firmware_bridge.devices.batches import Batch, Stream
from firmware_bridge.devices.steps import Conversation, Read, Subscribe
from firmware_bridge.samples import Placement

CUT_SHORT = "Its packets arrive cut short. If that lasts, update BlueZ or try a USB adapter."

# A lithium-polymer cell holds this percentage above this voltage, by WitMotion's table.
_PERCENT_ABOVE_V = {
    100: 3.96, 90: 3.93, 75: 3.87, 60: 3.82, 50: 3.79, 40: 3.77,
    30: 3.73, 20: 3.70, 15: 3.68, 10: 3.50, 5: 3.40,
}  # fmt: skip


def cell_percent(voltage_v: float) -> int:
    return next((percent for percent, v in _PERCENT_ABOVE_V.items() if voltage_v > v), 0)


def sig_uuid(short: int) -> str:
    """The full form of a Bluetooth SIG number."""
    return f"0000{short:04x}-0000-1000-8000-00805f9b34fb"


@dataclass(frozen=True)
class Advertisement:
    name: str = ""
    services: frozenset[str] = frozenset()
    companies: frozenset[int] = frozenset()


class Device(ABC):
    """One sensor, for the length of one connection.

    Attributes:
        make: Its name in settings and on the command line.
        title: Its name for people.
        signals: What it gives, in a few words.
        service: The GATT service that marks it out.
        name_part: What its advertised name contains, in any case.
        company: The company identifier in its advertisement.
        generic: Whether other makes offer its service too, and are to be preferred.
        battery: A characteristic whose first byte is the percentage left.
        busy: A characteristic that notifies many times a second. Its packets may be left to wait.
        streams: What should flow once started. It counts as streaming while the first does.
        problem: One line on what is amiss although it is connected.
        halted: Whether it has said that it stopped a stream.
    """

    make: ClassVar[str]
    title: ClassVar[str]
    signals: ClassVar[str]
    service: ClassVar[str]
    name_part: ClassVar[str | None] = None
    company: ClassVar[int | None] = None
    generic: ClassVar[bool] = False
    gives_motion: ClassVar[bool] = True
    usual_placement: ClassVar[Placement] = "lower_back"
    battery: ClassVar[str] = sig_uuid(0x2A19)
    busy: ClassVar[str | None] = None
    streams: tuple[Stream, ...]

    def __init__(self, ports: Mapping[str, str] | None = None) -> None:
        self.battery_percent: int | None = None
        self.problem = ""
        self.halted = False

    @classmethod
    def advertises(cls, advertisement: Advertisement) -> bool:
        return (
            cls.service in advertisement.services
            or cls.company in advertisement.companies
            or (cls.name_part is not None and cls.name_part.lower() in advertisement.name.lower())
        )

    @classmethod
    def confirm(cls, advertisement: Advertisement) -> Conversation[bool]:
        """Whether a device with this make's service is this make, where several share one."""
        yield from ()
        return True

    @abstractmethod
    def start(self) -> Conversation[None]:
        """Start the streams. It is run again, after `stop`, when one has stalled."""

    @abstractmethod
    def stop(self) -> Conversation[None]:
        """Leave the sensor idle."""

    @abstractmethod
    def decode(self, uuid: str, data: bytes) -> list[Batch]:
        """The samples that a notification completes. No bytes may make it raise."""

    @staticmethod
    def is_calm(data: bytes, least_mps2: float, most_mps2: float) -> bool:
        """Whether every force in a `busy` packet is surely in this range, so that it can wait.

        It runs for each of the lower back's packets, so keep it short.
        """
        return False

    def read_battery(self) -> Conversation[None]:
        """Bring `battery_percent` up to date, while streaming."""
        self.note_battery((yield Read(self.battery)))

    def follow_battery(self) -> Conversation[None]:
        """Ask to be told of changes, which few sensors offer."""
        yield Subscribe(self.battery)

    def note_battery(self, data: bytes) -> None:
        if data and data[0] <= 100:
            self.battery_percent = data[0]
