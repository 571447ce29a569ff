"""What differs between the forms: the line to the agent, which may block and is slow to import."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

from companion_app.link.link import News, Standing
from edge_agent.messages.commands import Command

OnNews = Callable[[News], None]  # on any thread


class Line(Standing, Protocol):
    """Only `send` may block. The rest is as in `Link`."""

    wants_frames: bool

    def send(self, command: Command) -> None:
        """If it raises OSError, the command is still being sent."""

    def ask(
        self, request: dict[str, Any], patience_s: float, given_s: float
    ) -> Future[dict[str, Any]]:
        """Both are as in `edge_agent.desk.wire`. `given_s` is on the monotonic clock."""

    def demo_fall(self) -> None: ...
