"""Removing an accelerometer's offset, which would otherwise be warped along with the movement."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from firmware_bridge.samples import GRAVITY_MPS2, Chunk, Floats
from training.datasets.trial import Trial

STILL_SAMPLES = 100
STILL_MPS2 = 0.25
PULL_TO_ZERO = 0.05


def calibrated(trials: Sequence[Trial]) -> list[Trial]:
    """Shift each person's trunk sensor so that it reads 1 g whenever it is still."""
    still: dict[tuple[str, str], list[Floats]] = defaultdict(list)
    for trial in trials:
        still[trial.dataset, trial.person].append(_still_readings_mps2(trial.trunk))
    offsets = {person: _offset_mps2(np.concatenate(rows)) for person, rows in still.items()}
    return [
        replace(
            trial,
            chunks=(_shifted(trial.trunk, offsets[trial.dataset, trial.person]), *trial.chunks[1:]),
        )
        for trial in trials
    ]


def _shifted(chunk: Chunk, offset_mps2: Floats) -> Chunk:
    return replace(chunk, acc_mps2=chunk.acc_mps2 - offset_mps2)


def _still_readings_mps2(chunk: Chunk) -> Floats:
    blocks = chunk.acc_mps2[: len(chunk) // STILL_SAMPLES * STILL_SAMPLES].reshape(
        -1, STILL_SAMPLES, 3
    )
    return np.asarray(blocks.mean(axis=1)[blocks.std(axis=1).max(axis=1) < STILL_MPS2])


def _offset_mps2(readings_mps2: Floats) -> Floats:
    def errors(offset_mps2: Floats) -> Floats:
        off_sphere = np.linalg.norm(readings_mps2 - offset_mps2, axis=1) - GRAVITY_MPS2
        # The pull settles directions in which the person was never seen still.
        return np.append(off_sphere / np.sqrt(max(1, len(off_sphere))), PULL_TO_ZERO * offset_mps2)

    return np.asarray(least_squares(errors, np.zeros(3)).x)
