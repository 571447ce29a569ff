"""Any motion capture file, in metres with z up."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from firmware_bridge.samples import Floats
from training.captures.bvh import read_bvh
from training.captures.c3d import UNITS_M, read_c3d
from training.captures.capture import FASTEST_HZ, SLOWEST_HZ, AsWritten, Capture, CaptureError
from training.captures.openpose import read_openpose
from training.captures.qualisys import read_qualisys
from training.captures.ui_prmd import read_ui_prmd
from training.skeleton.centres import landmarks_of

# For each axis that may be up, a rotation that makes it z.
TO_Z_UP = {
    "+z": np.eye(3),
    "-z": np.diag([1.0, -1, -1]),
    "+y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "-y": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "+x": np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    "-x": np.array([[0.0, 1, 0], [0, 0, -1], [-1, 0, 0]]),
}
TYPICAL_M = {
    ("lower_spine", "upper_spine"): 0.48,
    **{(f"{side}_hip", f"{side}_knee"): 0.42 for side in ("left", "right")},
    **{(f"{side}_knee", f"{side}_ankle"): 0.42 for side in ("left", "right")},
}
_STAND_INS = {
    "upper_spine": ("c7", "neck", "left_upper_arm", "right_upper_arm"),
    "lower_spine": ("left_back_pelvis", "left_hip", "right_hip"),
}
TYPICAL_HEIGHT_M = 1.7
ADULTS_WITHIN = 1.3  # times the typical size, either way
ANYBODY_WITHIN = 3.0
FLOOR_WITHIN_M = 0.25
LYING_WITHIN_M = 0.5
GLANCE_FRAMES = 200
SMALLEST = 1e-9  # in any unit. A length below it is rounding, and says nothing of the unit.


def read_capture(path: Path, *, rate_hz: float | None = None, up: str | None = None) -> Capture:
    """Read C3D, Qualisys TSV, BVH, a UI-PRMD position file or a folder of OpenPose frames.

    Args:
        rate_hz: Needed for OpenPose, and used for nothing else.
        up: The file's vertical, such as `+y`, where the body does not show it.
    """
    if up and (up := up.lower().rjust(2, "+")) not in TO_Z_UP:
        raise CaptureError(f"{up} is no axis: choose one of {', '.join(TO_Z_UP)}.")
    points, usual_up, stated_m = _as_written(path, rate_hz)
    has_rate = SLOWEST_HZ < points.rate_hz < FASTEST_HZ
    if len(points) < 2 or not has_rate or np.isnan(points.positions_m).all():
        raise CaptureError(f"{path} holds no moving points, or no frame rate.")
    body = _glance(points)
    unit_m = unit_of(body, stated_m, measured=not points.flat)
    if not (up or points.flat or _on_a_mat(body, unit_m, usual_up)):
        up = _standing_up(body, unit_m)
    return replace(points, positions_m=points.positions_m @ (TO_Z_UP[up or usual_up].T * unit_m))


def _as_written(path: Path, rate_hz: float | None) -> AsWritten:
    if path.is_dir():
        return read_openpose(path, rate_hz)
    if not path.is_file():
        raise CaptureError(f"There is no {path}.")
    match path.suffix.lower():
        case ".c3d":
            return read_c3d(path)
        case ".bvh":
            return read_bvh(path)
        case ".json":
            raise CaptureError(f"{path} is at most one frame: name the folder that holds them all.")
        case ".txt" if "_positions" in path.name:
            return AsWritten(read_ui_prmd(path), "+z", 1.0)
        case ".tsv" | ".txt" | ".csv":
            return read_qualisys(path)
    raise CaptureError(f"{path} is not C3D, BVH, Qualisys TSV or a folder of OpenPose frames.")


def _glance(points: Capture) -> Capture:
    """A few frames, as rough joints if the names are known. The unit is not known yet."""
    seen = np.flatnonzero(~np.isnan(points.positions_m).all(axis=(1, 2)))
    few_m = points.positions_m[seen[:: 1 + len(seen) // GLANCE_FRAMES]]
    few = replace(points, positions_m=few_m, rate_hz=1.0)
    found = {name.replace("outer_", ""): path for name, path in landmarks_of(few).items()}
    for joint, stand_ins in _STAND_INS.items():
        if name := next((name for name in (joint, *stand_ins) if name in found), None):
            found[joint] = found[name]
    return (
        replace(few, names=(*found,), positions_m=np.stack([*found.values()], 1)) if found else few
    )


def unit_of(body: Capture, stated_m: float | None, *, measured: bool) -> float:
    """What the file says, unless nobody is that size; or else the unit that makes an adult."""
    sizes = [
        (typical_m, _usual(np.linalg.norm(body[start] - body[end], axis=1)))
        for (start, end), typical_m in TYPICAL_M.items()
        if {start, end} <= set(body.names)
    ]
    if ratios := [typical_m / size for typical_m, size in sizes if size > SMALLEST]:
        typical_m = float(np.median(ratios))
        if stated_m and 1 / ANYBODY_WITHIN < stated_m / typical_m < ANYBODY_WITHIN:
            return stated_m
    elif stated_m:
        return stated_m
    else:
        extents = np.fmax.reduce(body.positions_m, axis=1) - np.fmin.reduce(
            body.positions_m, axis=1
        )
        height = _usual(extents.max(axis=1))
        typical_m = TYPICAL_HEIGHT_M / height if height > SMALLEST else 1.0
    fitting = (u for u in UNITS_M.values() if 1 / ADULTS_WITHIN < u / typical_m < ADULTS_WITHIN)
    return next(fitting, typical_m) if measured else typical_m


def _usual(lengths: Floats) -> float:
    """On the long side, since one camera sees a limb foreshortened. Zero if never seen."""
    lengths = lengths[~np.isnan(lengths)]
    return float(np.quantile(lengths, 0.9)) if len(lengths) else 0.0


def _on_a_mat(body: Capture, unit_m: float, up: str) -> bool:
    """Someone who lies with their feet at the origin would seem to stand along another axis."""
    lowest_m, most_m = np.nanquantile(body.positions_m @ TO_Z_UP[up][2] * unit_m, (0.01, 0.75))
    return bool(lowest_m > -0.02 and most_m < LYING_WITHIN_M)


def _standing_up(body: Capture, unit_m: float) -> str | None:
    """The axis along which the person is mostly upright with their feet at its zero, if any is."""
    top = next((joint for joint in ("upper_spine", "lower_spine") if joint in body.names), None)
    foot = next((joint for joint in ("left_ankle", "right_ankle") if joint in body.names), None)
    if not top or not foot:
        return None
    along = body[top] - body[foot]
    if not (seen := ~np.isnan(along[:, 0])).any():
        return None
    for up, rotation in TO_Z_UP.items():
        upright = along[seen] @ rotation[2] > 0.7 * np.linalg.norm(along[seen], axis=1)
        foot_m = np.median(body[foot][seen] @ rotation[2]) * unit_m
        if upright.mean() > 0.5 and abs(foot_m) < FLOOR_WITHIN_M:
            return up
    return None
