"""Kinematic and postural features of a body (Poyo Solanas et al., 2020; D2.1 2.1.11).

The report names them without formulas, and measured them on video. These are Lissom's, in 3-D,
with "across" along the hips, so that they do not depend on where the camera stood.
"""

from typing import NamedTuple

import numpy as np

from firmware_bridge.samples import Floats
from training.analysis.kinematics import derivatives, whole_body
from training.arithmetic import length, mean_of_seen, ratio
from training.captures.capture import Capture
from training.skeleton.angles import ANGLES, angles_rad, rightwards
from training.skeleton.joints import JOINTS, SIDES

_PAIRED = ("upper_arm", "elbow", "hand", "hip", "knee", "ankle")
_ARMS = tuple(f"{side}_{joint}" for side in SIDES for joint in _PAIRED[:3])
_ENDS = tuple(f"{side}_{joint}" for joint in ("hand", "ankle") for side in SIDES)


class Feature(NamedTuple):
    unit: str
    parts: tuple[str, ...]


FEATURES = {
    "velocity": Feature("mps", JOINTS),
    "acceleration": Feature("mps2", JOINTS),
    "vertical_movement": Feature("mps", JOINTS),
    "limb_angles": Feature("deg", tuple(ANGLES)),
    "symmetry": Feature("m", _PAIRED),
    "shoulder_ratio": Feature("", ("",)),
    "surface": Feature("m2", ("",)),
    "limb_contraction": Feature("m", _ENDS),
}


def features_of(skeleton: Capture) -> dict[str, Floats]:
    """Each of `FEATURES` as (time, part), NaN where a joint that it needs is not seen."""
    body = whole_body(skeleton)
    velocity, acceleration = derivatives(body.positions_m, body.rate_hz, 2)
    right = rightwards(body)
    across_m = np.einsum("tji,ti->tj", body.positions_m, right)
    arms_m = across_m[:, [JOINTS.index(joint) for joint in _ARMS]]
    shoulders_m = np.abs(arms_m[:, 0] - arms_m[:, 3])
    return {
        "velocity": length(velocity),
        "acceleration": length(acceleration),
        "vertical_movement": velocity[..., 2],
        "limb_angles": np.degrees(angles_rad(body)),
        "symmetry": np.column_stack([_off_mirror_m(body, joint, right) for joint in _PAIRED]),
        "shoulder_ratio": ratio(shoulders_m, np.ptp(arms_m, axis=1), np.nan)[:, None],
        "surface": (_extent(across_m) * _extent(body.positions_m[..., 2]))[:, None],
        "limb_contraction": np.column_stack([length(body[end] - body["head"]) for end in _ENDS]),
    }


def mean_features(skeleton: Capture) -> dict[str, Floats]:
    """Over the frames in which each part was seen."""
    return {name: mean_of_seen(values) for name, values in features_of(skeleton).items()}


def _off_mirror_m(body: Capture, joint: str, right: Floats) -> Floats:
    """From the left joint to the right one's image, in the upright plane through the spine."""
    left_m, right_m = (body[f"{side}_{joint}"] - body["lower_spine"] for side in SIDES)
    image_m = right_m - 2 * (right_m * right).sum(axis=1, keepdims=True) * right
    return length(left_m - image_m)


def _extent(values: Floats) -> Floats:
    return np.asarray(np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1))
