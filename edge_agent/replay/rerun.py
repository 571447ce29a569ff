"""Recorded signal through sensing and detection again, for its poses and attention."""

from collections.abc import Iterable, Iterator, Sequence

from edge_agent.detection.detectors import Detectors
from edge_agent.messages.frames import Focus, Pose
from edge_agent.physiology.body import Body
from edge_agent.sensing.angles import flexion_and_side_bend_deg
from edge_agent.sensing.mounting import Mounting
from edge_agent.sensing.resampling import RATE_HZ
from edge_agent.sensing.sensors import Sensors
from edge_agent.sensing.stretch import Stretch
from firmware_bridge.samples import TRUNK, Chunk, Samples, in_pieces
from models_onnx.loader import Models

SKIM_S = 20.0
# Short enough for the tracker, which is made for live use, to miss no step.
PIECE_S = 1.4


def readings(
    spans: Iterable[Sequence[Samples]],
    models: Models,
    mounting: Mounting,
    first_s: float,
    last_s: float,
) -> Iterator[Focus]:
    """The model's, up to `last_s`. What lies before `first_s` is only skimmed."""
    for stretch, detectors in _stretches(spans, models, mounting, first_s, last_s):
        yield from _focuses(stretch, detectors)


def poses_and_focuses(
    spans: Iterable[Sequence[Samples]],
    models: Models,
    mounting: Mounting,
    first_s: float,
    last_s: float,
) -> tuple[list[Pose], list[Focus]]:
    """A pose for each sample from `first_s` to `last_s`, and the model's readings around them."""
    poses: list[Pose] = []
    focuses: list[Focus] = []
    done = round(first_s * RATE_HZ)
    for stretch, detectors in _stretches(spans, models, mounting, first_s, last_s):
        first, last = max(done, stretch.first), min(stretch.end("body"), round(last_s * RATE_HZ))
        if first < last:
            [newest], done = detectors.pose(stretch), last
            angles_deg = flexion_and_side_bend_deg(stretch.read("body", TRUNK, first, last))
            for sample, flexion_deg, side_deg in zip(range(first, last), *angles_deg, strict=True):
                pose = Pose(sample / RATE_HZ, float(flexion_deg), float(side_deg), newest.activity)
                poses.append(pose)
        focuses += _focuses(stretch, detectors)
    return poses, focuses


def _focuses(stretch: Stretch, detectors: Detectors) -> Iterator[Focus]:
    return (focus for _, focus in detectors.focus(stretch) if isinstance(focus, Focus))


def _stretches(
    spans: Iterable[Sequence[Samples]],
    models: Models,
    mounting: Mounting,
    first_s: float,
    last_s: float,
) -> Iterator[tuple[Stretch, Detectors]]:
    """The signal each time that it has grown, with the detectors that have seen it."""
    body = Body()
    sensors, detectors = Sensors({TRUNK: mounting}), Detectors(models, body)

    def follow(news: Iterable[object]) -> Iterator[tuple[Stretch, Detectors]]:
        for stretch in (item for item in news if isinstance(item, Stretch)):
            stretch.take_news()
            detectors.advance(stretch)  # which knows when the wearer is walking
            yield stretch, detectors

    for long_piece in (piece for span in spans for piece in in_pieces(span, SKIM_S)):
        start_s = min(samples.time_s[0] for samples in long_piece)
        if start_s > last_s + PIECE_S:
            break
        for piece in in_pieces(long_piece, SKIM_S if start_s + SKIM_S < first_s else PIECE_S):
            body.push(piece)
            yield from follow(sensors.push(s for s in piece if isinstance(s, Chunk)))
    yield from follow(sensors.fall_silent())
