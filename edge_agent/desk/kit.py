"""The sensors, the settings and the pairing. Each change goes into the file that a person edits."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from edge_agent.desk import privacy
from edge_agent.desk.host import Host
from edge_agent.desk.requests import (
    MOST_PROMPTS_A_DAY,
    PHONE,
    ChangeSettings,
    FoundSensors,
    HomeSettings,
    SensorChoice,
)
from edge_agent.desk.words import DeskError
from edge_agent.settings import SensorSettings, Settings, load_settings, save_sensors
from edge_agent.settings.file import change_settings
from edge_agent.settings.plan_file import limit_prompts
from edge_agent.settings.schema import gives_motion, make_title
from edge_agent.store import StoreError
from edge_agent.store.folder import PAIRING
from edge_agent.store.personal import lost_by_pairing
from edge_agent.sync.access import Access
from edge_agent.sync.pairing import home_pairing, install_pairing, parse_pairing
from firmware_bridge.devices import MAKES
from firmware_bridge.errors import LissomError
from firmware_bridge.samples import PLACEMENTS, TRUNK

MOST_SENSORS = 12
NO_BLUETOOTH = "Lissom cannot search for sensors. Check that Bluetooth is switched on and allowed."


def home_settings(host: Host) -> HomeSettings:
    outlook, settings = host.outlook(), load_settings(host.home)
    hours, study = settings.sound.quiet_hours, _study(host, outlook.status["sync"])
    return HomeSettings(
        sensors=tuple(_saved(host, sensor) for sensor in settings.sensors),
        volume=settings.sound.volume,
        quiet_hours=(f"{hours[0]:%H:%M}", f"{hours[1]:%H:%M}") if hours else None,
        prompts_a_day=outlook.plan.questions.a_day(bad_day=False)[1],
        paired_with=study,
        send_signal=settings.sync.send_signal,
        keep_signal_days=settings.storage.keep_signal_days,
        stored=privacy.stored(settings),
        seen_by=privacy.leaving(settings) if study else privacy.NOTHING_LEAVES,
        if_paired=(*privacy.unlearnt(lost_by_pairing(host.home)), *privacy.leaving(settings)),
    )


def find_sensors(host: Host) -> FoundSensors:
    found = {sensor.address: _saved(host, sensor) for sensor in load_settings(host.home).sensors}
    try:
        in_range, problem = host.scan(), ""
    except LissomError:
        in_range, problem = [], NO_BLUETOOTH
    for nearby in in_range:
        address, make = nearby.address, nearby.make
        known = found.get(address) or SensorChoice(address, placement=_usual_placement(make))
        found[address] = replace(
            known,
            make=make,
            title=make_title(make),
            name=nearby.name,
            gives_motion=gives_motion(make),
            rssi_dbm=nearby.rssi_dbm,
        )
    for source in host.sources:
        own = SensorChoice(source.address, source.status(TRUNK).make, title=source.title)
        found.setdefault(source.address, own)
    return FoundSensors(tuple(found.values()), PLACEMENTS, problem)


def set_sensors(host: Host, choices: Sequence[SensorChoice]) -> None:
    ports = {sensor.address: sensor.ports for sensor in load_settings(host.home).sensors}
    if len(choices) > MOST_SENSORS:
        raise DeskError(f"Lissom takes at most {MOST_SENSORS} sensors.")
    try:
        sensors = [
            SensorSettings.model_validate(
                {name: getattr(choice, name) for name in ("address", "placement", "make")}
                | {"ports": ports.get(choice.address, {})}
            )
            for choice in choices
        ]
    except ValidationError:
        raise DeskError("Lissom does not know that sensor, or that place to wear it.") from None
    offered = {*ports, *(source.address for source in host.sources)}
    if any(sensor.address == PHONE and PHONE not in offered for sensor in sensors):
        raise DeskError("Lissom is not running on a phone, so it cannot use one as a sensor.")
    _check({"sensors": sensors}, "Choose each sensor once, and one movement sensor for each place.")
    save_sensors(host.home, sensors)


def change(home: Path, request: ChangeSettings) -> None:
    """All of it is checked before any of it is saved."""
    changes: dict[str, dict[str, Any]] = {"sound": {}, "sync": {}}
    if request.volume is not None:
        changes["sound"]["volume"] = round(request.volume, 3)
        _check(changes, "The volume runs from 0 to 1.")
    if request.quiet_hours is not None:
        changes["sound"]["quiet_hours"] = list(request.quiet_hours)
        _check(changes, "Quiet hours need a start and an end, such as 22:00 and 07:00.")
    if request.send_signal is not None:
        changes["sync"]["send_signal"] = request.send_signal
    if request.prompts_a_day is not None:
        if not 0 <= request.prompts_a_day <= MOST_PROMPTS_A_DAY:
            raise DeskError(f"Choose from 0 to {MOST_PROMPTS_A_DAY} check-ins a day.")
        limit_prompts(home, request.prompts_a_day)
    if any(changes.values()):
        change_settings(home, changes)


def pair(host: Host, text: str) -> None:
    if host.simulated:
        raise DeskError("A simulated wearer cannot join a study.")
    try:
        pairing = parse_pairing(text.encode(errors="replace"), "It", "home")
    except LissomError:
        raise DeskError(
            "That is not the pairing file for a home. Please ask the study team for one."
        ) from None
    try:
        install_pairing(host.home, pairing, running=True)
    except StoreError:
        raise DeskError(
            "This Lissom has joined a study before, with another pairing file. "
            "Please ask the study team for a new one for the same home."
        ) from None


def unpair(home: Path) -> None:
    (home / PAIRING).unlink(missing_ok=True)


def _check(values: dict[str, Any], otherwise: str) -> None:
    try:
        Settings.model_validate(values)
    except ValidationError:
        raise DeskError(otherwise) from None


def _study(host: Host, sync: dict[str, Any] | None) -> str | None:
    """The agent takes a moment to connect after pairing, and may have been given a broker."""
    if sync:
        return Access.from_url(sync["broker"]).host
    try:
        pairing = None if host.simulated else home_pairing(host.home)
    except LissomError:  # the agent ignores such a file too
        return None
    return pairing.access.host if pairing else None


def _saved(host: Host, sensor: SensorSettings) -> SensorChoice:
    titles = {source.address: source.title for source in host.sources}
    title = titles.get(sensor.address) or make_title(sensor.make)
    moves = sensor.may_give_motion
    return SensorChoice(sensor.address, sensor.make, sensor.placement, title, gives_motion=moves)


def _usual_placement(make: str) -> str:
    return TRUNK if gives_motion(make) else MAKES[make].usual_placement
