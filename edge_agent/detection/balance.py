"""Loss of balance and falls, from the lower back in its own axes, with no delay."""

import numpy as np
from numpy.typing import NDArray

from edge_agent.detection.arrays import logit, sigmoid
from edge_agent.detection.found import Found
from edge_agent.detection.windows import Windows
from edge_agent.messages.events import Fall, Unsteady
from edge_agent.sensing.resampling import RATE_HZ
from edge_agent.sensing.stretch import Stretch
from edge_agent.sensing.track import ACC, LAG
from firmware_bridge.samples import GRAVITY_MPS2, TRUNK, Floats
from models_onnx.loader import Model

LABELS = ("falling", "stumble", "fallen")

# The model sleeps until the force on the sensor leaves this band, and stays awake for a while.
CALM_G = (0.88, 1.2)
AWAKE_S = 4.0
UNSTEADY_PAUSE_S = 2.0
FALL_PAUSE_S = 8.0
IMPACT_SEARCH_S = 2.8
LAST_MOMENTS_S, IMPACT_G, LANDING_SAMPLES = 2.2, 1.8, 5


class BalanceDetector:
    def __init__(self, model: Model, windows: Windows, stretch: Stretch) -> None:
        self._windows, self._stretch = windows, stretch
        self._next_step = 0
        self._awake_until = self._unsteady_from = self._fall_from = 0
        self.use(model, windows)

    @property
    def is_calm(self) -> bool:
        return self._next_step >= max(self._awake_until, self._fall_from)

    def use(self, model: Model, windows: Windows) -> None:
        """Carry on from the same sample, whatever this model's hop."""
        marks = (self._next_step, self._awake_until, self._unsteady_from, self._fall_from)
        self._next_step, self._awake_until, self._unsteady_from, self._fall_from = (
            step * self._windows.hop // windows.hop for step in marks
        )
        self._model, self._windows = model, windows
        self._thresholds = np.array([[logit(model.card.thresholds[label])] for label in LABELS])

    def advance(self) -> list[Found]:
        first, last = self._next_step, self._windows.steps_ready(self._stretch)
        if self._stretch.closed and self._ends_on_an_impact():
            # Landing on the sensor may be what silenced it, so judge as if the wearer lay still.
            last += self._steps(LAST_MOMENTS_S)
        if last <= first:
            return []
        self._next_step = last
        events: list[Found] = []
        for start, end in self._awake(first, last):
            logits = self._windows.logits(self._model, self._stretch, first + start, first + end)
            over = logits >= self._thresholds
            for i in sorted(set(over.nonzero()[1].tolist())):
                events += self._raise(first + start + i, over[:, i], sigmoid(logits[:, i]))
        return events

    def _ends_on_an_impact(self) -> bool:
        end = self._stretch.end("sensor")
        since = max(self._stretch.first, end - round(LAST_MOMENTS_S * RATE_HZ))
        warned = self._unsteady_from > max(0, self._next_step - self._steps(1))
        return warned and bool(
            (self._force_g(since, max(since, end - LANDING_SAMPLES)) > IMPACT_G).any()
        )

    def _awake(self, first: int, last: int) -> list[tuple[int, int]]:
        """The runs of steps to score, counted from the first."""
        start, end = (self._windows.start_of(self._stretch, step) for step in (first, last))
        force_g = self._force_g(start, end)
        jolts = ((force_g < CALM_G[0]) | (force_g > CALM_G[1])).nonzero()[0] // self._windows.hop
        awake_steps = self._steps(AWAKE_S)
        starts, ends = [0], [self._awake_until - first]
        for jolt in jolts.tolist():
            if jolt > ends[-1]:
                starts.append(jolt)
                ends.append(jolt)
            ends[-1] = jolt + awake_steps
        self._awake_until = first + ends[-1]
        return [(a, min(b, last - first)) for a, b in zip(starts, ends, strict=True) if b > a]

    def _raise(self, step: int, over: NDArray[np.bool_], scores: Floats) -> list[Found]:
        newest = self._windows.start_of(self._stretch, step + 1) + self._windows.lookahead - 1
        beyond = newest >= self._stretch.end("sensor")
        since = max(self._stretch.first, newest - round(IMPACT_SEARCH_S * RATE_HZ))
        newest = min(newest, self._stretch.end("sensor") - 1)
        now_s = newest / RATE_HZ
        lag_s = float(self._stretch.read("sensor", TRUNK, newest, newest + 1)[LAG, 0])
        # Rounded up, so that the sample it names is never cut off by its own time stamp.
        raised_s = float(np.ceil((now_s + lag_s) * 1000 - 0.01) / 1000)
        events: list[Found] = []
        if over[:2].any() and not beyond and step >= self._unsteady_from:
            score = round(float(scores[:2][over[:2]].max()), 6)
            events.append((now_s, Unsteady(now_s, raised_s, score, self._model.name)))
            self._unsteady_from = step + self._steps(UNSTEADY_PAUSE_S)
        if over[2] and step >= self._fall_from:
            since = min(since, newest)
            impact_s = (since + int(self._force_g(since, newest + 1).argmax())) / RATE_HZ
            score = round(float(scores[2]), 6)
            events.append((now_s, Fall(impact_s, raised_s, score, self._model.name)))
            self._fall_from = step + self._steps(FALL_PAUSE_S)
        return events

    def _force_g(self, first: int, last: int) -> NDArray[np.float32]:
        acc_mps2 = self._stretch.read("sensor", TRUNK, first, last)[ACC]
        return np.asarray(np.sqrt((acc_mps2 * acc_mps2).sum(axis=0)) / GRAVITY_MPS2)

    def _steps(self, seconds: float) -> int:
        return round(seconds * RATE_HZ / self._windows.hop)
