"""Telling systemd that the agent is up and alive, as sd_notify(3) describes."""

import os
import socket
from contextlib import suppress
from typing import Literal

State = Literal["READY=1", "WATCHDOG=1", "STOPPING=1", "EXTEND_TIMEOUT_USEC=20000000"]


def notify(state: State) -> None:
    if path := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            abstract = path.startswith("@")
            sender.sendto(
                state.encode(), socket.MSG_DONTWAIT, f"\0{path[1:]}" if abstract else path
            )
