"""What the settings may hold. `template.toml` says what each one means."""

import re
from collections import Counter
from datetime import time
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from edge_agent.coaching.plan import TimeOfDay
from edge_agent.toml_file import Section
from firmware_bridge.devices import MAKES
from firmware_bridge.link.sensors import PortSignal, Wanted
from firmware_bridge.samples import TRUNK, Placement

_HEX = "[0-9A-F]"
_MAC = re.compile(rf"{_HEX}{{2}}([:-]{_HEX}{{2}}){{5}}")
_MACOS_UUID = re.compile(rf"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}")
OWN_SENSOR = "phone"  # the address, and the make, of the sensor inside this device


def gives_motion(make: str) -> bool:
    return make == OWN_SENSOR or MAKES[make].gives_motion


def make_title(make: str | None) -> str:
    if make == OWN_SENSOR:
        return "This phone"
    return MAKES[make].title if make else "Not known yet"


def _address(typed: str) -> str:
    address = typed.strip().upper()
    if address.lower() == OWN_SENSOR:
        return OWN_SENSOR
    if _MACOS_UUID.fullmatch(address):
        return address
    if _MAC.fullmatch(address):
        return address.replace("-", ":")
    raise ValueError(f"{typed!r} is not like D4:22:CD:00:12:34; `lissom sensors scan` lists them")


def _make(typed: str) -> str:
    if typed.lower() not in (*MAKES, OWN_SENSOR):
        raise ValueError(f"{typed!r} is not one of {', '.join(MAKES)}")
    return typed.lower()


def _ports(typed: dict[str, PortSignal]) -> dict[str, PortSignal]:
    for port in typed:
        if not re.fullmatch("[Aa][1-6]", port):
            raise ValueError(f"{port!r} is not one of A1 to A6")
    return {port.upper(): signal for port, signal in typed.items()}


class SensorSettings(Section):
    address: Annotated[str, AfterValidator(_address)]
    placement: Placement
    make: Annotated[str, AfterValidator(_make)] | None = None
    ports: Annotated[dict[str, PortSignal], AfterValidator(_ports)] = Field(default_factory=dict)

    @property
    def gives_motion(self) -> bool:
        """False while the make is not known."""
        return self.make is not None and gives_motion(self.make)

    @property
    def may_give_motion(self) -> bool:
        return self.make is None or self.gives_motion

    def wanted(self) -> Wanted:
        return Wanted(self.address, self.placement, self.make, self.ports)


class Sound(Section):
    volume: float = Field(default=0.4, ge=0, le=1, strict=True)
    quiet_hours: Annotated[
        tuple[TimeOfDay, TimeOfDay] | None, BeforeValidator(lambda hours: hours or None)
    ] = (
        time(22),
        time(7),
    )
    earbuds: str | None = Field(default=None, min_length=1)


class Bluetooth(Section):
    adapter: str | None = Field(default=None, pattern=r"^hci\d+$")


class Storage(Section):
    keep_signal_days: float = Field(default=7, ge=0, strict=True)


class Sync(Section):
    send_signal: bool = Field(default=False, strict=True)


class Settings(Section):
    sound: Sound = Sound()
    bluetooth: Bluetooth = Bluetooth()
    storage: Storage = Storage()
    sync: Sync = Sync()
    sensors: tuple[SensorSettings, ...] = ()

    @property
    def has_trunk_sensor(self) -> bool:
        return any(s.placement == TRUNK and s.may_give_motion for s in self.sensors)

    @model_validator(mode="after")
    def _sensors_are_distinct(self) -> Self:
        for address, count in Counter(sensor.address for sensor in self.sensors).items():
            if count > 1:
                raise ValueError(f"the sensor {address} is there twice. Keep one.")
        for placement, count in Counter(
            s.placement for s in self.sensors if s.gives_motion
        ).items():
            if count > 1:
                raise ValueError(f"there are {count} movement sensors at {placement}. Keep one.")
        return self
