"""Finding sensors, changing the saved list of them, and printing both."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from edge_agent.cli.options import sensors_are_virtual
from edge_agent.report.terminal import console, plain_table, printable
from edge_agent.report.wording import place
from edge_agent.settings import SensorSettings, load_settings, save_sensors
from edge_agent.settings.schema import make_title
from edge_agent.store import refuse_other_sort
from firmware_bridge.devices import MAKES
from firmware_bridge.errors import LissomError
from firmware_bridge.link.sensors import Nearby
from firmware_bridge.recordings.names import placement_called

SCAN_S = 5.0
NONE_IN_RANGE = (
    "No sensor is in range. Switch it on, or put a chest strap on, and close any app that uses it. "
    "One that Lissom is already connected to does not show."
)


def scan_nearby(home: Path) -> list[Nearby]:
    from firmware_bridge.link.scanning import scan  # listing needs no Bluetooth

    adapter = load_settings(home).bluetooth.adapter
    click.echo("Looking for sensors…", err=True)
    return asyncio.run(scan(SCAN_S, adapter))


def identified(home: Path, sensors: Sequence[SensorSettings]) -> list[SensorSettings]:
    """With their makes, which also shows that no address was mistyped."""
    makes = {saved.address: saved.make for saved in load_settings(home).sensors}
    if any(not (sensor.make or makes.get(sensor.address)) for sensor in sensors):
        makes |= {nearby.address: nearby.make for nearby in scan_nearby(home)}
    known = [s.model_copy(update={"make": s.make or makes.get(s.address)}) for s in sensors]
    for sensor in known:
        if not sensor.make:
            raise LissomError(
                f"No sensor at {sensor.address} is in range. Switch it on and check the address, "
                f"or give --make: {', '.join(MAKES)}."
            )
    return known


def add(home: Path, new: Sequence[SensorSettings]) -> None:
    refuse_other_sort(home, simulated=sensors_are_virtual())
    saved = load_settings(home).sensors
    ports = {sensor.address: sensor.ports for sensor in saved}
    addresses = {sensor.address for sensor in new}
    places = {sensor.placement for sensor in new if sensor.gives_motion}
    kept = [
        sensor
        for sensor in saved
        if sensor.address not in addresses
        and not (sensor.may_give_motion and sensor.placement in places)
    ]
    save_sensors(
        home, kept + [s.model_copy(update={"ports": ports.get(s.address, {})}) for s in new]
    )


def remove(home: Path, names: Sequence[str]) -> None:
    kept = list(load_settings(home).sensors)
    for name in names:
        address, placement = name.upper().replace("-", ":"), placement_called(name)
        others = [
            s for s in kept if s.address.replace("-", ":") != address and s.placement != placement
        ]
        if others == kept:
            raise LissomError(f"No saved sensor is {name!r}. `lissom sensors` lists them.")
        kept = others
    save_sensors(home, kept)


def print_saved(home: Path, *, as_json: bool = False) -> None:
    settings = load_settings(home)
    sensors = settings.sensors
    if as_json:
        for sensor in sensors:
            click.echo(sensor.model_dump_json())
        return
    table = plain_table("Worn on", "Sensor", "Address")
    for sensor in sensors:
        table.add_row(place(sensor.placement).capitalize(), make_title(sensor.make), sensor.address)
    console.print(table if sensors else "No sensor has been added yet. Run `lissom setup`.")
    if sensors and not settings.has_trunk_sensor:
        console.print("Movement and falls need a movement sensor on the lower back.")


def print_nearby(found: Sequence[Nearby], *, as_json: bool = False) -> None:
    if as_json:
        for nearby in found:
            click.echo(json.dumps(asdict(nearby)))
        return
    table = plain_table("Sensor", "Name", "Address", "Signal")
    for nearby in found:
        table.add_row(
            make_title(nearby.make),
            printable(nearby.name),
            nearby.address,
            f"{nearby.rssi_dbm} dBm",
        )
    console.print(table if found else NONE_IN_RANGE)
