"""Any table of numbers, with or without a header, as people save it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firmware_bridge.recordings.rows import number_in
from firmware_bridge.samples import Floats
from training.analysis.errors import AnalysisError
from training.captures.recognising import is_capture_file
from training.datasets.sheets import MOST_BYTES, Row, read_sheet

_SPLIT_AMISS = re.compile(r"[\d\"]\s*[;\t|]")
_UNIT = re.compile(r"[(\[].*[)\]]|[mcµuk]?[smvngs]([/^²·].*)?|deg.*|rad.*|°.*|%|sec|hz|-|", re.I)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})?|0?")


class Column(NamedTuple):
    name: str
    cells: Sequence[str]


class Table(NamedTuple):
    path: Path
    columns: list[Column]
    lines: list[int]

    def numbers(self, column: Column) -> Floats | None:
        """NaN where missing. None if the column is of text, such as labels or dates."""
        try:
            values = np.array([cell or "nan" for cell in column.cells], float)
        except ValueError:
            parsed = [number_in(cell) for cell in column.cells]
            values = np.array(parsed, float)
            if None in parsed and np.isfinite(values).sum() <= parsed.count(None):
                return self._text(column)
            if None in parsed:
                raise self.fault(column, parsed.index(None), "is not a number") from None
        self._refuse_thousands(column)
        return np.where(np.isfinite(values), values, np.nan)

    def fault(self, column: Column, row: int, what: str) -> AnalysisError:
        where = f"{self.path}, line {self.lines[row]}: {column.cells[row][:40]!r}"
        return AnalysisError(f"{where} under {column.name!r} {what}: correct or empty the cell.")

    def _text(self, column: Column) -> Floats | None:
        """Numbers with a sign, brackets or thousands marked must not pass for labels."""
        dressed = re.compile(r"[($£€]?[+-]?\d+([,.'\s]\d{3})*([.,]\d+)?\s?[-)%$£€°]?")
        if all(dressed.fullmatch(cell) or number_in(cell) is not None for cell in column.cells):
            row = next(i for i, cell in enumerate(column.cells) if number_in(cell) is None)
            raise self.fault(column, row, "is not a plain number")
        return None

    def _refuse_thousands(self, column: Column) -> None:
        """A mark is a decimal one, unless both are used or 950 stands among the likes of 1,020.

        Where every cell is like 1,020, either reading gives the same tests.
        """
        rows = range(len(column.cells))
        doubtful = []
        if "," in (text := "".join(column.cells)) and "." in text:
            doubtful = min(([r for r in rows if mark in column.cells[r]] for mark in ",."), key=len)
        elif all(map(_THOUSANDS.fullmatch, column.cells)) and 3 in map(len, column.cells):
            doubtful = [row for row in rows if len(column.cells[row]) > 4]
        if doubtful:
            raise self.fault(column, doubtful[0], "may have its thousands marked")


def is_table(path: Path) -> bool:
    """Whether it is none of the lab's captures, which some tables' suffixes also serve."""
    if not (path.is_dir() or path.is_file()):
        raise AnalysisError(f"{path} is a pipe: save it as a file first.")
    return path.is_file() and not is_capture_file(path)


def read_table(path: Path, fewest_numbers: int = 2) -> Table:
    """It begins at the first row with that many numbers. Without a header, columns are numbered."""
    if path.stat().st_size > MOST_BYTES:
        raise AnalysisError(f"{path} is over {MOST_BYTES // 10**6} MB: keep fewer rows or columns.")
    above: list[Sequence[str]] = []

    def begins(cells: Sequence[str]) -> bool:
        if any(map(_SPLIT_AMISS.search, cells)):
            return False
        row = _trimmed(cells, spaced=len(cells) == 1)
        numeric = sum(map(_is_number, row)) >= fewest_numbers and len(row) > 1
        if numeric and (not _has_words(row) or _header(above, len(row), spaced=len(cells) == 1)):
            return True
        above.append(cells)
        return False

    if not (rows := read_sheet(path, begins)):
        raise AnalysisError(f"{path} has no table of two or more columns of numbers.")
    spaced = len(rows[0].cells) == 1
    rows = [Row(line, _trimmed(cells, spaced)) for line, cells in rows if cells[0][:1] != "#"]
    header = _header(above, len(rows[0].cells), spaced)
    width = len(header) or max(len(row.cells) for row in rows)
    if wide := next((row for row in rows if len(row.cells) > width), None):
        raise AnalysisError(
            f"{path}, line {wide.line}: {len(wide.cells)} cells under a header of {width}. Part "
            "cells with semicolons if numbers have decimal commas."
        )
    rows = [row for row in rows if row.cells != header]  # as where two files were joined
    names_and_cells = zip_longest(header or [""] * width, *(r.cells for r in rows), fillvalue="")
    columns = [
        Column(name or f"column_{number}", cells)
        for number, (name, *cells) in enumerate(names_and_cells, 1)
        if name or any(cells)
    ]
    if twice := [name for name, count in Counter(c.name for c in columns).items() if count > 1]:
        raise AnalysisError(f"{path} has more than one column called {twice[0]!r}: rename one.")
    return Table(path, columns, [row.line for row in rows])


def _header(above: list[Sequence[str]], width: int, spaced: bool) -> list[str]:
    """The nearest line of names that is wide enough, passing over a line of units."""
    lines = [_trimmed(cells, spaced) for cells in above if (len(cells) == 1) == spaced]
    fitting = [line for line in lines if len(line) >= width and _has_words(line)]
    named = [line for line in fitting if not all(map(_UNIT.fullmatch, line))]
    return [" ".join(name.split()) for name in (named or fitting or [[]])[-1]]


def _trimmed(cells: Sequence[str], spaced: bool) -> list[str]:
    """Without empty cells at the end, or the mark that numpy puts before a header."""
    row = cells[0].removeprefix("#").split() if spaced else [*cells]
    while row and not row[-1]:
        row.pop()
    if row and row[0].startswith("# "):
        row[0] = row[0][2:]
    return row


def _is_number(cell: str) -> bool:
    return (number := number_in(cell.strip())) is not None and not math.isnan(number)


def _has_words(cells: Sequence[str]) -> bool:
    return any(cell[:1].isalpha() and number_in(cell) is None for cell in cells)
