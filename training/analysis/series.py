"""Evenly spaced series for Granger's test, from a table's columns or a body's speeds."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from dateutil import parser
from scipy.ndimage import median_filter

from firmware_bridge.samples import Floats
from training.analysis.errors import AnalysisError
from training.analysis.tables import Column, Table, read_table
from training.arithmetic import length
from training.captures.capture import Capture
from training.datasets.sheets import plain_word
from training.skeleton.joints import LIMBS

SPEED_STEP_S = 0.05
# A marker that is mistaken for another jumps, and one such step can outweigh a whole study.
JUMP_MPS, JUMP_TIMES = 2.0, 3.0
GAP_STEPS = 1.75  # times the usual step
_TIME = re.compile(r"(time|time_?stamp|date|date_?time)(_(s|sec|seconds|ms|us|ns|min|utc))?")
_MAY_BE_TIME = re.compile(
    r".*(time|stamp|elapsed|counter).*|unnamed_0"
    r"|(t|date|day|epoch|seconds|secs?|ms|frames?|samples?|index|row|step)(_[a-z]{1,6})?"
)
_DATE = re.compile(
    r"\d+[-/.]\d+[-/.]\d+|\d:\d\d|\d{4}-\d\d|\d.*\b[a-z]{3,}\b.*\d{2}|^[a-z]{3,} \d+,? \d{4}", re.I
)


class Series(NamedTuple):
    names: tuple[str, ...]
    values: Floats  # (row, series), with a row of NaN wherever time broke off
    notes: tuple[str, ...] = ()


def speeds_of(skeleton: Capture, wanted: Sequence[str] = ()) -> Series:
    """Each limb's, or those of the limbs and joints that are named.

    They are distances over steps that do not overlap. Smoothing would leak future into past.
    """
    frames = max(1, round(SPEED_STEP_S * skeleton.rate_hz))
    speeds_mps = length(np.diff(skeleton.positions_m[::frames], axis=0)) * skeleton.rate_hz / frames
    # A step must not stride over the one empty frame that parts two pooled movements.
    lost = np.isnan(skeleton.positions_m).any(axis=2).cumsum(axis=0)[::frames]
    speeds_mps[np.diff(lost, axis=0) > 0] = np.nan
    around_mps = median_filter(np.nan_to_num(speeds_mps), (5, 1), mode="mirror")
    jumps = speeds_mps > JUMP_MPS + JUMP_TIMES * around_mps
    speeds_mps[jumps] = np.nan
    seen = 2 * np.isfinite(speeds_mps).sum(axis=0) >= np.isfinite(speeds_mps).any(axis=1).sum()
    series = dict(zip(skeleton.names, speeds_mps.T, strict=True))
    for limb, joints in LIMBS.items():
        if (within := np.isin(skeleton.names, joints) & seen).any():
            series[limb] = speeds_mps[:, within].mean(axis=1)
    limbs = [limb for limb in LIMBS if limb in series]
    names = _picked([*series], wanted) or (limbs if len(limbs) > 1 else [*skeleton.names])
    notes = [f"The series are speeds, over steps of {frames / skeleton.rate_hz:.3g} s."]
    if jumps.any():
        notes.append(f"Steps in which a joint jumped are left out: {jumps.any(axis=1).sum()}.")
    return Series(tuple(names), np.column_stack([series[name] for name in names]), tuple(notes))


def read_series(path: Path, wanted: Sequence[str] = ()) -> Series:
    """The columns of numbers, or those named. Time only orders the rows and shows their gaps."""
    table = read_table(path)
    picked = _picked([column.name for column in table.columns], wanted)
    series, clocks, notes = {}, [], []
    for place, column in enumerate(table.columns):
        may_be_time = not place or bool(_MAY_BE_TIME.fullmatch(plain_word(column.name)))
        if picked and column.name not in picked and not may_be_time:
            continue
        if (values := table.numbers(column)) is None and column.name in picked:
            raise AnalysisError(f"{path}: {column.name!r} is not a column of numbers.")
        if values is None:
            if (time_s := _dates_s(table, column)) is not None:
                clocks.append(time_s)
            notes.append(
                f"{column.name} is {'text' if time_s is None else 'the time'}, not a series."
            )
        elif column.name not in picked and may_be_time and _is_clock(column.name, values):
            clocks.append(values)
            notes.append(f"{column.name} is the time, not a series.")
        elif not picked or column.name in picked:
            series[column.name] = values
    if len(series) < 2 and not picked:
        raise AnalysisError(f"{path} needs two or more columns of numbers beside the time.")
    names = tuple(picked or series)
    values = np.column_stack([series[name] for name in names])
    if clocks:
        values, said = _in_order(values, max(clocks, key=lambda clock: len(np.unique(clock))))
        notes += said
    return Series(names, values, tuple(notes))


def _picked(names: list[str], wanted: Sequence[str]) -> list[str]:
    known = {plain_word(name): name for name in names} | {name: name for name in names}
    found = [known.get(name) or known.get(plain_word(name)) for name in wanted]
    if None in found:
        raise AnalysisError(
            f"There is no {wanted[found.index(None)]}: choose from {', '.join(names)}."
        )
    return [name for name in dict.fromkeys(found) if name]


def _is_clock(name: str, values: Floats) -> bool:
    """It is called time; or something like it, and nearly always moves one way; or steps evenly."""
    steps = np.diff(values[np.isfinite(values)])
    if not len(moves := steps[steps != 0]):
        return False
    if _MAY_BE_TIME.fullmatch(word := plain_word(name)):
        return bool(_TIME.fullmatch(word)) or abs(float(np.sign(moves).mean())) > 0.8
    return bool(np.mean(np.abs(steps / np.median(moves) - 1) < 0.1) > 0.9)


def _dates_s(table: Table, column: Column) -> Floats | None:
    """Of day first and month first, the one that keeps the rows evenly in order."""
    filled = [row for row, cell in enumerate(column.cells) if cell]
    if 2 * sum(bool(_DATE.search(column.cells[row])) for row in filled[:20]) <= len(filled[:20]):
        return None
    readings, read_to = [], 0
    for read in _ways_to_read():
        time_s, row = np.full(len(column.cells), np.nan), 0
        with suppress(ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
            for row in filled:
                moment = read(column.cells[row])
                time_s[row] = (moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo)).total_seconds()
                time_s[row] -= offset.total_seconds() if (offset := moment.utcoffset()) else 0
            readings.append(time_s)
            if not _breaks(time_s).any() or not _breaks(-time_s).any():
                break
        read_to = max(read_to, row)
    if not readings and read_to > filled[0]:
        raise table.fault(column, read_to, "is not a date or a time")
    return min(readings, key=lambda s: min(_breaks(s).sum(), _breaks(-s).sum()), default=None)


def _ways_to_read() -> Iterator[Callable[[str], datetime]]:
    yield datetime.fromisoformat
    yield lambda cell: datetime.fromisoformat(f"2000-01-01 {cell}")
    for day_first in (True, False):
        yield partial(parser.parse, dayfirst=day_first, default=datetime(2000, 1, 1))


def _breaks(time: Floats) -> np.ndarray:
    """Before each row but the first: whether time went back, or leapt."""
    steps = np.diff(time)
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else 0
    return np.asarray((steps < 0) | (steps > GAP_STEPS * usual))


def _in_order(values: Floats, time: Floats) -> tuple[Floats, list[str]]:
    notes = []
    if np.nansum(np.sign(np.diff(time))) < 0:
        values, time = values[::-1], time[::-1]
        notes.append("The newest row came first, so the rows were turned round.")
    if len(breaks := 1 + np.flatnonzero(_breaks(time))):
        notes.append(f"Time leaps or goes back in {len(breaks)} places. No lag reaches across one.")
    return np.insert(values, breaks, np.nan, axis=0), notes
