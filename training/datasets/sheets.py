"""Small tables as people save them from a spreadsheet."""

import csv
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import openpyxl

from firmware_bridge.recordings.header import MAX_TITLE_LINES, open_text, split_cells
from training.datasets.trial import DatasetError

if TYPE_CHECKING:
    from _csv import Reader

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MOST_BYTES = 50_000_000
MOST_LINES_IN_A_ROW = 20  # up to the header: a cell may have line breaks in it


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_sheet(path: Path, is_header: Callable[[Sequence[str]], bool]) -> list[Row]:
    """The header, then each row under it that is not empty. Nothing if there is no such header."""
    if path.stat().st_size > MOST_BYTES:
        raise DatasetError(f"{path} is over {MOST_BYTES // 10**6} MB, which no table of labels is.")
    read = _from_workbook if path.suffix.lower() == ".xlsx" else _from_text
    rows = (Row(line, [*map(tidied, cells)]) for line, cells in read(path, is_header))
    return [row for row in rows if any(row.cells)]


def tables_in(folder: Path) -> list[Path]:
    """Without hidden files, or the lock that Excel puts beside an open workbook."""
    files = sorted(folder.glob("[!.~]*"))
    return [file for file in files if file.suffix.lower() in SUFFIXES and file.is_file()]


def tidied(text: str) -> str:
    """Texts that look the same become the same."""
    words = unicodedata.normalize("NFKC", text).split()
    return "".join(filter(str.isprintable, " ".join(words))).strip()


def plain_word(text: str) -> str:
    """As `Sit to Stand` is `sit_to_stand`."""
    return re.sub(r"[\W_]+", "_", tidied(text).casefold()).strip("_")


def _from_text(path: Path, is_header: Callable[[Sequence[str]], bool]) -> Iterator[Row]:
    with open_text(str(path)) as file:
        top = list(islice(file, MAX_TITLE_LINES + 1 + MOST_LINES_IN_A_ROW))
        ends = dict.fromkeys(",;\t|", 0)  # of the latest row, as each mark would part its cells
        for at, line in enumerate(top[: MAX_TITLE_LINES + 1]):
            if "\0" in line:
                raise DatasetError(f"{path} is not UTF-8 text: save it as CSV UTF-8.")
            headers = {}
            for mark in [mark for mark, end in ends.items() if end == at]:
                try:
                    cells, lines = _first_row(top[at : at + MOST_LINES_IN_A_ROW], mark)
                except csv.Error:
                    return
                ends[mark] += lines
                if is_header(cells):
                    headers[mark] = cells
            for mark, cells in headers.items():
                yield Row(at + 1, cells)
                yield from _text_rows(path, chain(top[ends[mark] :], file), mark, ends[mark])
                return


def _first_row(lines: Sequence[str], delimiter: str) -> tuple[list[str], int]:
    """Its cells, and how many lines they take. A stray quotation mark joins no lines."""
    if '"' in lines[0]:
        with suppress(csv.Error):
            cells = next(reader := _reader(lines, delimiter))
            return [cell.strip() for cell in cells], reader.line_num
    return split_cells(lines[0], delimiter), 1


def _text_rows(path: Path, lines: Iterable[str], delimiter: str, above: int) -> Iterator[Row]:
    reader, line = _reader(lines, delimiter), above + 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise DatasetError(f"{path}, line {line}: a quotation mark is out of place.") from error


def _reader(lines: Iterable[str], delimiter: str) -> "Reader":
    # Strict, or else a quotation mark that is never closed would swallow the rows below it.
    tidy = (re.sub(f'" +(?=[{delimiter}\n]|$)', '"', line) for line in lines)
    return csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True)


def _from_workbook(path: Path, is_header: Callable[[Sequence[str]], bool]) -> list[Row]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not read
            workbook = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise DatasetError(f"{path} is not a whole workbook: save it again.") from error
    tables = {}
    for sheet in workbook.worksheets:
        rows = [Row(n, [*map(_as_text, cells)]) for n, cells in enumerate(sheet.values, 1)]
        if header := next((row for row in rows[:MAX_TITLE_LINES] if is_header(row.cells)), None):
            tables[sheet.title] = rows[header.line - 1 :]
    if len(tables) > 1:
        raise DatasetError(f"{path} has a table on each of {', '.join(tables)}: keep just one.")
    return next(iter(tables.values()), [])


def _as_text(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, datetime | time):
        return value.isoformat()
    return "" if value is None else str(value)
