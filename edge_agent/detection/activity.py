"""Everything that follows from the activity model: spells, movements and exposure."""

import math

import numpy as np

from edge_agent.detection.arrays import log_softmax
from edge_agent.detection.bursts import SHORTEST, WALK, Burst, BurstFinder
from edge_agent.detection.exposure import ExposureMeter
from edge_agent.detection.found import Found, Walking
from edge_agent.detection.labels import LYING, OTHER, PHASES, POSTURES
from edge_agent.detection.moment import Moment
from edge_agent.detection.movements import MovementBuilder
from edge_agent.detection.posture import STEPS_PER_CELL, PostureDecoder, Spell
from edge_agent.detection.windows import Windows
from edge_agent.messages.events import Activity, ActivityLabel, Event
from edge_agent.sensing.resampling import RATE_HZ
from edge_agent.sensing.stretch import WAIT_SAMPLES, Stretch
from firmware_bridge.samples import TRUNK
from models_onnx.loader import Model

LABELS = (*POSTURES, *PHASES)
STEP_S = 0.2  # the decoders count in steps of this length
# A run of the model costs much the same for five steps as for one, and it is seconds behind anyway.
BATCH_SAMPLES = RATE_HZ


class ActivityDetector:
    def __init__(
        self,
        model: Model,
        windows: Windows,
        stretch: Stretch,
        movements: MovementBuilder,
        exposure: ExposureMeter,
    ) -> None:
        self._model, self._windows, self._stretch = model, windows, stretch
        self._movements, self._exposure = movements, exposure
        self._postures, self._bursts = PostureDecoder(), BurstFinder()
        self._moment = Moment(stretch)
        self._step = 0

    @property
    def current(self) -> ActivityLabel:
        return POSTURES[self._postures.likeliest if self._step >= STEPS_PER_CELL else OTHER]

    @property
    def is_calm(self) -> bool:
        return self._bursts.is_calm and self._movements.is_calm

    def use(self, model: Model, windows: Windows) -> list[Found]:
        """Carry on with this model. The spell so far is reported as the last one's work."""
        found = self._score_until(self._windows.steps_ready(self._stretch))
        spells = [self._activity(spell) for spell in self._postures.cut()]
        known_s = self._known_s(self._step)
        self._model, self._windows = model, windows
        return found + [(known_s, spell) for spell in spells]

    def advance(self) -> list[Found]:
        found = self._moment.stirrings()
        found += self._score_until(self._windows.steps_ready(self._stretch, BATCH_SAMPLES))
        if self._stretch.closed:
            found += self._from_bursts(self._bursts.close(self._step))
            found += [(self._known_s(self._step), event) for event in self.unreported()]
        return found

    def unreported(self) -> list[Event]:
        """The spells still in doubt and any walk still going on, as they now seem."""
        return [*map(self._activity, self._postures.unreported()), *self._movements.unreported()]

    def _score_until(self, last: int) -> list[Found]:
        if last <= (first := self._step):
            return []
        self._step = last
        logits = self._windows.logits(self._model, self._stretch, first, last)
        log_postures = log_softmax(logits[: len(POSTURES)])
        postures, phases = np.exp(log_postures), np.exp(log_softmax(logits[len(POSTURES) :]))

        found = self._from_bursts(self._bursts.push(postures, phases))
        for cell, spell in self._postures.push(log_postures, phases):
            found.append((self._known_s(cell * STEPS_PER_CELL), self._activity(spell)))
        trunk = self._stretch.read("body", TRUNK, self._index(first), self._index(last))
        for steps, doing in self._moment.doings(first, postures, phases, trunk):
            found.append((self._known_s(steps), doing))
        off_feet = postures[LYING] + postures[OTHER]
        for steps, exposure in self._exposure.push(self._index(first) / RATE_HZ, trunk, off_feet):
            found.append((self._known_s(first + steps), exposure))
        return found

    def _from_bursts(self, bursts: list[tuple[int, Burst]]) -> list[Found]:
        found: list[Found] = []
        for steps, burst in bursts:
            known_s, span = (
                self._known_s(steps),
                (self._index(burst.first), self._index(burst.last)),
            )
            if burst.ongoing:
                found.append((known_s, Walking(self._index(burst.last - SHORTEST[WALK]) / RATE_HZ)))
            found += [(known_s, message) for message in self._movements.push(burst, *span)]
        return found

    def _activity(self, spell: Spell) -> Activity:
        start_s, end_s = (self._index(cell * STEPS_PER_CELL) / RATE_HZ for cell in spell[1:])
        return Activity(start_s, end_s, POSTURES[spell.posture], self._model.name)

    def _index(self, step: int) -> int:
        return self._windows.start_of(self._stretch, step)

    def _known_s(self, steps: int) -> float:
        batches = math.ceil((steps * self._windows.hop + self._windows.lookahead) / BATCH_SAMPLES)
        needed = self._stretch.first + batches * BATCH_SAMPLES + WAIT_SAMPLES
        return (min(needed, self._stretch.end("sensor")) - 1) / RATE_HZ
