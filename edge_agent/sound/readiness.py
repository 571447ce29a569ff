"""Sounds are made as they play, but rendering must never wait for the disk."""

from edge_agent.sound import fall_call, voice


def preload() -> None:
    """Reads the fall check's lines, which it queues for itself while rendering."""
    for line in fall_call.LINES_SAID:
        voice.packed(line)
