"""What detectors hand on."""

from edge_agent.messages.events import Event
from edge_agent.messages.frames import Frame


class Walking:
    """The wearer has been walking for some seconds. The walk's own event comes when it ends."""


Found = tuple[float, Event | Frame | Walking]  # with the grid time at which it could be known
