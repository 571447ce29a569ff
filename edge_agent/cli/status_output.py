"""What `lissom status` prints."""

import json
import time
from pathlib import Path

import click

from edge_agent.cli import sensor_list
from edge_agent.live.control import Message, ask_status
from edge_agent.report import wording
from edge_agent.report.terminal import console, plain_table, printable
from edge_agent.settings.schema import make_title
from edge_agent.store.database import exists, snapshot
from edge_agent.store.state import read_part


def print_status(home: Path, *, as_json: bool) -> None:
    status = ask_status(home)
    if as_json:
        stopped = {"t": round(time.time(), 3), "monitoring": False, "reason": "stopped"}
        click.echo(json.dumps(status or stopped))
    elif status:
        _print_running(status)
    else:
        if _check_left_open(home):
            console.print(f"{wording.CHECK_LEFT_OPEN}\n", style="bold red")
        console.print(f"{wording.not_monitoring('stopped')}.", style="bold")
        console.print("Start it with `lissom run`, or see `lissom doctor`.\n")
        sensor_list.print_saved(home)


def _check_left_open(home: Path) -> bool:
    """From the saved state, where a check outlives even the erasing of its events."""
    if not exists(home):
        return False
    with snapshot(home) as db:
        return bool(read_part(db, "fall_checks"))


def _print_running(status: Message) -> None:
    if status["situation"]["falls"]:
        console.print(f"{wording.about_falls(status['situation'])}\n", style="bold red")
    doing = f": {wording.doing(status['activity']).lower()}" if status["activity"] else ""
    headline = (
        f"Monitoring{doing}" if status["monitoring"] else wording.not_monitoring(status["reason"])
    )
    console.print(f"{headline}{' (simulated)' if status['simulated'] else ''}.\n", style="bold")
    table = plain_table("Worn on", "Sensor", "State", "Battery", "Samples lost", "Reconnections")
    for sensor in status["sensors"]:
        table.add_row(
            wording.place(sensor["placement"]).capitalize(),
            make_title(sensor["make"]),
            _state(sensor, status),
            "" if sensor["battery_percent"] is None else f"{sensor['battery_percent']}%",
            wording.loss(sensor["received"], sensor["lost"]),
            str(sensor["reconnections"]),
        )
    console.print(table, "")
    for note in _notes(status):
        console.print(printable(note))


def _state(sensor: Message, status: Message) -> str:
    if sensor["flat"]:
        return "flat"
    streaming = sensor["state"] == "streaming"
    return (
        "not worn" if streaming and sensor["placement"] in status["left_off"] else sensor["state"]
    )


def _notes(status: Message) -> list[str]:
    notes = [
        f"{wording.place(sensor['placement']).capitalize()}: {sensor['problem']}"
        for sensor in status["sensors"]
        if sensor["problem"]
    ]
    if status["monitoring"] and status["mounting"] == "assumed":
        notes.append("How the sensor is worn is not known yet. Walk, or run `lissom calibrate`.")
    if silent := wording.why_silent(status):
        notes.append(silent)
    elif not status["sound"]["private"]:
        notes.append("No earbuds are connected, so questions are chimed and not spoken.")
    if status["situation"]["prompt"]:
        notes.append(wording.QUESTION_WAITING)
    if status["situation"]["bad_day"]:
        notes.append("Today's plan is eased for a bad day.")
    if not status["clock_trusted"]:
        notes.append("The clock has not been set from the network, so times may be off.")
    if status["advice"]:
        notes.append(f"Your clinic's advice: {' '.join(status['advice'].split())}")
    alerted = wording.who_is_alerted(status["situation"]["alerts_someone"])
    return [*notes, *status["problems"], _sync(status["sync"]), alerted]


def _sync(sync: Message | None) -> str:
    if not sync:
        return "Nothing leaves this device."
    if trouble := sync["problem"] or sync["obstacle"]:
        return f"Not syncing just now; nothing is lost. {trouble}"
    if sync["last_receipt_s"] is None:
        return f"Waiting to hear from the study at {sync['broker']}."
    confirmed = wording.day_and_time(sync["last_receipt_s"])
    return f"The study last confirmed at {confirmed}. Events waiting: {sync['backlog'] or 0}."
