"""What the tools share: a skeleton's derivatives, and all of its joints."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from firmware_bridge.samples import Floats
from training.captures.capture import Capture
from training.skeleton.joints import JOINTS, skeleton_of

SMOOTHING_S = 0.025  # a Gaussian's deviation, which halves the power at 5 Hz
STILL_MPS = 0.05  # slower than this is sway, or the cameras' noise


def derivatives(positions: Floats, rate_hz: float, count: int) -> list[Floats]:
    """Velocity, acceleration and so on along the first axis. They are NaN in and beside a gap."""
    margin = int(3 * SMOOTHING_S * rate_hz) + 1 + count
    # Reflected through its ends, a path keeps its speed there.
    edges = [(margin, margin), *[(0, 0)] * (positions.ndim - 1)]
    path = np.pad(positions, edges, "reflect", reflect_type="odd")
    path = gaussian_filter1d(path, SMOOTHING_S * rate_hz, axis=0, truncate=3)
    found = []
    for _ in range(count):
        path = np.gradient(path, 1 / rate_hz, axis=0) + 0 * path  # its stencil skips the middle
        found.append(path[margin:-margin])
    return found


def whole_body(skeleton: Capture) -> Capture:
    """With all of `JOINTS`, those that it lacks being never seen."""
    unseen = np.full((len(skeleton), 3), np.nan)
    paths_m = [skeleton[joint] if joint in skeleton.names else unseen for joint in JOINTS]
    return skeleton_of(np.stack(paths_m, axis=1), skeleton.rate_hz)
