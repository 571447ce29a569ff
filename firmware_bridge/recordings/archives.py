"""Lets a path lead into a zip, as `export.zip/EDA.csv` does."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from firmware_bridge.recordings.errors import RecordingError

# A password raises RuntimeError, and so does a compression that Python lacks.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, UnicodeDecodeError)


def files_in_zip(path: str) -> list[str]:
    """Empty if it is not a zip that can be listed."""
    if not _is_zip(Path(path)):
        return []
    try:
        with zipfile.ZipFile(path) as archive:
            names = sorted(archive.namelist())
    except (OSError, *_ZIP_ERRORS):
        return []
    return [f"{path}/{name}" for name in names if not Path(name).name.startswith(".")]


@contextmanager
def open_bytes(path: str) -> Iterator[tuple[IO[bytes], int]]:
    """The file and its size."""
    zipped = next(filter(_is_zip, Path(path).parents), None)
    if not zipped:
        with Path(path).open("rb") as file:
            yield file, Path(path).stat().st_size
        return
    try:
        with zipfile.ZipFile(zipped) as archive:
            member = archive.getinfo(Path(path).relative_to(zipped).as_posix())
            with archive.open(member) as unpacked:
                yield unpacked, member.file_size
    except _ZIP_ERRORS as error:
        cause = "cannot be unpacked; download the zip again, or unpack it yourself"
        raise RecordingError(path, cause) from error


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()
