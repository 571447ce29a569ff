"""Finds a file's header and works out from it what the file holds."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from firmware_bridge.recordings.errors import RecordingError, UnrecognisedFileError
from firmware_bridge.recordings.makers import MAKERS, PLAIN_HEADER, Kind, Maker, Signal

MAX_LINE_CHARS = 20_000
MAX_TITLE_LINES = 100
LONG_LINE = f"the line is over {MAX_LINE_CHARS:,} characters long; write one sample a line"


@dataclass(frozen=True)
class Header:
    """`columns` holds the time's position in a row, then x, y and z of each signal in turn."""

    path: str
    size_bytes: int
    line: int
    title: str
    delimiter: str
    names: list[str]
    maker: Maker
    signals: dict[Kind, Signal]
    columns: list[int]


@contextmanager
def open_text(path: str) -> Iterator[TextIO]:
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            yield file
    except OSError as error:
        raise RecordingError(path, f"cannot be read ({error.strerror}); check the path") from error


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
                    size_bytes = Path(path).stat().st_size
                    return Header(path, size_bytes, number, title, delimiter, names, *layout)
            title += line
    if not title.strip():
        raise UnrecognisedFileError(path, "the file is empty; export the recording again")
    raise UnrecognisedFileError(
        path,
        "no header with time and acceleration columns; give a sensor app's export under the name "
        f"that the app gave it, or a CSV file that starts with {PLAIN_HEADER}",
    )


def _squeeze(name: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKC", name).lower())


def _recognise(
    path: str, line: int, names: list[str]
) -> tuple[Maker, dict[Kind, Signal], list[int]] | None:
    squeezed = [_squeeze(name) for name in names]

    def find(pattern: str) -> list[int]:
        return [at for at, name in enumerate(squeezed) if re.fullmatch(pattern, name)]

    for maker in MAKERS:
        time = next(filter(None, map(find, maker.times)), None)
        if not time or not find(maker.telltale):
            continue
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
            if len(matches) > 1:
                cause = f"more than one column is like {names[matches[0]]!r}; keep only one"
                raise RecordingError(path, cause, line)
            if not matches:
                cause = f"a sensor's {meaning} column is missing; all three axes are needed"
                raise RecordingError(path, cause, line)
        if "gyr" not in signals and (unread := find("gyro?[xyz].*")):
            cause = f"{names[unread[0]]!r} is in no known unit; use the columns {PLAIN_HEADER}"
            raise RecordingError(path, cause, line)
        return maker, signals, [matches[0] for matches in found]
    return None
