"""Clinical angles from signals in body axes. Until forward is known, all tilt counts as forward."""

import numpy as np

from edge_agent.sensing.track import KNOWS_FORWARD, UP, Columns
from firmware_bridge.samples import Floats


def flexion_deg(columns: Columns) -> Floats:
    """Forward tilt from upright; negative when leaning back."""
    return _tilt_deg(columns)[0]


def side_bend_deg(columns: Columns) -> Floats:
    """Tilt to the right."""
    return _tilt_deg(columns)[1]


def _tilt_deg(columns: Columns) -> tuple[Floats, Floats]:
    """The whole tilt, shared between the planes: this stays well defined when lying on a side."""
    up_x, up_y, up_z = columns[UP].astype(float)
    level = np.maximum(np.hypot(up_y, up_z), 1e-9)
    tilt_deg = np.degrees(np.arctan2(level, up_x))
    known = columns[KNOWS_FORWARD] > 0.5
    return np.where(known, -up_z / level, 1) * tilt_deg, known * -up_y / level * tilt_deg
