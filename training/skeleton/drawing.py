"""A stick figure on matplotlib's axes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from firmware_bridge.samples import Floats
from training.captures.capture import Capture
from training.skeleton.angles import rightwards

LEFT, RIGHT, MIDDLE = "#0072b2", "#d55e00", "#444444"  # told apart with any colour vision
Viewpoint = Literal["front", "side"]


def draw_skeleton(
    axes: Axes,
    skeleton: Capture,
    frame: int,
    seen_from: Viewpoint = "front",
    *,
    colours: Mapping[str, str] | None = None,
    sizes: Mapping[str, float] | None = None,
) -> None:
    """One frame, in metres. From the side, the person faces right.

    Args:
        colours: For some joints, in place of the colour of their side.
        sizes: For some joints, the area of their dot in points squared.
    """
    points_m = dict(zip(skeleton.names, projected_m(skeleton, frame, seen_from), strict=True))
    for start, end in skeleton.bones:
        axes.plot(*np.transpose([points_m[start], points_m[end]]), color=colour_of(end), lw=2)
    across_m, up_m = np.transpose([*points_m.values()])
    axes.scatter(
        across_m,
        up_m,
        s=[(sizes or {}).get(joint, 12) for joint in points_m],
        c=[(colours or {}).get(joint, colour_of(joint)) for joint in points_m],
        zorder=3,
    )
    axes.set_aspect("equal")


def projected_m(skeleton: Capture, frame: int, seen_from: Viewpoint = "front") -> Floats:
    """Shape (joint, 2): across the picture from the first joint that is seen, and height."""
    points_m = skeleton.positions_m[frame]
    right = _right(skeleton, frame)
    across = -right if seen_from == "front" else np.cross((0, 0, 1), right)
    across_m = points_m @ across
    origin_m = next(iter(across_m[~np.isnan(across_m)]), 0.0)
    return np.column_stack([across_m - origin_m, points_m[:, 2]])


def colour_of(name: str) -> str:
    """Of a joint, angle or muscle, by its side."""
    words = name.split("_")
    return LEFT if "left" in words else RIGHT if "right" in words else MIDDLE


def _right(skeleton: Capture, frame: int) -> Floats:
    """The person's right, level. Where nothing shows it, the front is the camera's picture."""
    (right,) = rightwards(replace(skeleton, positions_m=skeleton.positions_m[[frame]]))
    return np.array([-1.0, 0, 0]) if skeleton.flat or np.isnan(right).any() else np.asarray(right)
