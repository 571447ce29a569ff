"""Finds a file's header and works out from it what the file holds."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TextIO

from firmware_bridge.recordings.archives import open_bytes
from firmware_bridge.recordings.errors import EmptyFileError, RecordingError, UnrecognisedFileError
from firmware_bridge.recordings.makers import MAKERS, PLAIN_HEADER, Channel, Kind, Maker, Signal

MAX_LINE_CHARS = 20_000
MAX_TITLE_LINES = 100
LONG_LINE = f"the line is over {MAX_LINE_CHARS:,} characters long; write one sample a line"
NO_HEADER = (
    f"no header with time and acceleration columns in the first {MAX_TITLE_LINES} lines; give a "
    "sensor app's export under the name that the app gave it, or a CSV file that starts with "
    f"{PLAIN_HEADER}"
)


@dataclass(frozen=True)
class Header:
    """What a file holds, and where.

    Attributes:
        columns: The time's position in a row, then x, y and z of each signal in turn.
        channels: The physiology, by position.
        start_s: The UTC time that the rows count from, if the file gives one.
        rate_hz: Given where the rows have no time of their own.
    """

    path: str
    size_bytes: int
    line: int
    title: str
    delimiter: str
    names: list[str]
    maker: Maker
    signals: dict[Kind, Signal]
    columns: list[int]
    channels: dict[int, Channel]
    start_s: float = 0.0
    rate_hz: float | None = None

    def for_physiology(self) -> "Header":
        """The same file, with the channels' columns in place of the signals'."""
        time = [] if self.rate_hz else self.columns[:1]
        return replace(self, columns=[*time, *self.channels])


@contextmanager
def open_text(path: str) -> Iterator[TextIO]:
    try:
        with open_bytes(path) as (raw, _), io.TextIOWrapper(raw, "utf-8-sig", "replace") as file:
            yield file
    except OSError as error:
        raise RecordingError(path, f"cannot be read ({error.strerror}); check the path") from error


def size_bytes(path: str) -> int:
    with open_bytes(path) as (_, size):
        return size


def split_cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def read_header(path: str) -> Header:
    title = ""
    with open_text(path) as file:
        if not file.seekable():
            raise RecordingError(path, "this is a pipe; save it as a file first")
        for number in range(1, MAX_TITLE_LINES + 2):
            line = file.readline(MAX_LINE_CHARS + 1).removesuffix("\n")
            if "\0" in line:
                cause = "this is not UTF-8 text; unpack it if it is a zip, or save it as CSV UTF-8"
                raise UnrecognisedFileError(path, cause)
            if len(line) > MAX_LINE_CHARS:
                raise UnrecognisedFileError(path, LONG_LINE, number)
            for delimiter in ",;\t|":
                names = split_cells(line, delimiter)
                if len(names) > 1 and (layout := _recognise(path, number, names)):
                    return Header(path, size_bytes(path), number, title, delimiter, names, *layout)
            title += line
    if not title.strip():
        raise EmptyFileError(path, "the file is empty; export the recording again")
    raise UnrecognisedFileError(path, NO_HEADER)


def _unknown_unit(path: str, line: int, name: str) -> RecordingError:
    cause = f"{name!r} is in no known unit; use the columns {PLAIN_HEADER}"
    return RecordingError(path, cause, line)


def _squeeze(name: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKC", name).lower().replace("μ", "u"))


def _recognise(
    path: str, line: int, names: list[str]
) -> tuple[Maker, dict[Kind, Signal], list[int], dict[int, Channel]] | None:
    squeezed = [_squeeze(name) for name in names]

    def find(pattern: str) -> list[int]:
        return [at for at, name in enumerate(squeezed) if re.fullmatch(pattern, name)]

    def only(matches: list[int]) -> int:
        if len(matches) > 1:
            cause = f"more than one column is like {names[matches[0]]!r}; keep only one"
            raise RecordingError(path, cause, line)
        return matches[0]

    def channels_of(maker: Maker) -> dict[int, Channel]:
        best: dict[tuple[str, str], tuple[Channel, list[int]]] = {}
        for channel, (at, name) in product(maker.channels, enumerate(squeezed)):
            if match := re.fullmatch(channel.column, name):
                sited = replace(channel, site=match.groupdict().get("site", ""))
                first, positions = best.setdefault((sited.signal, sited.site), (sited, []))
                positions += [at] * (first == sited)
        return {only(positions): channel for channel, positions in best.values()}

    timed = [
        (maker, time)
        for maker in MAKERS
        if (time := next(filter(None, map(find, maker.times)), None)) and find(maker.telltale)
    ]
    for maker, time in timed:
        signals: dict[Kind, Signal] = {}
        found = [time]
        for signal in maker.signals:
            if signal.kind in signals or not re.search(signal.file, _squeeze(Path(path).stem)):
                continue
            axes = [find(signal.column.format(axis)) for axis in "xyz"]
            if any(axes) and axes[0] not in found:
                signals[signal.kind] = signal
                found += axes
        if not signals:
            continue
        for meaning, matches in zip(["time", *"xyz" * len(signals)], found, strict=True):
            if not matches:
                cause = f"a sensor's {meaning} column is missing; all three axes are needed"
                raise RecordingError(path, cause, line)
        if "gyr" not in signals and (unread := find("gyro?[xyz].*")):
            raise _unknown_unit(path, line, names[unread[0]])
        return maker, signals, list(map(only, found)), channels_of(maker)
    for maker, time in timed:
        if channels := channels_of(maker):
            if unread := find("(acc[a-z]*|gyro?)[xyz].*"):
                raise _unknown_unit(path, line, names[unread[0]])
            return maker, {}, [only(time)], channels
    return None
