"""The agent's end of the control socket. `control` says what is sent on it."""

import asyncio
import json
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from edge_agent.command_json import parse_command
from edge_agent.live.control import Message, socket_address
from edge_agent.messages.commands import Command
from edge_agent.messages.events import event_to_json
from edge_agent.store.exchange import Tombstone
from edge_agent.store.folder import SOCKET
from edge_agent.store.vetting import check_tombstone
from edge_agent.sync.companion.messages import Answering, Enquiry

if TYPE_CHECKING:
    from edge_agent.monitor import Output

# A client that has stopped reading is dropped once it is this far behind.
MOST_UNSENT_BYTES = 2**20


class ControlServer:
    def __init__(
        self,
        obey: Callable[[Command], None],
        erase: Callable[[Tombstone], None],
        status: Callable[[], Message],
        answer: Answering,
    ) -> None:
        self._obey, self._erase, self._status, self._answer = obey, erase, status, answer
        self._clients: set[asyncio.StreamWriter] = set()
        self._watchers: set[asyncio.StreamWriter] = set()

    @asynccontextmanager
    async def serving(self, home: Path) -> AsyncIterator[None]:
        """Only the holder of the home's lock may call this: it replaces any older socket."""
        listener = socket.socket(socket.AF_UNIX)
        (home / SOCKET).unlink(missing_ok=True)
        with socket_address(home) as address:
            listener.bind(address)
        (home / SOCKET).chmod(0o600)  # before listening, so nobody else gets in first
        server = await asyncio.start_unix_server(self._serve, sock=listener)
        try:
            yield
        finally:
            server.close()
            for client in self._clients:
                client.close()
            (home / SOCKET).unlink(missing_ok=True)

    @property
    def has_clients(self) -> bool:
        return bool(self._clients)

    @property
    def has_watchers(self) -> bool:
        return bool(self._watchers)

    def tell(self, message: Message) -> None:
        for client in self._clients:
            _send(client, message)

    def pass_on(self, output: "Output") -> None:
        for client in self._watchers:
            # Frames are never queued: a slow screen misses some.
            for frame in () if client.transport.get_write_buffer_size() else output.frames:
                _send(client, {"frame": {"kind": type(frame).__name__.lower()} | asdict(frame)})
        for event in output.events:
            self.tell({"event": event_to_json(event)})

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._clients.add(writer)
        _send(writer, {"status": self._status()})
        with suppress(ConnectionError, ValueError):  # the second is a line over the reader's limit
            async for line in reader:
                self._take(line, writer)
        self._clients.discard(writer)
        self._watchers.discard(writer)
        writer.close()

    def _take(self, line: bytes, writer: asyncio.StreamWriter) -> None:
        try:
            match (message := json.loads(line))["kind"]:
                case "frames" if message.get("on", True):
                    self._watchers.add(writer)
                case "frames":
                    self._watchers.discard(writer)
                case "request":
                    enquiry = Enquiry.model_validate(message)
                    age_s = time.monotonic() - message["given_s"]
                    answer = self._answer(enquiry.id, enquiry.request, age_s)
                    answered = partial(_send_answer, writer, enquiry.id)
                    asyncio.wrap_future(answer).add_done_callback(answered)
                case "forget":
                    check_tombstone(tombstone := TypeAdapter(Tombstone).validate_json(line))
                    self._erase(tombstone)
                case _:
                    self._obey(parse_command(line))
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            _send(writer, {"refused": "That is not a command that this agent knows."})


def _send_answer(
    client: asyncio.StreamWriter, request_id: str, answer: asyncio.Future[Message]
) -> None:
    _send(client, {"answered": request_id, "answer": answer.result()})


def _send(client: asyncio.StreamWriter, message: Message) -> None:
    if client.transport.get_write_buffer_size() > MOST_UNSENT_BYTES:
        client.transport.abort()
    elif not client.is_closing():
        client.write(json.dumps(message).encode() + b"\n")
