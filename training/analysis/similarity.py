"""Representational similarity analysis (D2.1 2.1.11, D3.1 3.2.6).

A dissimilarity matrix is kept as scipy keeps it: one value for each pair of movements.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.spatial.distance import num_obs_y, pdist, squareform

from firmware_bridge.samples import Floats
from training.analysis.autoregression import Indices
from training.analysis.movements import Movement
from training.analysis.shuffling import Nesting, shuffled_orders
from training.arithmetic import filled_with_mean, length, ratio

FALSE_DISCOVERY_RATE = 0.05
SHUFFLES = 1999
FEWEST_MOVEMENTS, MOST_MOVEMENTS = 4, 1000
FEWEST_PARTICIPANTS = 3
PERSON = "person"
_PAIRS_AT_ONCE = 2_000_000


class Comparison(NamedTuple):
    feature: str
    against: str
    rho: float
    p: float  # two-tailed
    q: float  # Benjamini and Hochberg's, over all comparisons
    significant: bool
    test: str


def distances(rows: Floats) -> Floats:
    """Euclidean, and rounded, or the last bits of equal values would be ranked."""
    return np.asarray(pdist(filled_with_mean(rows)).round(9))


def pattern_distances(rows: Floats) -> Floats:
    """One minus the correlation, as is usual for voxels and units. It needs three or more."""
    if rows.shape[1] < 3:
        return distances(rows)
    rows = rows - rows.mean(axis=1, keepdims=True)
    rows = ratio(rows, length(rows)[:, None])
    return np.asarray(squareform(1 - rows @ rows.T, checks=False).round(9))


def categories_of(movements: Sequence[Movement]) -> dict[str, Floats]:
    """For the person and each condition that groups them: 0 within one, and 1 between."""
    facts = [{PERSON: movement.person, **movement.conditions} for movement in movements]
    found = {}
    for name in dict.fromkeys(name for each in facts for name in each):
        values, codes = np.unique([each.get(name, "") for each in facts], return_inverse=True)
        if 1 < len(values) < len(movements):
            found[name] = pdist(codes[:, None], "hamming")
    return found


def alike(movements: Sequence[Movement]) -> dict[str, list[int]]:
    """The repetitions of each person in each condition, by a name for them all."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for place, movement in enumerate(movements):
        groups.setdefault((*movement.conditions.values(), movement.person), []).append(place)
    if len(groups) == len(movements):
        return {movement.name: [place] for place, movement in enumerate(movements)}
    return {" ".join(facts): groups[facts] for facts in sorted(groups)}


def usual_split_s(time_s: Floats) -> float:
    """For one capture, which has only its own stretches to be compared with."""
    return float(np.clip(np.ptp(time_s) / FEWEST_MOVEMENTS, 0.2, max(3, np.ptp(time_s) // 200)))


def compare(
    features: Mapping[str, Floats],
    targets: Mapping[str, Floats],
    shuffles: int = SHUFFLES,
    seed: int = 0,
    nesting: Nesting | None = None,
) -> list[Comparison]:
    """Spearman's correlation of each feature's dissimilarities with each target's.

    Args:
        targets: One matrix is tested by shuffling the movements, since its pairs are not
            independent. Several, as (participant, pair), get the report's t-test on Fisher's z.
        nesting: Which movements are shuffled together. By default each is on its own.
    """
    ranked = _unit_ranks(np.array(list(features.values())))
    nesting = nesting or [range(num_obs_y(ranked[0]))]
    found = []
    for against, target in targets.items():
        ranks = _unit_ranks(np.atleast_2d(target))
        if len(ranks) >= FEWEST_PARTICIPANTS:
            test, (rho, p) = "participants", _across_participants(ranked @ ranks.T)
        else:
            # Whether people differ is asked by moving their movements from one to another.
            levels = nesting[1:] if against == PERSON and len(nesting) > 1 else nesting
            orders = shuffled_orders(levels, shuffles, seed)
            test, (rho, p) = "shuffles", _by_shuffling(ranked, ranks.mean(axis=0), orders)
        found += [
            (name, against, float(rho[i]), float(p[i]), test) for i, name in enumerate(features)
        ]
    q = stats.false_discovery_control([p for *_, p, _ in found]).tolist() if found else []
    return [
        Comparison(name, against, rho, p, q[i], q[i] <= FALSE_DISCOVERY_RATE, test)
        for i, (name, against, rho, p, test) in enumerate(found)
    ]


def _unit_ranks(matrices: Floats) -> Floats:
    """So that a dot product is Spearman's rho. A matrix that is all alike correlates with none."""
    ranks = stats.rankdata(matrices, axis=1) - (matrices.shape[1] + 1) / 2
    return ratio(ranks, length(ranks)[:, None])


def _across_participants(rho: Floats) -> tuple[Floats, Floats]:
    z = np.arctanh(rho.clip(-1 + 1e-9, 1 - 1e-9))
    error = np.maximum(z.std(axis=1, ddof=1) / np.sqrt(z.shape[1]), 1e-9)
    return rho.mean(axis=1), 2 * stats.t.sf(np.abs(z.mean(axis=1)) / error, z.shape[1] - 1)


def _by_shuffling(features: Floats, target: Floats, orders: Indices) -> tuple[Floats, Floats]:
    """Mantel's test."""
    rho = features @ target
    # An order may hold a movement twice, and it is as near to itself as any two are.
    square = squareform(target - target.min()).astype(np.float32)
    singles, upper = features.T.astype(np.float32), np.flatnonzero(np.triu(square + 1, 1))
    as_large, at_once = np.zeros(len(features)), max(1, _PAIRS_AT_ONCE // len(target))
    for some in np.split(orders, range(at_once, len(orders), at_once)):
        shuffled = np.array([square[order].take(order, axis=1).take(upper) for order in some])
        shuffled -= shuffled.mean(axis=1, keepdims=True)
        scale = ratio(length(target), np.sqrt(np.vecdot(shuffled, shuffled)))[:, None]
        as_large += (np.abs(shuffled @ singles) * scale >= np.abs(rho) - 1e-4).sum(axis=0)
    return rho, (1 + as_large) / (1 + len(orders))
