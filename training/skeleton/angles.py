"""The 13 joint angles of the EmoPain challenge, and which way a body faces."""

import numpy as np

from firmware_bridge.samples import Floats
from training.arithmetic import length, ratio
from training.captures.capture import Capture
from training.skeleton.joints import SIDES

_EACH_SIDE = {
    "full_body_flexion": ("crown", "lower_spine", "{}_ankle"),
    "inner_body_flexion": ("mid_spine", "lower_spine", "{}_knee"),
    "knee": ("{}_hip", "{}_knee", "{}_ankle"),
    "elbow": ("{}_upper_arm", "{}_elbow", "{}_hand"),
    "shoulder": ("neck", "{}_shoulder", "{}_upper_arm"),
    "lateral_bend": ("{}_elbow", "{}_shoulder", "{}_hip"),
}
# Each is measured at the middle one of its three joints. The order is EmoPain's.
ANGLES = {
    **{
        f"{side}_{angle}": tuple(joint.format(side) for joint in joints)
        for angle, joints in _EACH_SIDE.items()
        for side in SIDES
    },
    "neck": ("mid_spine", "neck", "crown"),
}


def angles_rad(skeleton: Capture) -> Floats:
    """Shape (time, 13). A straight knee is π."""
    columns = []
    for start, middle, end in ANGLES.values():
        one, other = skeleton[start] - skeleton[middle], skeleton[end] - skeleton[middle]
        sine = np.linalg.norm(np.cross(one, other), axis=1)
        columns.append(np.arctan2(sine, (one * other).sum(axis=1)))
    return np.column_stack(columns)


def rightwards(body: Capture) -> Floats:
    """Shape (time, 3): level, along the hips or else the shoulders. NaN where neither is seen."""
    right = np.full((len(body), 3), np.nan)
    for joint in ("hip", "upper_arm"):
        if {f"left_{joint}", f"right_{joint}"} <= set(body.names):
            level_m = (body[f"right_{joint}"] - body[f"left_{joint}"]) * (1, 1, 0)
            right = np.where(
                np.isnan(right), ratio(level_m, length(level_m)[:, None], np.nan), right
            )
    return right
