"""What detectors hand on."""

from dataclasses import dataclass

from edge_agent.messages.events import Event
from edge_agent.messages.frames import Frame


@dataclass(frozen=True)
class Walking:
    """The wearer has been walking for some seconds. The walk's own event comes when it ends."""

    since_s: float


Found = tuple[float, Event | Frame | Walking]  # with the grid time at which it could be known
