"""The recording that a row of the table names."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from firmware_bridge.recordings import find_recordings
from firmware_bridge.recordings.names import placement_called
from firmware_bridge.recordings.pairing import UTC_RANGE_S
from firmware_bridge.samples import TRUNK, Chunk
from training.captures.capture import Capture
from training.captures.reading import read_capture
from training.captures.recognising import is_capture_file
from training.datasets.body_axes import joined
from training.datasets.own_lab.times import Clock
from training.datasets.sheets import tidied
from training.skeleton.centres import JointMap, joint_centres

NEARLY_ZERO_S = 0.2


class Part(NamedTuple):
    path: Path
    placement: str = ""


class Source(NamedTuple):
    """A skeleton, or IMUs in their own axes."""

    clock: Clock
    skeleton: Capture | None = None
    chunks: tuple[Chunk, ...] = ()


class Finder:
    """Finds files as a person would: whatever the case or slash, and from the name alone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_name: dict[str, list[Path]] = defaultdict(list)

    def parts(self, cell: str) -> tuple[Part, ...]:
        """From `FILE`, or such as `acc.csv + gyr.csv + left_thigh=leg.csv`.

        Raises:
            ValueError: With the cause.
        """
        parts = []
        for text in cell.split(" + "):
            word, _, name = text.partition("=")
            placement = placement_called(word) if name else None
            parts.append(Part(self._find(name if placement else text), placement or ""))
        return tuple(parts)

    def _find(self, text: str) -> Path:
        name = text.replace("\\", "/").strip().removeprefix("./").rstrip("/")
        if len(name) < 256 and (self._folder / name).exists():
            return (self._folder / name).resolve()
        if not self._by_name:
            for path in self._folder.rglob("[!.]*"):
                for key in {_loosely(path.name), _loosely(path.stem)}:
                    self._by_name[key].append(path)
        wanted = _loosely(f"/{name}")
        found = [
            path
            for path in self._by_name.get(wanted.rpartition("/")[2], ())
            if any(_loosely(p.as_posix()).endswith(wanted) for p in (path, path.with_suffix("")))
        ]
        if len(found) != 1:
            several = "several files could be" if found else "there is no"
            raise ValueError(f"{several} {text[:80]!r} in {self._folder}: give its path from there")
        return found[0].resolve()


def read_source(
    parts: tuple[Part, ...],
    joint_map: JointMap | None = None,
    rate_hz: float | None = None,
    up: str | None = None,
) -> Source:
    """Raises ValueError with the cause, or a reader's own error."""
    if not any(_is_capture(part.path) for part in parts):
        return _read_imus(parts)
    if len(parts) > 1:
        raise ValueError("a capture cannot be joined to other files: give each its own rows")
    capture = read_capture(parts[0].path, rate_hz=rate_hz, up=up)
    fps = f"{capture.timecode_rate_hz:.5g}" if capture.timecode_rate_hz else ""
    clock = Clock(len(capture) / capture.rate_hz, capture.started, capture.timecode, fps)
    return Source(clock, joint_centres(capture, joint_map))


def _loosely(name: str) -> str:
    return tidied(name).casefold()


def _is_capture(path: Path) -> bool:
    if path.is_dir():
        return any(re.search(r"\d(_keypoints)?\.json$", file.name) for file in path.iterdir())
    return "_positions" in path.name or is_capture_file(path)


def _read_imus(parts: tuple[Part, ...]) -> Source:
    typed = [
        f"{part.placement}={part.path}" if part.placement else str(part.path) for part in parts
    ]
    recordings = [each for each in find_recordings(typed) if each.files or each.error]
    if error := next((recording.error for recording in recordings if recording.error), None):
        raise error
    if len(recordings) != 1:
        raise ValueError(f"this is {len(recordings)} recordings of movement: name the files of one")
    [recording] = recordings
    chunks = joined([chunk for span in recording.read() for chunk in span])
    trunk = next(chunk for chunk in chunks if chunk.placement == TRUNK)
    clock, stamp_s = Clock(float(trunk.time_s[-1])), recording.zero_stamp_s
    maker = next(iter(recording.files[TRUNK].values())).maker
    if maker.may_be_utc and UTC_RANGE_S[0] < stamp_s < UTC_RANGE_S[1]:
        clock = replace(clock, started=datetime.fromtimestamp(stamp_s, UTC))
    elif maker.tick_s == 1 and abs(stamp_s) > NEARLY_ZERO_S:
        clock = replace(clock, own_zero_s=stamp_s)
    return Source(clock, chunks=tuple(chunks))
