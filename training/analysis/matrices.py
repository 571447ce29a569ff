"""Somebody's own measurements of the same movements, such as brain responses or ratings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.distance import squareform

from firmware_bridge.samples import Floats
from training.analysis.errors import AnalysisError
from training.analysis.similarity import pattern_distances
from training.analysis.tables import read_table
from training.arithmetic import filled_with_mean, mean_of_seen
from training.datasets.sheets import plain_word, tables_in


def read_dissimilarities(path: Path, names: Sequence[str]) -> Floats:
    """Shape (participant, pair), from a table, a .npy, or a folder of one a participant."""
    files = sorted([*tables_in(path), *path.glob("*.npy")]) if path.is_dir() else [path]
    found = [
        _dissimilarities(file, each, len(names)) for file in files for each in _read(file, names)
    ]
    if not found:
        raise AnalysisError(f"{path} holds no table or .npy file.")
    return np.array(found)


def _read(path: Path, names: Sequence[str]) -> list[Floats]:
    if path.suffix.lower() != ".npy":
        return [_from_table(path, names)]
    try:
        array = np.load(path).astype(float)
    except (ValueError, EOFError, AttributeError) as error:
        raise AnalysisError(f"{path} is not an array of numbers that numpy saved.") from error
    if not 1 <= array.ndim <= 3 or not array.size:
        raise AnalysisError(
            f"{path} has the shape {array.shape}: give values in 1 to 3 dimensions."
        )
    array = np.where(np.isfinite(array), array, np.nan)
    return [*array] if array.ndim == 3 else [array.reshape(len(array), -1)]


def _from_table(path: Path, names: Sequence[str]) -> Floats:
    """Its rows are put in the movements' order if they are named, and so are a matrix's columns."""
    table = read_table(path, fewest_numbers=1)
    numbers = {column.name: table.numbers(column) for column in table.columns}
    first = table.columns[0]
    rows = _places(first.cells, names)
    if rows is None and numbers[first.name] is None:
        unknown = next(name for name in names if _places(first.cells, [name]) is None)
        raise AnalysisError(f"{path} names its rows, and has not exactly one for {unknown}.")
    if rows is not None or _are_numbered([*numbers.values()], len(names)):
        del numbers[first.name]
    kept = {name: values for name, values in numbers.items() if values is not None}
    if not kept:
        raise AnalysisError(f"{path} has no column of numbers.")
    matrix = np.column_stack([*kept.values()])
    if len(matrix) == len(names) + 1 and _counts(matrix[0]):  # as pandas names its columns
        matrix = matrix[1:]
        rows = _places(first.cells[1:], names)
    columns = _places([*kept], names)
    if rows is None and len(matrix) == len(kept):
        rows = columns
    elif columns is None and len(matrix) == len(kept) and _is_between_rows(matrix):
        columns = rows
    return matrix[rows or slice(None)][:, columns or slice(None)]


def _are_numbered(columns: Sequence[Floats | None], count: int) -> bool:
    """The first column of a matrix of steps along a scale counts too, and must stay."""
    if len(columns) < 2 or not _counts(columns[0]):
        return False
    matrix = np.column_stack([column for column in columns if column is not None])
    return len(matrix) != count or not _is_between_rows(matrix)


def _counts(values: Floats | None) -> bool:
    """Whether they only number the rows or columns, from 0 or 1. An empty corner may come first."""
    if values is None:
        return False
    values = values[int(np.isnan(values[0])) :]
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _places(labels: Sequence[str], names: Sequence[str]) -> list[int] | None:
    """Where each movement is among these labels, which may be file names. None unless all are."""
    places: dict[str, list[int]] = {}
    for place, label in enumerate(labels):
        for spelling in {plain_word(label), plain_word(label.rpartition(".")[0])}:
            places.setdefault(spelling, []).append(place)
    found = [places.get(plain_word(name), []) for name in names]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else None


def _is_between_rows(matrix: Floats) -> bool:
    """Square, and symmetric, half empty, or with one value all down its diagonal."""
    if matrix.shape[0] != matrix.shape[1]:
        return False
    if len(np.unique(np.diag(matrix))) == 1:
        return True
    lower, upper = (
        np.nan_to_num(each[np.tril_indices(len(each), -1)]) for each in (matrix, matrix.T)
    )
    return not lower.any() or not upper.any() or np.allclose(lower, upper, atol=0.01 * lower.std())


def _dissimilarities(path: Path, matrix: Floats, count: int) -> Floats:
    if len(matrix) != count:
        raise AnalysisError(f"{path} has {len(matrix)} rows, and there are {count} movements.")
    if not _is_between_rows(matrix):
        return pattern_distances(filled_with_mean(matrix))
    halves = np.array([squareform(each, checks=False) for each in (matrix, matrix.T)])
    filled = np.nan_to_num(halves).any(axis=1)
    pairs = mean_of_seen(halves[filled] if filled.any() else halves)
    if np.isnan(pairs).any():
        raise AnalysisError(f"{path} has no value for some pairs: give one for each.")
    # Where each movement has the most with itself, as of correlation, more means more alike.
    itself = np.diag(matrix)
    alike = bool((itself >= pairs.max()).all() and itself.any())
    return np.asarray(itself.max() - pairs if alike else pairs)
