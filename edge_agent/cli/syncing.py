"""What `lissom sync` does: run a sender, or wait on that of a running agent."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import click

from edge_agent.cli.waiting import GLANCE_S, stop_on_signals
from edge_agent.live.control import ask_status, connect
from edge_agent.plural import count
from edge_agent.report.terminal import printable
from edge_agent.settings.file import load_settings
from edge_agent.store.exchange import Tombstone
from edge_agent.store.forgetting import forget
from edge_agent.store.identity import read_roles
from edge_agent.store.outbox import Outbox
from edge_agent.sync.access import Access, choose_access
from edge_agent.sync.carers.retraction import Retraction
from edge_agent.sync.delivery.progress import RIVALS, SILENCE, Progress
from edge_agent.sync.delivery.sender import BATCH_EVERY_S, Sender
from edge_agent.sync.pairing import home_pairing, load_pairing
from edge_agent.sync.session import Session
from firmware_bridge.errors import LissomError

SHOW_EVERY_S = 1.0
LINGER_S = 0.5  # for a second collector's answer


class Standing(NamedTuple):
    progress: Progress
    connected: bool
    problem: str
    denied: bool = False

    @property
    def hindrance(self) -> str:
        if not self.connected:
            return f"The broker cannot be used. {self.problem or 'It has not answered.'}"
        return self.problem or self.progress.obstacle


def sync_home(home: Path, broker: str | None, pairing: Path | None, wait_s: float | None) -> None:
    """With no `wait_s`, until it is stopped."""
    began_s, agents = time.time(), _agents_sync(home)
    access = None if agents and not (broker or pairing) else _access(home, broker, pairing)
    with stop_on_signals() as stop:
        if access is None or (agents and agents["broker"] == access.url):
            click.echo("The running agent is syncing this home.")
            if wait_s is not None:
                look = partial(_agents_standing, home)
                _wait_until_complete(look, began_s, wait_s, stop, lull_s=BATCH_EVERY_S)
            return
        with _sending(home, access) as look_at_own:
            if wait_s is None:
                _follow(look_at_own, stop)
            else:
                _wait_until_complete(look_at_own, began_s, wait_s, stop, linger_s=LINGER_S)


def _access(home: Path, broker: str | None, pairing_path: Path | None) -> Access:
    outbox = Outbox(home)
    if "collected" in read_roles(home):
        raise LissomError(f"{home} is a collector's copy of a home. Sync the home itself.")
    pairing = load_pairing(pairing_path, "home") if pairing_path else home_pairing(home)
    access = choose_access(broker, pairing, simulated=outbox.simulated)
    if access is None:
        raise LissomError(
            "A simulated home syncs only to a broker that is named. Give --broker URL."
            if outbox.simulated
            else "No broker is set, so nothing was sent. Run `lissom pair FILE`, or give --broker."
        )
    if pairing and access == pairing.access and pairing.home_id != outbox.home_id:
        raise LissomError("That pairing is for another home id. Run `lissom pair FILE` first.")
    return access


@contextmanager
def _sending(home: Path, access: Access) -> Iterator[Callable[[], Standing]]:
    sender = Sender(home, send_signal=_opted_in(home), erase=partial(_erase, home))
    outbox = Outbox(home)
    retraction = Retraction(home, outbox.home_id, simulated=outbox.simulated)
    with Session(access, [sender, retraction]).in_background() as session:

        def look() -> Standing:
            sender.send_signal = _opted_in(home)
            return Standing(sender.progress, session.connected, session.problem, session.denied)

        yield look


def _opted_in(home: Path) -> bool:
    return load_settings(home).sync.send_signal


def _erase(home: Path, tombstone: Tombstone) -> None:
    with connect(home) as agent:
        if agent:
            agent.forget(tombstone)
        else:
            forget(home, tombstone)


def _agents_sync(home: Path) -> dict[str, Any] | None:
    return (ask_status(home) or {}).get("sync")


def _agents_standing(home: Path) -> Standing:
    if not (told := _agents_sync(home)):
        raise LissomError("The running agent has stopped syncing. Run this again.")
    progress = Progress(**{f.name: told[f.name] for f in fields(Progress) if f.name in told})
    return Standing(progress, told["connected"], told["problem"])


def _wait_until_complete(
    look: Callable[[], Standing],
    began_s: float,
    wait_s: float,
    stop: Event,
    *,
    lull_s: float = 0,
    linger_s: float = 0,
) -> None:
    """`lull_s` is how long a sender with nothing in its way may keep events for its next batch."""
    screen, reached, moved_s = _Screen(), (0, 0), time.monotonic()
    while ((now := look()).progress.complete_s or 0) < began_s:
        screen.show(_state(now.progress))
        if (reaching := (now.progress.confirmed, now.progress.signal_batches)) != reached:
            reached, moved_s = reaching, time.monotonic()
        hopeless = now.denied or now.progress.obstacle == RIVALS
        if hopeless or time.monotonic() - moved_s > wait_s + lull_s * (not now.hindrance):
            raise LissomError(f"{printable(now.hindrance or SILENCE)} Nothing is lost.")
        if stop.wait(GLANCE_S):
            raise LissomError("Stopped before everything was confirmed. Nothing is lost.")
    if linger_s and not stop.wait(linger_s) and look().progress.obstacle == RIVALS:
        raise LissomError(f"{RIVALS} Nothing is lost.")
    if left_out := now.progress.left_out:
        raise LissomError(
            f"All is confirmed but {left_out:,} malformed or oversized, which stay on this device. "
            "Tell the study."
        )
    sent = count(now.progress.confirmed, "event")
    click.echo(f"The collector has confirmed everything ({sent} sent).")


def _follow(look: Callable[[], Standing], stop: Event) -> None:
    screen = _Screen()
    while not stop.wait(SHOW_EVERY_S):
        now = look()
        screen.show(printable(now.hindrance) or _state(now.progress))


def _state(progress: Progress) -> str:
    if progress.backlog is None:
        return ""
    batches = progress.signal_batches
    signal = f", and {count(batches, 'batch', 'batches')} of signal" * bool(batches)
    return f"{count(progress.confirmed, 'event')} confirmed{signal}; {progress.backlog:,} to go."


class _Screen:
    """Progress goes to standard output, so that a failure is the only line on standard error."""

    def __init__(self) -> None:
        self._line, self._next_s = "", 0.0

    def show(self, line: str) -> None:
        if line and line != self._line and time.monotonic() >= self._next_s:
            self._line, self._next_s = line, time.monotonic() + SHOW_EVERY_S
            click.echo(line)
