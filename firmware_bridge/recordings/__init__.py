"""Recordings on disk in, chunks out. docs/recordings.md says what is read and what is refused."""

from firmware_bridge.recordings.errors import RecordingError
from firmware_bridge.recordings.grouping import find_recordings
from firmware_bridge.recordings.recording import Recording

__all__ = ["Recording", "RecordingError", "find_recordings"]
