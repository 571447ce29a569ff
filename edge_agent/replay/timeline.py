"""The protective model's attention over recorded signal, at any moment."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from edge_agent.messages.frames import Focus
from edge_agent.replay.rerun import readings
from edge_agent.sensing.mounting import Mounting
from firmware_bridge.errors import LissomError
from firmware_bridge.samples import Samples
from models_onnx.loader import Models

# Readings further apart than this have a gap between them.
GAP_S = 1.0


class ReplayError(LissomError):
    """There is nothing to listen to."""


class Timeline:
    """Attention at any moment from `start_s` to `end_s`, on the clock of the samples."""

    def __init__(self, focuses: Iterable[Focus]) -> None:
        if not (ordered := sorted(focuses, key=lambda focus: focus.t)):
            raise ReplayError("There is no movement from the lower back in that time: try another.")
        self.parts = tuple(ordered[0].shares)
        self.start_s, self.end_s = ordered[0].t, ordered[-1].t
        self._times_s = np.array([focus.t for focus in ordered])
        self._values = np.array([[*focus.shares.values(), focus.strength] for focus in ordered])

    @classmethod
    def of_signal(
        cls,
        spans: Iterable[Sequence[Samples]],
        models: Models,
        mounting: Mounting | None = None,
        first_s: float = -math.inf,
        last_s: float = math.inf,
    ) -> "Timeline":
        """Each span holds the samples that cover one time, as `Monitor.feed` takes them.

        What lies before `first_s` is skimmed, to learn how the sensor was worn.
        """
        if not models.protective.card.attention:
            raise ReplayError("This protective model has no attention to play: use another.")
        focuses = readings(spans, models, mounting or Mounting(), first_s, last_s)
        return cls(focus for focus in focuses if first_s <= focus.t <= last_s)

    def at(self, t: float) -> Focus:
        """Between readings it is interpolated. In a gap, nothing has any strength."""
        after = min(int(np.searchsorted(self._times_s, t)), len(self._times_s) - 1)
        around = slice(max(after - 1, 0), after + 1)
        times_s = self._times_s[around]
        *shares, strength = (float(np.interp(t, times_s, each)) for each in self._values[around].T)
        in_gap = np.ptp(times_s) > GAP_S and times_s[0] < t < times_s[-1]
        return Focus(t, dict(zip(self.parts, shares, strict=True)), 0.0 if in_gap else strength)
