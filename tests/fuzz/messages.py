"""What a home, a watch and a companion hear, each through to whatever acts on it.

Receipts are compressed here, so that the fuzzer reaches what is inside.
"""

import io
import json
import zlib
from contextlib import suppress
from functools import cache, partial
from types import SimpleNamespace
from typing import get_args

from rich.console import Console

from edge_agent.agent import Agent
from edge_agent.desk import wire as desk
from edge_agent.desk.words import DeskError
from edge_agent.messages.commands import COMMAND_TYPES
from edge_agent.messages.events import EVENT_TYPES, Event, event_to_json
from edge_agent.monitor import Monitor
from edge_agent.store import Store, read_events
from edge_agent.store.event_check import check_event
from edge_agent.store.forgetting import forget
from edge_agent.sync.carers import Presence
from edge_agent.sync.companion.channel import CompanionChannel
from edge_agent.sync.companion.client import CompanionClient
from edge_agent.sync.companion.messages import ScreenFrame
from edge_agent.sync.delivery import protocol
from edge_agent.sync.delivery.sender import Sender
from edge_agent.sync.payloads import PayloadError
from edge_agent.watch import screen, words
from edge_agent.watch.board import Board, Patience
from edge_agent.watch.notifier import Notifier
from edge_agent.watch.post import Post
from edge_agent.watch.state import State
from edge_agent.watch.view import view_of
from models_onnx.loader import Models
from tests.edge_agent.store.sides import T0, live, note
from tests.fuzz.mqtt import HOME, Wire, check_finite, example, line, lines

IS_TEXT = True
STAMP = {"run": "RUN", "at_s": 0.0}
_models = cache(Models.load)


def seeds():
    fall = {"fall_id": "fall-1", "reopened": 0, "t": T0, "state": "escalated", "reached_by": None}
    status = {"link": "online", "monitoring": False, "reason": "not_worn", "unmonitored_s": 5}
    status |= {"batteries": {"chest": 9}, "coverage": 0.5, "synced_ago_s": 1, "updates": {"a": 1}}
    word = {"carer": "ann", "watch": "w", "can_notify": True, "acknowledges": "fall-1/0"}
    yield line("status", status)
    yield line("alerts", {"falls": [fall], "test": {"id": "x"}}) + line("reached", word)
    yield line("alerts", {"falls": [fall | {"state": "asking", "called_for_help": True}]})
    for kind, cls in COMMAND_TYPES.items():
        if kind != "acknowledge":
            yield line("ask", {"command": {"kind": kind} | example(cls), "stamp": STAMP})
    for kind, cls in EVENT_TYPES.items():
        yield line("live", {"stamp": STAMP, "events": [{"kind": kind} | example(cls)]})
    for cls in get_args(ScreenFrame):
        yield line("live", {"stamp": STAMP, "frames": {cls.__name__.lower(): example(cls)}})
    yield line("live", {"stamp": STAMP, "status": {"t": 1}, "refused": {"1": "expired"}})
    for kind, cls in desk.KINDS.items():
        answer = {"reply": example(get_args(cls.__orig_bases__[0])[0])}
        yield line("enquiry", [{"kind": kind} | example(cls), answer])
    receipt = {"id": "ID", "epoch": "e", "held": {"STREAM": [[1, 1]]}, "collector": "c"}
    erasure = {"id": "c" * 16, "made_s": T0 + 9, "start_s": T0, "end_s": T0 + 1}
    yield line("receipt", receipt) + line("receipt", receipt | {"held": {"STREAM": [[2, 3]]}})
    yield line("receipt", receipt | {"erasures": {"tombstones": [erasure], "erased": []}})


def check(data, folder):
    messages = list(lines(data))
    hearer = HEARERS.get(messages[0][0]) if messages else None
    with suppress(PayloadError, DeskError):
        if hearer:
            hearer([(w, message) for w, message in messages if HEARERS.get(w) is hearer], folder)
            return True
    return False


def _watch(messages, folder):
    wire, post, board = Wire(), Post([]), Board(State(), Patience(), T0)
    presence = Presence(HOME, simulated=False, obey=check_finite)
    hear = {"status": board.hear_status, "alerts": board.hear_alerts, "reached": board.hear_carer}
    for leaf, message in messages:
        board.advance(board.now_s + 20, connected=True)
        wire.deliver(post, leaf, message)
        if post.arrived and (payload := post.arrived.pop().payload):
            hear[leaf](HOME, payload, retained=False)
        if leaf == "reached":
            wire.deliver(presence, leaf, message)
    view = view_of(board, Notifier([], board.state, 60), {}, wire, [])
    check_finite(view)
    Console(file=io.StringIO()).print(screen.draw(view, live=True))
    list(screen.Changes(live=True).since_last(view))
    for alert in board.state.alerts:
        words.notification(alert, board.state.homes[HOME], "A home")
    assert State.model_validate_json(board.state.model_dump_json()) == board.state


def _commands(messages, folder):
    wire, commands = Wire(), []
    channel = CompanionChannel(HOME, obey=commands.append, clock=lambda: 0.0)
    channel.update({"situation": {"falls": []}})
    wire.deliver(channel, "ask", b"{}")
    run = json.loads(wire.published[0])["stamp"]["run"].encode()
    for _, message in messages:
        wire.deliver(channel, "ask", message.replace(b"RUN", run))
    obey_all(commands, folder)


def obey_all(commands, folder):
    if not commands:
        return
    with Store(folder, origin="live") as store:
        agent = Agent(Monitor(_models()), store)
        agent.tick(T0)
        for command in commands:
            check_finite(command)
            agent.obey(command, T0 + 1)
        agent.tick(T0 + 100)
        agent.finish()
    with Store(folder, origin="live") as store:
        Monitor(_models(), state=store.saved_state())
    for stored in read_events(folder):
        _check_event(stored.event)


def _companion(messages, folder):
    def hear(news):
        check_finite(news)
        if isinstance(news, Event):
            _check_event(news)

    pairing = SimpleNamespace(home_id=HOME, access=Wire.access)
    client = CompanionClient(pairing, folder / "waiting.json", hear)
    for _, message in messages:
        Wire().deliver(client, "live", message)
        check_finite(client.status)


def _enquiries(messages, folder):
    """A request as the agent reads it, and its answer as the companion does."""
    for _, message in messages:
        match _json(message):
            case [dict(plain), dict(answer)]:
                check_finite(request := desk.parse_request(plain))
                check_finite(desk.parse_answer(request, answer))


def _receipts(messages, folder):
    for _, message in messages:  # a home is slow to make, and most messages do not need one
        protocol.decode(zlib.compress(message), protocol.Receipt)
    live(folder, [note(T0 + number) for number in range(3)])
    stream = next(read_events(folder)).stream.encode()
    wire, sender = Wire(), Sender(folder, send_signal=True, erase=partial(forget, folder))
    sender.connected(wire)
    sender.step(wire)
    for _, message in messages:
        asked = json.loads(zlib.decompress(wire.published[-1]))["id"].encode()
        message = message.replace(b"ID", asked).replace(b"STREAM", stream)
        wire.deliver(sender, "receipt", zlib.compress(message))
    list(read_events(folder))


def _check_event(event):
    check_event(event.kind, event.t, json.dumps(event_to_json(event), ensure_ascii=False))


def _json(message):
    try:
        return json.loads(message)
    except (ValueError, RecursionError):
        raise PayloadError("It is not JSON.") from None


HEARERS = {
    **dict.fromkeys(("status", "alerts", "reached"), _watch),
    "ask": _commands,
    "live": _companion,
    "enquiry": _enquiries,
    "receipt": _receipts,
}
