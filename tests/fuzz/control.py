"""Lines on the control socket, through to the monitor, the store and an erasure."""

import asyncio
import json
import socket
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict

from edge_agent.desk import wire as desk
from edge_agent.desk.words import DeskError
from edge_agent.live.control_server import ControlServer
from edge_agent.messages.commands import COMMAND_TYPES
from edge_agent.store import read_events
from edge_agent.store.exchange import Tombstone
from edge_agent.store.folder import SOCKET
from edge_agent.store.forgetting import forget
from tests.edge_agent.store.sides import T0, live, note
from tests.fuzz.messages import obey_all
from tests.fuzz.mqtt import check_finite, example

IS_TEXT = True


def seeds():
    commands = [{"kind": kind} | example(cls) for kind, cls in COMMAND_TYPES.items()]
    requests = [{"kind": kind} | example(cls) for kind, cls in desk.KINDS.items()]
    for plain in (
        *(command for command in commands if command["kind"] != "acknowledge"),
        *({"kind": "request", "id": "1", "given_s": 0.5, "request": each} for each in requests),
        {"kind": "forget"} | asdict(Tombstone("c" * 16, T0 + 9, T0, T0 + 1, ahead=("d" * 16,))),
        {"kind": "frames", "on": True},
    ):
        yield json.dumps(plain, separators=",:").encode() + b"\n"


def check(data, folder):
    commands, tombstones = [], []
    server = ControlServer(commands.append, tombstones.append, dict, _answer)
    replies = asyncio.run(_converse(server, data, folder))
    obey_all(commands, folder / "obeying")
    for tombstone in tombstones[:1]:
        live(home := folder / "erasing", [note(T0)])
        forget(home, tombstone)
        list(read_events(home))
    return not any("refused" in json.loads(reply) for reply in replies.splitlines())


async def _converse(server, data, folder):
    failures = []
    asyncio.get_running_loop().set_exception_handler(lambda _, what: failures.append(what))
    async with server.serving(folder):
        reader, writer = await asyncio.open_unix_connection(folder / SOCKET)
        writer.write(data)
        writer.get_extra_info("socket").shutdown(socket.SHUT_WR)
        replies = await reader.read()
        writer.close()
    for failure in failures:
        raise failure["exception"]
    return replies


def _answer(request_id, plain, age_s):
    with suppress(DeskError):
        check_finite(desk.parse_request(plain))
    (answer := Future()).set_result({})
    return answer
