"""Joining clips end to end."""

from collections.abc import Sequence

import numpy as np

from firmware_bridge.samples import Floats
from training.datasets.trial import Span
from training.motion.clip import Clip
from training.motion.motion import Motion, up_of

FADE_S = (0.3, 0.9)


def spliced(parts: Sequence[Clip], rng: np.random.Generator) -> Clip:
    """One clip of the trunk, each part fading into the next."""
    rate_hz = parts[0].trunk.rate_hz
    rows = np.zeros((0, 6))
    activities: list[Span] = []
    movements: list[Span] = []
    for part in parts:
        motion = part.trunk
        turn_radps = np.zeros(len(motion)) if motion.turn_radps is None else motion.turn_radps
        added = np.column_stack([motion.tilt_rad, motion.level_acc_mps2, turn_radps])
        fade = min(len(rows), len(added) // 3, round(rng.uniform(*FADE_S) * rate_hz))
        start = len(rows) - fade
        share = ramp(np.linspace(0, 1, fade))
        added[:fade] = added[:fade] * share + rows[start:] * (1 - share)
        rows = np.vstack([rows[:start], added])
        for spans, own in ((activities, part.activities), (movements, part.movements)):
            spans += (Span(a + start / rate_hz, b + start / rate_hz, label) for a, b, label in own)
    # Where labels overlap the later one counts, so movements go after the time that holds none.
    movements.sort(key=lambda span: span.label != "none")
    has_gyro = all(part.trunk.turn_radps is not None for part in parts)
    trunk = Motion(rate_hz, up_of(rows[:, :2]), rows[:, 2:5], rows[:, 5] if has_gyro else None)
    return Clip(trunk, None, (*activities,), (*movements,))


def ramp(share: Floats) -> Floats:
    """A smooth rise from 0 to 1, as a column."""
    share = np.clip(share, 0, 1)[:, None]
    return share * share * (3 - 2 * share)
