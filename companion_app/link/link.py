"""What the app sees of an agent, wherever that runs."""

from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from edge_agent.desk.requests import Reply, Request
from edge_agent.messages.commands import Command
from edge_agent.messages.events import Event
from edge_agent.messages.frames import Frame

Form = Literal["local", "remote", "demo"]


@dataclass(frozen=True)
class Result:
    """How a command ended. "unconfirmed" is one that expired with no word: look at the status."""

    command: Command
    how: Literal["saved", "unconfirmed", "replaced", "expired", "unknown"]


News = Event | Frame | Result


class Standing(Protocol):
    """How things stand with the agent."""

    @property
    def status(self) -> dict[str, Any] | None:
        """The latest, however old. The `Situation` is in it, and is never among the news."""

    @property
    def status_age_s(self) -> float: ...

    @property
    def is_stale(self) -> bool: ...

    @property
    def problem(self) -> str:
        """Why there is no agent, in a wearer's words. Empty if there is one, or it is starting."""

    @property
    def waiting(self) -> list[Command]:
        """Sent, and not yet saved by the agent."""


class Link(Standing, Protocol):
    """Nothing here ever blocks."""

    @property
    def form(self) -> Form: ...

    @property
    def folder(self) -> Path:
        """Where the app may keep its own preferences. It exists."""

    def news(self) -> list[News]:
        """What has come since the last call."""

    def send(self, command: Command) -> None:
        """Its `Result` comes among the news."""

    def want_frames(self, on: bool) -> None:
        """Whether the news should hold `Pose`, `Reach`, `Focus`, `Breath` and `Attention`."""

    def ask(self, request: Request[Reply]) -> Future[Reply]:
        """It ends on another thread, with the reply or a `LissomError` in a wearer's words."""

    def use_box(self, pairing: str | None) -> Future[None]:
        """Turn to the box of this companion's pairing file, or with None to this device's agent.

        It ends as `ask` does. By then `form`, `folder` and `status` are the new agent's.
        """

    def demo_fall(self) -> None:
        """The simulated wearer falls. Only a demo has one."""
