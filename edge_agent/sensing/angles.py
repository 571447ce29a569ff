"""Clinical angles from signals in body axes. Until forward is known, all tilt counts as forward."""

import numpy as np

from edge_agent.sensing.track import KNOWS_FORWARD, UP, Columns
from firmware_bridge.samples import Floats


def flexion_and_side_bend_deg(columns: Columns) -> tuple[Floats, Floats]:
    """Tilt forwards and to the right: the whole tilt, shared out, so lying on a side has one."""
    up_x, up_y, up_z = columns[UP].astype(float)
    level = np.maximum(np.hypot(up_y, up_z), 1e-9)
    tilt_deg = np.degrees(np.arctan2(level, up_x))
    known = columns[KNOWS_FORWARD] > 0.5
    return np.where(known, -up_z / level, 1) * tilt_deg, known * -up_y / level * tilt_deg
