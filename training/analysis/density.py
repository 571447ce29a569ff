"""Where the body went, and how it moved there (Coste et al., 2020; D3.1 3.1.4).

The report gives no formula for the maps of the derivatives. Here each is the mean size of that
derivative, over the points of bone that passed through the pixel.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.samples import Floats
from training.analysis.errors import AnalysisError
from training.analysis.kinematics import derivatives
from training.arithmetic import length, ratio
from training.captures.capture import Capture

Plane = Literal["side", "front", "above"]
# Across and up the picture, for someone who faces +y.
AXES = {"side": ((0, 1, 0), (0, 0, 1)), "front": ((-1, 0, 0), (0, 0, 1))}
AXES["above"] = ((1, 0, 0), (0, 1, 0))
_CAMERA = ((1, 0, 0), (0, 0, 1))
MOST_PIXELS = 4_000_000
# In one silhouette. A short capture can afford to follow a serve or a kick pixel by pixel.
LONG_CAPTURE_POSES, MOST_POSES = 64, 1024
POSES_IN_ALL = 200_000
SPACING = 0.8  # pixels between the points that are drawn


@dataclass(frozen=True)
class Maps:
    """Each has the shape (up, across), and is zero where the body never was.

    Attributes:
        corner_m: The outer corner of the first pixel, across and up.
        position: The share of the silhouettes that cover each pixel.
    """

    corner_m: tuple[float, float]
    pixel_m: float
    position: Floats
    velocity_mps: Floats
    acceleration_mps2: Floats
    jerk_mps3: Floats

    def centres_m(self) -> tuple[Floats, Floats]:
        """Of each pixel: across and up."""
        up, across = np.indices(self.position.shape) + 0.5
        return self.corner_m[0] + across * self.pixel_m, self.corner_m[1] + up * self.pixel_m


def density_maps(
    skeleton: Capture, plane: Plane = "side", pixel_m: float = 0.01, step_s: float = 0.2
) -> Maps:
    """A silhouette is all that the bones sweep in `step_s`. One camera has only its own plane."""
    flat_m = skeleton.positions_m @ np.transpose(_CAMERA if skeleton.flat else AXES[plane])
    corner, shape = _grid(flat_m / pixel_m, pixel_m)
    sizes = [length(each) for each in derivatives(skeleton.positions_m, skeleton.rate_hz, 3)]
    joints = np.dstack([flat_m / pixel_m - corner, *sizes]).astype(np.float32)
    starts, ends, along = _points_of_bone(skeleton, pixel_m)

    visits, passes = np.zeros((2, shape[0] * shape[1]))
    totals = np.zeros((3, len(visits)))
    silhouettes, frames = 0, max(1, round(step_s * skeleton.rate_hz))
    most = int(np.clip(POSES_IN_ALL * frames / len(joints), LONG_CAPTURE_POSES, MOST_POSES))
    for first, last in pairwise([*range(0, len(joints) - 1, frames), len(joints) - 1]):
        poses = _poses(joints[first : last + 1], most)
        seen = np.asarray(np.isfinite(poses).all(axis=(0, 2)))
        if not (drawn := seen[starts] & seen[ends]).any():
            continue
        weights = along if drawn.all() else along[:, drawn]
        across, up, *sizes = np.nan_to_num(poses).transpose(2, 0, 1) @ weights
        pixels = (up.astype(np.intp) * shape[1] + across.astype(np.intp)).ravel()
        visits[pixels] += 1  # once, however often a pixel is listed
        silhouettes += 1
        # However many poses it took, a silhouette stands for the same time.
        np.add.at(passes, pixels, 1 / len(poses))
        for total, size in zip(totals, sizes, strict=True):
            np.add.at(total, pixels, size.ravel() / np.float64(len(poses)))
    maps = ratio(visits, silhouettes).reshape(shape), *ratio(totals, passes).reshape(3, *shape)
    return Maps((corner[0] * pixel_m, corner[1] * pixel_m), pixel_m, *maps)


def _grid(flat: Floats, pixel_m: float) -> tuple[Floats, tuple[int, int]]:
    """The first pixel's corner, and the shape, with a pixel to spare all round."""
    seen = flat[np.isfinite(flat).all(axis=2)]
    seen = seen if len(seen) else np.zeros((1, 2))
    corner = np.floor(seen.min(axis=0)) - 1
    across, up = np.floor(seen.max(axis=0)) - corner + 2
    if across * up > MOST_PIXELS:
        raise AnalysisError(
            f"The body ranges over {across * pixel_m:.1f} by {up * pixel_m:.1f} m, which is more "
            f"than {MOST_PIXELS:,} pixels: give a larger --pixel-mm."
        )
    return corner, (int(up), int(across))


def _points_of_bone(
    skeleton: Capture, pixel_m: float
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float32]]:
    """Each point's two joints, and its weights on all joints as (joint, point)."""
    points = []
    for start, end in skeleton.bones or [(name, name) for name in skeleton.names]:
        lengths_m = length(skeleton[end] - skeleton[start])
        lengths_m = lengths_m[np.isfinite(lengths_m)]
        count = 2 + int(np.quantile(lengths_m, 0.9) / (SPACING * pixel_m)) if len(lengths_m) else 1
        joints = skeleton.names.index(start), skeleton.names.index(end)
        points += [(*joints, share) for share in np.linspace(0, 1, count)]
    starts, ends, shares = map(np.array, zip(*points, strict=True))
    each = np.eye(len(skeleton.names))
    return starts, ends, (each[:, starts] * (1 - shares) + each[:, ends] * shares).astype("f4")


def _poses(joints: NDArray[np.float32], most: int) -> NDArray[np.float32]:
    """Evenly through these frames, and close enough that no joint skips a pixel."""
    fastest = np.nan_to_num(np.abs(np.diff(joints[..., :2], axis=0))).max()
    count = min(most, 2 + int(fastest * (len(joints) - 1) / SPACING))
    rows = (np.arange(count, dtype=np.float32) + 0.5) / count * (len(joints) - 1)
    before, shares = rows.astype(np.intp), (rows % 1)[:, None, None]
    return np.asarray(joints[before] * (1 - shares) + joints[before + 1] * shares)
