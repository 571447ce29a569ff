"""What `lissom watch` does in each of its forms."""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import click

from edge_agent.cli.lossy_output import drop_what_cannot_be_printed
from edge_agent.cli.waiting import CONNECTING_S, GLANCE_S, stop_on_signals, wait_until
from edge_agent.report.terminal import console
from edge_agent.sync.access import choose_access
from edge_agent.sync.pairing import load_pairing
from edge_agent.watch.board import Patience
from edge_agent.watch.folder import WatchFolder
from edge_agent.watch.screen import NO_HOMES, Changes, draw
from edge_agent.watch.targets import load_targets
from edge_agent.watch.terminal import show_live
from edge_agent.watch.view import AlertRow, View, alert_rows
from edge_agent.watch.watcher import Watcher
from firmware_bridge.errors import LissomError

RETAINED_S = 1.0  # for what the broker holds to arrive
HOMES_ANSWER_S = 5.0
PASSING_ON_S = 15.0


@dataclass(frozen=True)
class Source:
    broker: str | None
    pairing_file: Path | None

    def watcher(self, folder: WatchFolder, **options: Any) -> Watcher:
        pairing = load_pairing(self.pairing_file, "carer") if self.pairing_file else None
        if not (access := choose_access(self.broker, pairing)):
            raise LissomError(
                "Give --pairing FILE, a carer's from `lissom enrol`, or --broker URL."
            )
        if pairing:
            options |= {"carer": pairing.name, "home_ids": pairing.homes}
        return Watcher(access, folder, **options)


def keep_watch(folder: WatchFolder, source: Source, patience: Patience, *, as_json: bool) -> None:
    if not (lock := folder.claim()):
        raise LissomError(f"A watch is running in {folder.path} already. Look in with --once.")
    drop_what_cannot_be_printed()
    with closing(lock), stop_on_signals() as stop:
        targets = load_targets(folder.notify_file, folder.names())
        with source.watcher(folder, targets=targets, patience=patience).running() as watcher:
            if not as_json and sys.stdin.isatty() and sys.stdout.isatty():
                show_live(watcher, stop)
                return
            wait_until(lambda: stop.is_set() or _has_tried(watcher.view), HOMES_ANSWER_S)
            changes = Changes(live=True, as_json=as_json)
            while not stop.is_set():
                for line in changes.since_last(watcher.view):
                    click.echo(line if as_json else f"{time.strftime('%F %T')}  {line}")
                time.sleep(GLANCE_S)


def look_once(folder: WatchFolder, source: Source, *, as_json: bool) -> None:
    with source.watcher(folder, in_charge=False).running() as watcher:
        view = _settled(watcher)
    if sys.stdout.isatty() and not as_json:
        console.print(draw(view, live=False))
    else:
        for line in Changes(live=False, as_json=as_json).since_last(view):
            click.echo(line)
        if view.connected and not (view.homes or as_json):
            click.echo(NO_HOMES)
    if not view.connected:
        raise LissomError(_why_not(view))


def acknowledge(folder: WatchFolder, source: Source, number: int | None, *, as_json: bool) -> None:
    """Through the watch that is running here, or else through one started for the occasion."""

    def alerts() -> list[AlertRow]:
        return alert_rows(folder.load(), folder.names(), time.time())

    with ExitStack() as stack:
        if lock := folder.claim():
            stack.enter_context(closing(lock))
            _settled(stack.enter_context(source.watcher(folder).running()))
        chosen = _choose(alerts(), number)
        folder.leave_acknowledgement(chosen.number)

        def latest() -> AlertRow:
            return next((alert for alert in alerts() if alert.number == chosen.number), chosen)

        wait_until(lambda: not (latest().needs_a_person or latest().awaits_home), PASSING_ON_S)
        alert = latest()
    if alert.needs_a_person:
        raise LissomError("The watch has not taken that in yet. Look at it, or restart it.")
    said = f"Alert {alert.number} is acknowledged. {alert.name}: {alert.headline}."
    if alert.awaits_home:
        said += " The home has not heard that yet; a running watch will keep telling it."
    click.echo(json.dumps({"kind": "alert"} | asdict(alert)) if as_json else said)


def give_names(folder: WatchFolder, typed: Sequence[str], *, as_json: bool) -> None:
    for home_id, name in map(folder.give_name, typed):
        said = f"{home_id} is called {name} on this machine." if name else f"{home_id} has no name."
        click.echo(
            json.dumps({"kind": "name", "home_id": home_id, "name": name}) if as_json else said
        )


def _choose(alerts: list[AlertRow], number: int | None) -> AlertRow:
    waiting = [alert for alert in alerts if alert.needs_a_person]
    matching = [alert for alert in alerts if alert.number == number] if number else waiting
    if len(matching) == 1:
        return matching[0]
    if not waiting:
        raise LissomError("No alert is waiting to be acknowledged.")
    listed = ", ".join(f"{alert.number} ({alert.name}: {alert.headline})" for alert in waiting)
    raise LissomError(f"Give the number of an alert that is waiting: {listed}.")


def _settled(watcher: Watcher) -> View:
    """Once the homes that are online have answered, or have had time to."""
    wait_until(lambda: _has_tried(watcher.view), CONNECTING_S)
    if watcher.view.connected:
        time.sleep(RETAINED_S)
        wait_until(
            lambda: all(home.state != "unknown" for home in watcher.view.homes), HOMES_ANSWER_S
        )
    return watcher.view


def _has_tried(view: View) -> bool:
    return view.connected or bool(view.broker_problem)


def _why_not(view: View) -> str:
    return view.broker_problem or f"{view.broker} did not answer. Check the network."
