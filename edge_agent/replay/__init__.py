"""A recorded movement, to be heard and seen again."""

from edge_agent.replay.playhead import Playhead
from edge_agent.replay.rerun import poses_and_focuses
from edge_agent.replay.timeline import ReplayError, Timeline

__all__ = ["Playhead", "ReplayError", "Timeline", "poses_and_focuses"]
