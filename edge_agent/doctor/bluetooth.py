"""The adapter and each saved sensor. Nothing is connected, so a running agent is not disturbed."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from edge_agent.doctor.finding import Finding
from edge_agent.live.control import AgentGoneError, ask_status
from edge_agent.report.wording import LOW_BATTERY_PERCENT
from edge_agent.settings import SensorSettings, Settings, SettingsError, load_settings
from firmware_bridge.link.sensors import Nearby, SensorStatus

SCAN_S = 4.0
WEAK_DBM = -85
LOSSY_SHARE = 0.05
WAKE_IT = "Charge it, switch it on, bring it near, and close any phone app that holds it."

_say = partial(Finding, "sensor")


def check_bluetooth(home: Path) -> Iterator[Finding]:
    from firmware_bridge.link.scanning import scan

    settings, status = Settings(), None
    # Other checks report these.
    with suppress(SettingsError, OSError):
        settings = load_settings(home)
    with suppress(AgentGoneError, OSError):
        status = ask_status(home)
    sensors = TypeAdapter(list[SensorStatus]).validate_python(status["sensors"] if status else [])

    if any(sensor.state == "streaming" for sensor in sensors):
        yield Finding("bluetooth", "ok", "Data is arriving.")
    else:
        nearby = asyncio.run(scan(SCAN_S, settings.bluetooth.adapter))
        yield Finding("bluetooth", "ok", f"The adapter scans. Sensors in range: {len(nearby)}.")
        if status is None:
            yield from (_in_range(sensor, nearby) for sensor in settings.sensors)
    yield from map(through_agent, sensors)


def _in_range(sensor: SensorSettings, nearby: list[Nearby]) -> Finding:
    name = f"{sensor.placement} {sensor.address}"
    heard = next((device for device in nearby if device.address == sensor.address), None)
    if heard is None:
        return _say("failure", f"{name} was not heard.", WAKE_IT)
    if heard.rssi_dbm < WEAK_DBM:
        return _say("warning", f"{name} is faint ({heard.rssi_dbm} dBm).", "Bring it nearer.")
    return _say("ok", f"{name} is in range. Its battery shows once the agent runs.")


def through_agent(sensor: SensorStatus) -> Finding:
    name, percent = f"{sensor.placement} {sensor.address}", sensor.battery_percent
    if sensor.flat:
        return _say("failure", f"{name} has a flat battery.", "Charge it, or fit a new one.")
    if sensor.state != "streaming":
        found = f"{name} is not streaming: the agent is {sensor.state}."
        return _say("failure", found, sensor.problem or WAKE_IT)
    found = f"{name} is streaming" + ("" if percent is None else f", battery {percent}%")
    if percent is not None and percent <= LOW_BATTERY_PERCENT:
        return _say("warning", f"{found}.", "Charge it soon.")
    if (share := sensor.lost / max(1, sensor.lost + sensor.received)) > LOSSY_SHARE:
        mend = "Move the computer nearer, and use 5 GHz Wi-Fi or a USB Bluetooth adapter."
        return _say("warning", f"{found}, but {share:.0%} of its samples were lost.", mend)
    return _say("warning" if sensor.problem else "ok", f"{found}.", sensor.problem)
