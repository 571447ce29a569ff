"""Sums on arrays in which something may be missing, or zero."""

import numpy as np

from firmware_bridge.samples import Floats


def length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))


def ratio(above: Floats, below: Floats | float, otherwise: float = 0.0) -> Floats:
    """`otherwise` wherever `below` is not positive."""
    out = np.full(np.broadcast(above, below).shape, otherwise)
    return np.asarray(np.divide(above, below, out=out, where=np.greater(below, 0)))


def mean_of_seen(values: Floats, axis: int = 0) -> Floats:
    """NaN where nothing was seen."""
    return ratio(np.nansum(values, axis), np.isfinite(values).sum(axis), np.nan)


def filled_with_mean(rows: Floats) -> Floats:
    """What a row lacks is given the others' mean, which tells nothing, or else zero."""
    return np.asarray(np.nan_to_num(np.where(np.isnan(rows), mean_of_seen(rows), rows)))
