"""What passes between the simulator's process and the agent's."""

from datetime import UTC, datetime
from typing import NamedTuple

from firmware_bridge.samples import TRUNK, Chunk

BOOTED_S = 600  # the monotonic clock, on the first morning
FIRST_MORNING_S = datetime(2026, 3, 2, 7, tzinfo=UTC).timestamp()
THIGH = "right_thigh"
# The placement and make of each sensor, by what it gives.
KIT = {
    TRUNK: (TRUNK, "movella"),
    THIGH: (THIGH, "movella"),
    "heart": ("chest", "heart-rate"),
    "skin": ("left_wrist", "bitalino"),
}


def sensor_of(samples):
    if isinstance(samples, Chunk):
        return samples.placement
    return "skin" if samples.signal == "skin_conductance_us" else "heart"


class Step(NamedTuple):
    """Some seconds of the wearer's life. It is answered with `News`.

    Attributes:
        coarse: The agent takes one turn over it. Otherwise it keeps its own pace, in packets.
        presses: Of the earbuds' button, at the start.
    """

    length_s: float
    coarse: bool
    samples: list
    wall_error_s: float
    clock_trusted: bool
    presses: int


class News(NamedTuple):
    events: list
    acknowledged: list
    status: dict


class Census(NamedTuple):
    """The answer to `TAKE_CENSUS`. Counts run from the start."""

    allocations: int  # Python's live blocks, after a collection
    heap_mb: float  # in use through malloc: numpy, SQLite, ONNX Runtime and TLS
    turns: int
    sounded_s: float
    cpu_s: float


TAKE_CENSUS, STOP = "census", "stop"
