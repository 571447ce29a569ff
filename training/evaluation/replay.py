"""A trial through a fresh Monitor, as recorded or as a worse device would have recorded it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from edge_agent.messages.events import Event
from edge_agent.monitor import Monitor
from edge_agent.sensing.look_ahead import look_ahead
from edge_agent.sensing.mounting import Mounting
from firmware_bridge.samples import Chunk
from models_onnx.loader import Models
from training.motion.other_sensor import Device, turned


@dataclass(frozen=True)
class Condition:
    name: str
    device: Device = field(default_factory=Device)
    any_way_round: bool = False  # if not, the nominal mounting is given, as with --up and --forward
    with_thigh: bool = False


AS_RECORDED = Condition("as recorded")
CONDITIONS = (
    AS_RECORDED,
    Condition("any way round", any_way_round=True),
    Condition("no gyroscope", Device(has_gyro=False)),
    Condition("20 Hz, no gyroscope, 4 g", Device(20, filtered=False, has_gyro=False, range_g=4)),
)


def replay(
    models: Models, chunks: Sequence[Chunk], condition: Condition = AS_RECORDED
) -> list[Event]:
    # Seeded by the signal itself, so a trial meets the same luck in whatever order it is run.
    rng = np.random.default_rng(zlib.crc32(chunks[0].acc_mps2[:20].tobytes()))
    worn = chunks if condition.with_thigh else chunks[:1]
    if condition.any_way_round:
        worn = [turned(chunk, Rotation.random(rng=rng)) for chunk in worn]
    recorded = [condition.device.record(chunk, rng) for chunk in worn]
    nominal = Mounting.given(up=(1, 0, 0), forward=(0, 0, 1))
    monitor = Monitor(
        models, mounting=look_ahead([recorded]) if condition.any_way_round else nominal
    )
    return monitor.feed(*recorded).events + monitor.finish().events


def share(count: float, total: float) -> float | None:
    return round(count / total, 3) if total else None
