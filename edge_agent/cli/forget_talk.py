"""The conversation behind `lissom forget`."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import click

from edge_agent import plural
from edge_agent.cli.waiting import wait_until
from edge_agent.live.control import connect
from edge_agent.report import wording
from edge_agent.report.terminal import printable
from edge_agent.store.database import snapshot
from edge_agent.store.exchange import Tombstone
from edge_agent.store.folder import PAIRING
from edge_agent.store.forgetting import find_erasure, forget, measure, new_tombstone, read_erasures
from edge_agent.store.identity import read_roles
from edge_agent.store.personal import personal_cards
from edge_agent.store.tombstones import StoredTombstone
from edge_agent.store.zones import home_zone, zone_named
from firmware_bridge.errors import LissomError

FIRST_DAY, LAST_DAY = date(1970, 1, 1), date(2199, 12, 30)
NOT_ERASED = (
    "It could not be erased yet, though none of it is sent any more. "
    "Run `lissom doctor` to see why, then `lissom forget` with no dates."
)
NOT_WIPED = (
    "Old copies are still in the database's files, because another program is reading them or the "
    "disk is full. Close it or free some space, then run `lissom forget` with no dates."
)


@dataclass(frozen=True)
class Request:
    label: str
    start_s: float | None = None
    end_s: float | None = None
    undated: bool = False

    def tombstone(self, home: Path) -> Tombstone:
        return new_tombstone(home, self.start_s, self.end_s, undated=self.undated, label=self.label)


EVERYTHING = Request("everything")


def days(home: Path, first: date, last: date, zone_name: str | None, *, undated: bool) -> Request:
    if last < first:
        raise LissomError(f"--to {last} is before --from {first}. Swap them.")
    if first < FIRST_DAY or last > LAST_DAY:
        raise LissomError(f"Give dates from {FIRST_DAY} to {LAST_DAY}, or use --all.")
    with snapshot(home) as db:
        zone = zone_named(zone_name) if zone_name else home_zone(db)
    start, end = (
        datetime(d.year, d.month, d.day, tzinfo=zone) for d in (first, last + timedelta(1))
    )
    named = zone.key or f"{start:%Z, %z}"
    dates = f"{first}" if first == last else f"{first} to {last}"
    label = f"{dates} (time zone {named})" + " and all that is undated" * undated
    return Request(label, start.timestamp(), end.timestamp(), undated)


def erase(home: Path, request: Request, *, ask: bool, wait_s: float) -> None:
    _show_extent(home, request)
    if ask and not click.confirm("Erase it for good?"):
        raise LissomError("Nothing was erased.")
    tombstone = request.tombstone(home)  # afresh: monitoring went on while the question stood
    personal = personal_cards(home)
    _carry_out(home, tombstone)
    if (stage := _stored(home, tombstone).stage) == "recorded":
        raise LissomError(NOT_ERASED)
    wiped = stage == "wiped"
    click.echo("Erased here." if wiped else "Erased here, but not yet wiped.")
    for task, _ in sorted(personal - personal_cards(home)):
        _report_model(home, task)
    _report_other_side(home, tombstone, wait_s)
    click.echo("Backups, exports and reports saved elsewhere are not touched.")
    if not wiped:
        raise LissomError(NOT_WIPED)


def list_erasures(home: Path) -> None:
    for stored in read_erasures(home):
        if stored.stage != "wiped":
            _carry_out(home, stored.tombstone)
    erasures = read_erasures(home)
    for tombstone, stage, confirmed in erasures:
        when = f"{datetime.fromtimestamp(tombstone.made_s):%Y-%m-%d %H:%M}"
        here = {"wiped": "erased", "recorded": "not yet erased"}.get(stage, "not yet wiped")
        there = "confirmed" if confirmed else "not confirmed"
        click.echo(f"{when}  {_label(tombstone)}: {here} here, {there} by the other side")
    if not erasures:
        click.echo("Nothing has been erased. To erase, give --all, or --from and --to.")
    if any(stored.stage == "recorded" for stored in erasures):
        raise LissomError(NOT_ERASED)
    if any(stored.stage != "wiped" for stored in erasures):
        raise LissomError(NOT_WIPED)


def _show_extent(home: Path, request: Request) -> None:
    extent = measure(home, request.tombstone(home))
    signal = f"{wording.duration(extent.signal_s)} of" if extent.signal_s else "no"
    click.echo(f"To erase from {printable(str(home))}: {request.label}.")
    events = plural.count(extent.events, "event")
    click.echo(f"That is {events}, {signal} raw signal, and what was learnt then.")
    if extent.undated_events_kept:
        undated = plural.count(extent.undated_events_kept, "event")
        click.echo(
            f"This leaves {undated} with no sure date, from recordings "
            "or from when the clock was not set. To erase those too, add --undated."
        )


def _carry_out(home: Path, tombstone: Tombstone) -> None:
    with connect(home) as agent:
        if not agent:
            forget(home, tombstone)
            return
        agent.forget(tombstone)
        if agent.status["situation"]["falls"]:
            click.echo("Lissom is still asking about a fall. If all is well, run `lissom ok`.")


def _report_model(home: Path, task: str) -> None:
    click.echo(f"The personal {task} model was learnt from that time, and has gone with it.")
    if "collected" in read_roles(home):
        click.echo(
            "If it was the last published, within a week, and the home did not take it at once, "
            "the broker has it until that week ends. To remove it now, run "
            f"`lissom publish rollback {task} --to {home.resolve().name} --pairing FILE`."
        )


def _report_other_side(home: Path, tombstone: Tombstone, wait_s: float) -> None:
    roles = read_roles(home)
    is_paired = "collected" in roles or (home / PAIRING).exists()
    if roles and not is_paired:
        click.echo(
            "This home is no longer paired, so the study's copy is not erased. "
            "Ask the study to erase it, or pair again and run `lissom sync --once`."
        )
        return
    if not is_paired:
        click.echo(
            "This home is not paired, so no other side has confirmed. If it has ever been synced, "
            "run `lissom sync` to pass the erasure on."
        )
        return
    other = "The home" if "collected" in roles else "The collector"
    if wait_until(lambda: _stored(home, tombstone).confirmed, wait_s):
        click.echo(f"{other} has confirmed that its copy is erased too.")
    else:
        click.echo(
            f"{other} has not confirmed yet. It will erase its copy when the two next connect. "
            "To check, run `lissom forget` with no dates."
        )


def _stored(home: Path, tombstone: Tombstone) -> StoredTombstone:
    if stored := find_erasure(home, tombstone):
        return stored
    raise LissomError("The running agent has erased nothing. Stop it, and try again.")


def _label(tombstone: Tombstone) -> str:
    return printable(tombstone.label) or ("everything" if tombstone.everything else "some dates")
