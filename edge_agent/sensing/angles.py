"""Clinical angles from signals in body axes. Until forward is known, all tilt counts as forward."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from edge_agent.sensing.track import KNOWS_FORWARD, UP, Columns
from firmware_bridge.samples import Floats

OneOrMany = TypeVar("OneOrMany", float, Floats)


def flexion_and_side_bend_deg(columns: Columns) -> tuple[Floats, Floats]:
    up_x, up_y, up_z = columns[UP].astype(float)
    return shared_tilt_deg(up_x, up_y, up_z, columns[KNOWS_FORWARD] > 0.5)


def shared_tilt_deg(
    up_x: OneOrMany, up_y: OneOrMany, up_z: OneOrMany, knows_forward: bool | NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """Tilt forwards and to the right: the whole tilt, shared out, so lying on a side has one."""
    level = (up_y * up_y + up_z * up_z + 1e-18) ** 0.5
    tilt_deg = np.arctan2(level, up_x) * (180 / np.pi)
    forwards = knows_forward * -up_z / level + (1 - knows_forward)
    return forwards * tilt_deg, knows_forward * -up_y / level * tilt_deg
