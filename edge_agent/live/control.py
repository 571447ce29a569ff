"""The socket in a home through which other commands reach its running agent.

Each line is a JSON object. A client sends commands, as their fields and `kind`. The agent sends
`{"status": ...}` on connecting and every second, `{"event": ...}`, `{"acknowledged": id}` and
`{"refused": why}`; and `{"frame": ...}` to a client that has sent `{"kind": "frames"}`. An app's
`{"kind": "request", ...}` gets `{"answered": id, "answer": ...}`: see docs/companion-link.md.
"""

import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge_agent.command_json import command_to_json
from edge_agent.messages.commands import Command
from edge_agent.store.folder import SOCKET
from firmware_bridge.errors import LissomError

if TYPE_CHECKING:
    from edge_agent.store.exchange import Tombstone
    from edge_agent.sync.companion.messages import Enquiry

Message = dict[str, Any]

PATIENCE_S = 10.0
LONGEST_PATH_BYTES = 100


class AgentGoneError(LissomError):
    def __init__(self) -> None:
        super().__init__("The agent has stopped answering. Run `lissom doctor`.")


class Connection:
    """A command's end of the socket."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._lines = connected.makefile("rb")
        self.status: Message = self.receive()["status"]

    def send(self, command: Command) -> None:
        self._write(command_to_json(command))

    def command(
        self, command: Command, shown: Callable[[Message], bool] = lambda _: False
    ) -> list[Message]:
        """Send it, and wait until it is on disk or the status has `shown` what it did.

        Returns the events that came meanwhile.
        """
        self.send(command)
        events, give_up_s = [], time.monotonic() + PATIENCE_S
        while (message := self.receive()).get("acknowledged") != command.id:
            events += [message["event"]] if "event" in message else []
            if "status" in message and shown(self.status):
                break
            if time.monotonic() > give_up_s:
                raise LissomError("Lissom has that, but cannot save it yet. Run `lissom doctor`.")
        return events

    def forget(self, tombstone: "Tombstone") -> None:
        """Returns once the agent has tried. The store says how far it got."""
        self._write({"kind": "forget"} | asdict(tombstone))
        while self.receive().get("acknowledged") != tombstone.id:
            pass

    def want_frames(self, on: bool = True) -> None:
        self._write({"kind": "frames", "on": on})

    def ask(self, enquiry: "Enquiry", given_s: float) -> None:
        """`given_s` is on the monotonic clock, which all of a machine's programs share."""
        self._write({"kind": "request", "given_s": given_s} | enquiry.model_dump())

    def hang_up(self) -> None:
        """From any thread. One that is waiting in `receive` is told that the agent has gone."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _write(self, message: Message) -> None:
        try:
            self._socket.sendall(json.dumps(message).encode() + b"\n")
        except OSError as error:
            raise AgentGoneError from error

    def receive(self) -> Message:
        """The next message, which is never much more than a second away."""
        try:
            message: Message = json.loads(self._lines.readline())
        except (OSError, ValueError) as error:
            raise AgentGoneError from error
        if "refused" in message:
            raise LissomError(f"{message['refused']} Restart it, if Lissom has been upgraded.")
        if "status" in message:
            self.status = message["status"]
        return message

    def close(self) -> None:
        self._lines.close()


@contextmanager
def connect(home: Path) -> Iterator[Connection | None]:
    """None if no agent is running in this home."""
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(PATIENCE_S)
        try:
            with socket_address(home) as address:
                client.connect(address)
        except (FileNotFoundError, ConnectionRefusedError):
            connection = None
        else:
            connection = Connection(client)
        try:
            yield connection
        finally:
            if connection:
                connection.close()


def ask_status(home: Path) -> Message | None:
    with connect(home) as agent:
        return agent.status if agent else None


@contextmanager
def socket_address(home: Path) -> Iterator[str]:
    """A socket's path must be short. Changing folder moves every thread, so it is a last resort."""
    if len(os.fsencode(home / SOCKET)) <= LONGEST_PATH_BYTES:
        yield str(home / SOCKET)
    else:
        with chdir(home):
            yield SOCKET
