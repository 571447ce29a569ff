"""What `lissom collect` does, and says. It says nothing of what an event holds."""

import time
from dataclasses import asdict
from pathlib import Path
from threading import Event

import click

from edge_agent.cli.lossy_output import drop_what_cannot_be_printed
from edge_agent.cli.waiting import GLANCE_S, stop_on_signals
from edge_agent.report.terminal import printable
from edge_agent.sync.access import choose_access
from edge_agent.sync.delivery.collector import Collector, Counts
from edge_agent.sync.pairing import load_pairing
from edge_agent.sync.session import Session
from edge_agent.sync.share import Share
from firmware_bridge.errors import LissomError

COUNTS_EVERY_S = 60.0


def collect_homes(
    into: Path, broker: str | None, pairing_path: Path | None, part: tuple[int, int] | None
) -> None:
    pairing = load_pairing(pairing_path, "collector") if pairing_path else None
    if (access := choose_access(broker, pairing)) is None:
        raise LissomError("Say where to collect from, with --pairing FILE or --broker URL.")
    name = pairing.name if pairing else access.user or "collector"
    homes, enrolled = (pairing.homes, pairing.share) if pairing else ((), None)
    if enrolled and part not in (None, enrolled):
        raise LissomError(f"{name} is enrolled for {enrolled[0]}/{enrolled[1]}. Leave out --share.")
    share = Share(homes, *enrolled or part or ())
    drop_what_cannot_be_printed()
    with stop_on_signals() as stop, Collector(into, name, share) as collector:
        with Session(access, [collector]).in_background() as session:
            _narrate(session, collector.counts, stop)
        click.echo(_counted(collector.counts))


def _narrate(session: Session, counts: Counts, stop: Event) -> None:
    said, counted, counted_s = "", _counted(counts), time.monotonic()
    while not stop.wait(GLANCE_S):
        state = session.problem or f"Collecting from {session.access.url}." * session.connected
        if state and state != said:
            click.echo(printable(said := state))
        if time.monotonic() > counted_s + COUNTS_EVERY_S and _counted(counts) != counted:
            counted, counted_s = _counted(counts), time.monotonic()
            click.echo(counted)


def _counted(counts: Counts) -> str:
    each = (f"{name.replace('_', ' ')} {count}" for name, count in asdict(counts).items())
    return f"Since the start: {', '.join(each)}."
