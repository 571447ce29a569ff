"""A home and its collector, joined by plain calls."""

import json
import subprocess
import sys
from dataclasses import replace

from edge_agent.messages.events import Answer, event_to_json
from edge_agent.store import Store, read_events
from edge_agent.store.collected import CollectedHome
from edge_agent.store.exchange import Record
from edge_agent.store.forgetting import confirm_tombstones, forget, read_tombstones
from edge_agent.store.outbox import Outbox

DAY = 86_400
T0 = 20_000 * DAY  # midnight, UTC, on 2024-10-04


def note(t, text=""):
    return Answer(t, None, 3, None, None, text)


def live(home, events, chunks=(), state=None, *, trusted=True, **options):
    with Store(home, **{"origin": "live"} | options) as store:
        store.add(events, chunks, clock_trusted=trusted)
        store.commit(state or {})
    return store


def record(event, sequence=1, **changes):
    plain = event_to_json(event) | changes
    return Record(sequence, plain["kind"], plain["t"], True, json.dumps(plain))


def send(home, copy, limit=1000):
    """The backfill alone. Returns how many events crossed."""
    sent, outbox = 0, Outbox(home)
    with CollectedHome(copy, outbox.home_id) as collected:
        while parts := outbox.missing(collected.holdings(), limit=limit):
            collected.receive(parts)
            sent += sum(len(records) for _, records in parts)
        while blocks := outbox.missing_signal(collected.signal_holdings(), most_bytes=20_000):
            collected.receive_signal(blocks)
    return sent


def sync(home, copy):
    CollectedHome(copy, Outbox(home).home_id).close()
    for here, there in ((home, copy), (copy, home)):
        for tombstone, _ in read_tombstones(here):
            forget(there, tombstone)
            confirm_tombstones(here, [tombstone.id])
    return send(home, copy)


def contents(home):
    return [replace(stored, source=None) for stored in read_events(home)]


def notes(home):
    return [stored.event.note for stored in read_events(home, ["answer"])]


def files_holding(home, marker):
    """Read by another process: closing a file here would drop this one's SQLite locks."""
    code = (
        "import pathlib, sys; marker = bytes.fromhex(sys.argv[2]); "
        "print(*(p.name for p in pathlib.Path(sys.argv[1]).rglob('*') "
        "if p.is_file() and marker in p.read_bytes()))"
    )
    command = [sys.executable, "-S", "-c", code, home, marker.hex()]
    return subprocess.check_output(command, text=True).split()
