"""Individual motor signatures, and the distances between them (D2.1 2.1.2).

A signature is how each of some measures is distributed. Two are as far apart as the earth mover's
distance between their distributions, in each measure's own standard deviations and on average.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from scipy.spatial.distance import pdist, squareform

from firmware_bridge.samples import Floats
from training.analysis.kinematics import derivatives, whole_body
from training.analysis.movements import Movement
from training.arithmetic import length, mean_of_seen, ratio
from training.skeleton.angles import ANGLES, angles_rad
from training.skeleton.joints import JOINTS

QUANTILES = (np.arange(200) + 0.5) / 200
FEWEST_SAMPLES = 10
LEAST_SPREAD = 1e-6  # in any unit: less is rounding

# By kind of movement and measure, so that doing more of one kind is no change of style.
Signature = Mapping[tuple[str, str], Floats]


def signature_of(movements: Iterable[Movement]) -> Signature:
    """From each joint's speed and each of the 13 angles, frame by frame."""
    measures = [*(f"{joint}_mps" for joint in JOINTS), *(f"{angle}_rad" for angle in ANGLES)]
    frames = defaultdict(list)
    for movement in movements:
        body = whole_body(movement.skeleton)
        (velocity,) = derivatives(body.positions_m, body.rate_hz, 1)
        frames[movement.span.label].append(np.hstack([length(velocity), angles_rad(body)]))
    return quantiles_of(
        {
            (kind, measure): samples
            for kind, tables in frames.items()
            for measure, samples in zip(measures, np.concatenate(tables).T, strict=True)
        }
    )


def quantiles_of(samples: Mapping[tuple[str, str], Floats]) -> Signature:
    """Without the measures that have too few samples."""
    seen = {key: np.sort(values[np.isfinite(values)]) for key, values in samples.items()}
    return {
        key: values[(QUANTILES * len(values)).astype(int)]
        for key, values in seen.items()
        if len(values) >= FEWEST_SAMPLES
    }


def distances_between(signatures: list[Signature]) -> Floats:
    """A square matrix. NaN where two have no measure in common."""
    total, count = np.zeros((2, len(signatures), len(signatures)))
    lacking = np.full(len(QUANTILES), np.nan)
    for key in sorted(set().union(*signatures)):
        quantiles = np.array([signature.get(key, lacking) for signature in signatures])
        spread = float(np.nanstd(quantiles))
        apart = squareform(pdist(quantiles, "cityblock")) / len(QUANTILES)
        total += ratio(np.nan_to_num(apart), spread * (spread > LEAST_SPREAD))
        count += np.isfinite(apart)
    return ratio(total, count, np.nan)


def map_of(distances: Floats) -> Floats:
    """Points in a plane that lie about as far apart, by classical scaling."""
    squares = np.where(np.isnan(distances), mean_of_seen(distances.ravel()), distances) ** 2
    centring = np.eye(len(squares)) - 1 / len(squares)
    values, vectors = np.linalg.eigh(-centring @ np.nan_to_num(squares) @ centring / 2)
    points = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    return np.asarray(np.pad(points, [(0, 0), (0, 1)])[:, :2])
