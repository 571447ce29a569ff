"""Where a movement begins, as a game on the body's graph (Kolykhalova et al., 2020; D2.1 2.1.8).

Departures from the released code: derivatives are per second and smoothing is in seconds, so the
frame rate changes nothing; a still body has no origin; a missing joint leaves the graph, and the
frame stays; epsilon is each frame's own; and clusters are found 25 times a second, which is ample
for a feature that is smoothed over 0.25 s.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d

from firmware_bridge.samples import Floats
from training.analysis.clusters import ABSENT, clusters_of
from training.analysis.kinematics import STILL_MPS, derivatives
from training.arithmetic import length, mean_of_seen, ratio
from training.captures.capture import Capture

Feature = Literal["speed", "acceleration", "energy", "momentum"]
MEDIAN_S, MEAN_S = 0.05, 0.25
CLUSTERING_HZ = 25
BONES_BIND = 5  # times as tightly as other pairs
EPSILON = 0.001  # of the mean feature: joints that differ by less move as one
NOBODY = -1
_GRAPHS_AT_ONCE = 2048


@dataclass(frozen=True)
class Origins:
    """Every array has a row for each frame.

    Attributes:
        shapley: Each joint's value, in the feature's unit. Zero if it is unseen, or all is still.
        clusters: Each joint's cluster, or `ABSENT`.
        leader: The joint with the largest value, or `NOBODY`. Of two that tie, the one with more
            of the feature.
        tied: The other of those two, or `NOBODY`.
    """

    joints: tuple[str, ...]
    shapley: Floats
    clusters: NDArray[np.int8]
    leader: NDArray[np.intp]
    tied: NDArray[np.intp]

    @property
    def relative(self) -> Floats:
        """To each frame's largest."""
        return ratio(self.shapley, self.shapley.max(axis=1, keepdims=True))

    @property
    def shares(self) -> Floats:
        """Each joint's share of a frame's total, on average over the frames with an origin."""
        shares = ratio(self.shapley, self.shapley.sum(axis=1, keepdims=True)).sum(axis=0)
        return ratio(shares, shares.sum())

    @property
    def leads(self) -> Floats:
        """The share of those frames that each joint leads."""
        counts = np.bincount(self.leader[self.leader != NOBODY], minlength=len(self.joints))
        return ratio(counts.astype(float), float(counts.sum()))


def origins_of(skeleton: Capture, feature: Feature = "speed") -> Origins:
    bones = np.array([[*map(skeleton.names.index, bone)] for bone in skeleton.bones], int)
    bones = bones.reshape(-1, 2)
    values, speed_mps = _feature(skeleton, feature)
    moving = np.nan_to_num(speed_mps).max(axis=1, keepdims=True) >= STILL_MPS
    present = np.isfinite(values).all(axis=2) & moving
    values = np.where(present[..., None], values, 0)
    sizes = length(values)
    epsilon = EPSILON * ratio(sizes.sum(axis=1), present.sum(axis=1)) + 1e-12

    clusters = _clusters(values, present, epsilon, bones, skeleton.rate_hz)
    one, other = clusters[:, bones[:, 0]], clusters[:, bones[:, 1]]
    crossing = (one != other) & (one != ABSENT) & (other != ABSENT)
    kept = crossing * length(values[:, bones[:, 0]] - values[:, bones[:, 1]])
    shapley = shapley_values(np.where(kept > epsilon[:, None], kept, 0), bones, len(skeleton.names))

    largest = (shapley == shapley.max(axis=1, keepdims=True)) & (shapley > 0)
    ranked = np.argsort(-np.where(largest, sizes, -1), axis=1, kind="stable")
    leader = np.where(largest.sum(axis=1) > 0, ranked[:, 0], NOBODY)
    tied = np.where(largest.sum(axis=1) > 1, ranked[:, :2][:, -1], NOBODY)
    return Origins(skeleton.names, shapley, clusters, leader, tied)


def shapley_values(weights: Floats, bones: NDArray[np.intp], joints: int) -> Floats:
    """A coalition is worth the weights of the bones within it, so a bone's two ends share it."""
    ends = np.eye(joints)[bones].sum(axis=1)
    return np.asarray(weights @ ends / 2)


def _feature(skeleton: Capture, feature: Feature) -> tuple[Floats, Floats]:
    """Shape (time, joint, 1), or 3 for momentum; and the speed, smoothed alike."""
    (velocity,) = derivatives(skeleton.positions_m, skeleton.rate_hz, 1)
    speed = length(velocity)[..., None]
    smooth_speed = _smoothed(speed, skeleton.rate_hz)
    match feature:
        case "speed":
            return smooth_speed, smooth_speed[..., 0]
        case "acceleration":
            values = np.gradient(speed, 1 / skeleton.rate_hz, axis=0)
        case "energy":
            values = speed**2 / 2
        case "momentum":
            centre_m = mean_of_seen(skeleton.positions_m, axis=1)[:, None]
            values = np.cross(skeleton.positions_m - centre_m, velocity)
    return _smoothed(values, skeleton.rate_hz), smooth_speed[..., 0]


def _smoothed(values: Floats, rate_hz: float) -> Floats:
    """A median and then a mean. A gap stays a gap, and lowers nothing beside it."""
    median, mean = (2 * int(span_s * rate_hz / 2) + 1 for span_s in (MEDIAN_S, MEAN_S))
    seen = np.isfinite(values)
    # One long row is far quicker to filter than many columns.
    rows = np.pad(np.where(seen, values, 0).T, [(0, 0), (0, 0), (median, median)], "edge")
    rows = median_filter(rows.ravel(), median).reshape(rows.shape)[..., median:-median]
    total, count = (uniform_filter1d(each * seen.T, mean).T for each in (rows, 1.0))
    return np.where(seen, ratio(total, count), np.nan)


def _clusters(
    values: Floats,
    present: NDArray[np.bool_],
    epsilon: Floats,
    bones: NDArray[np.intp],
    rate_hz: float,
) -> NDArray[np.int8]:
    due = np.arange(len(values)) % max(1, int(rate_hz / CLUSTERING_HZ)) == 0
    due[1:] |= (present[1:] != present[:-1]).any(axis=1)
    frames = np.flatnonzero(due)
    found = [
        clusters_of(_similarity(values[some], epsilon[some], bones), present[some])
        for some in np.split(frames, range(_GRAPHS_AT_ONCE, len(frames), _GRAPHS_AT_ONCE))
    ]
    return np.asarray(np.concatenate(found)[due.cumsum() - 1])


def _similarity(values: Floats, epsilon: Floats, bones: NDArray[np.intp]) -> Floats:
    joints = values.shape[1]
    slack = np.full((joints, joints), float(BONES_BIND))
    slack[bones[:, 0], bones[:, 1]] = slack[bones[:, 1], bones[:, 0]] = 1
    if values.shape[2] == 1:
        weights = 1 / (slack * np.abs(values - values.swapaxes(1, 2)) + epsilon[:, None, None])
    else:
        directions = ratio(values, length(values)[..., None])
        weights = (1 + 1e-9 + directions @ directions.swapaxes(1, 2)) / slack
    return np.asarray(weights * (1 - np.eye(joints)))
