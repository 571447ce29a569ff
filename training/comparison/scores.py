"""The measures. Each takes any leading axes, so that all resamples are scored at once.

A figure that does not exist, such as the F1 of a class never seen or predicted, is NaN and is
left out of macro means.
"""

import numpy as np
from numpy.typing import NDArray

from training.arithmetic import mean_of_seen, ratio
from training.comparison.splits import Rows

Figures = NDArray[np.float64]


def confusion(labels: Rows, said: Rows, classes: int) -> Figures:
    """Counts, as (true class, predicted class)."""
    counts = np.bincount(labels * classes + said, minlength=classes**2)
    return counts.reshape(classes, classes).astype(float)


def f1(counts: Figures) -> Figures:
    return ratio(2 * counts.diagonal(0, -2, -1), counts.sum(-1) + counts.sum(-2), np.nan)


def macro_f1(counts: Figures) -> Figures:
    return macro(f1(counts))


def accuracy(counts: Figures) -> Figures:
    return ratio(counts.trace(0, -2, -1), counts.sum((-2, -1)), np.nan)


def mcc(counts: Figures) -> Figures:
    """Matthews' correlation, in Gorodkin's form for any number of classes. 0 for a constant."""
    true, said, total = counts.sum(-1), counts.sum(-2), counts.sum((-2, -1))
    covariance = counts.trace(0, -2, -1) * total - (true * said).sum(-1)
    spread = (total**2 - (true**2).sum(-1)) * (total**2 - (said**2).sum(-1))
    return ratio(covariance, np.sqrt(spread))


def average_precision(
    positive: NDArray[np.bool_], scores: Figures, people: Rows, weights: Figures
) -> Figures:
    """The area under the precision-recall steps, never interpolated.

    Args:
        weights: (resample, person): how often each person counts.
    """
    # Recall rises only at a positive's score, so no other threshold matters.
    thresholds = np.unique(-scores[positive])
    first_passed = np.searchsorted(thresholds, -scores)
    newly = np.zeros((2, weights.shape[1], len(thresholds) + 1))
    np.add.at(newly, (positive.astype(int), people, first_passed), 1)
    new_hits = newly[1, :, :-1]
    hits, passed = new_hits.cumsum(1), newly.sum(0)[:, :-1].cumsum(1)
    areas = [
        ((some @ new_hits) * (some @ hits) / np.maximum(some @ passed, 1)).sum(1)
        for some in np.array_split(weights, 20)  # to bound memory
    ]
    return ratio(np.concatenate(areas), weights @ new_hits.sum(1), np.nan)


def macro(per_class: Figures) -> Figures:
    return mean_of_seen(per_class, -1)
