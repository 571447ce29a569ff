"""Feeding a model what its card asks for. Training builds its examples with this too."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge_agent.detection.features import features_of
from edge_agent.physiology import channels as physiology
from edge_agent.physiology.body import Body
from edge_agent.sensing.resampling import RATE_HZ
from edge_agent.sensing.stretch import WAIT_SAMPLES, Stretch
from edge_agent.sensing.track import CHANNELS, PRESENT, Columns
from firmware_bridge.samples import TRUNK, Floats, Placement
from models_onnx.card import Contract
from models_onnx.loader import Model, Tensors

BODY_PARTS: dict[str, tuple[Placement, ...]] = {
    "lower_back": (TRUNK,),
    "chest": ("chest",),
    "thigh": ("right_thigh", "left_thigh"),
}


def channels_of(input_name: str) -> tuple[str, ...]:
    return physiology.CHANNELS if input_name == physiology.INPUT else CHANNELS


def run(model: Model, signals: Tensors) -> Tensors:
    """The outputs for windows of shape (batch, channel, time), in whichever view the model has."""
    if model.card.view == "features":
        signals = {name: features_of(each, model.card.sections) for name, each in signals.items()}
    return model.run(signals)


class Windows:
    """A model's windows over a stretch. Step `j` describes the `j`th hop from its start."""

    def __init__(
        self, contract: Contract, needed_labels: Sequence[str] = (), body: Body | None = None
    ) -> None:
        self.contract = contract
        self._body = body or Body()
        self.length = round(contract.window_s * RATE_HZ)
        self.hop = round(contract.hop_s * RATE_HZ)
        self.lookahead = round(contract.lookahead_s * RATE_HZ)
        self._label_rows = np.array([contract.labels.index(label) for label in needed_labels], int)
        self._channel_rows = [
            np.array([channels_of(i.name).index(c) for c in i.channels]) for i in contract.inputs
        ]

    def steps_ready(self, stretch: Stretch, batch_samples: int = 1) -> int:
        """How many steps can be scored from whole batches. A closed stretch waits for nothing."""
        samples = stretch.end(self.contract.frame) - stretch.first
        waiting = 0 if stretch.closed else samples % batch_samples + self.lookahead
        return max(0, (samples - waiting) // self.hop)

    def start_of(self, stretch: Stretch, step: int) -> int:
        """Grid index at which a step's hop begins."""
        return stretch.first + step * self.hop

    def along(self, stretch: Stretch, first_step: int, last_step: int) -> dict[str, Columns]:
        """The signal under the windows of steps [first_step, last_step)."""
        first = self.start_of(stretch, first_step + 1) + self.lookahead - self.length
        return self.read(stretch, first, self.start_of(stretch, last_step) + self.lookahead)

    def around(self, stretch: Stretch, centres: Sequence[int], kind: str) -> dict[str, Columns]:
        """A batch of windows centred on these grid indices, in one kind of movement."""
        first = centres[0] - self.length // 2
        signals = self.read(stretch, first, centres[-1] - self.length // 2 + self.length)
        picks = np.subtract(centres, centres[0])[:, None] + np.arange(self.length)
        return {
            wanted.name: signals[wanted.name][:, picks].swapaxes(0, 1)
            * np.float32(kind in (wanted.only_for or (kind,)))
            for wanted in self.contract.inputs
        }

    def read(self, stretch: Stretch, first: int, last: int) -> dict[str, Columns]:
        return {
            wanted.name: self._columns(stretch, wanted.name, first, last).take(rows, axis=0)
            for wanted, rows in zip(self.contract.inputs, self._channel_rows, strict=True)
        }

    def logits(self, model: Model, stretch: Stretch, first_step: int, last_step: int) -> Floats:
        """Scores for the needed labels, in that order: shape (label, step)."""
        signals = self.along(stretch, first_step, last_step)
        if self.contract.slides:
            logits = run(model, {name: each[None] for name, each in signals.items()})["logits"][0]
        else:
            logits = run(model, self._cut(signals))["logits"].T
        return np.asarray(logits.take(self._label_rows, axis=0), dtype=float)

    def _columns(self, stretch: Stretch, name: str, first: int, last: int) -> Columns:
        frame = self.contract.frame
        if name == physiology.INPUT:
            # A model in the sensor's frame waits for nothing, so it sees other sensors late.
            delay = WAIT_SAMPLES if frame == "sensor" else 0
            columns = physiology.read_channels(self._body, first - delay, last - delay)
            columns[:, max(0, stretch.end(frame) - first) :] = 0
            return columns
        placement, *spares = BODY_PARTS[name]
        columns = stretch.read(frame, placement, first, last)
        for spare in filter(stretch.has, spares):
            columns = np.where(
                columns[PRESENT] > 0, columns, stretch.read(frame, spare, first, last)
            )
        return columns

    def _cut(self, signals: dict[str, Columns]) -> Tensors:
        return {
            name: sliding_window_view(signal, self.length, axis=1)[:, :: self.hop].swapaxes(0, 1)
            for name, signal in signals.items()
        }
