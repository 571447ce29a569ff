"""Telling who moved, in a condition that nobody was seen in (D2.1 2.1.6).

Departures: the report leaves out the condition only for the person who is tested, and here it is
left out for everyone; sections are equal shares of the time, since a squat has no straights and
curves. No setting is tuned: the forest is the lab's, with its defaults.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from firmware_bridge.samples import Floats
from training.analysis.kinematics import whole_body
from training.analysis.movements import Movement
from training.arithmetic import length, mean_of_seen, ratio
from training.examples import Examples, Layout
from training.learning.forest import ForestLearner
from training.skeleton.angles import angles_rad
from training.skeleton.joints import BONES

FRAMES = 120  # which two, three, four, five or six sections share evenly
SHUFFLES = 9999


@dataclass(frozen=True)
class Identification:
    """Each of a condition's values is left out in turn.

    Attributes:
        evidence: `angles` is the joint angles and their speeds. `changes` takes each repetition's
            mean from its angles, and with it build and where the markers were stuck. `body_size` is
            the lengths of the bones, and no movement at all.
        accuracy: The mean over people of the share of their movements that were named rightly.
        p: Against giving each person's movements to somebody at random.
        sections: The fall in accuracy when each section is shuffled among the tested movements.
    """

    left_out: str
    evidence: str
    accuracy: float
    chance: float
    p: float
    people: int
    movements: int
    sections: tuple[float, ...]


def identify(
    movements: Sequence[Movement],
    conditions: Sequence[str],
    sections: int = 4,
    effort: float = 1.0,
) -> Iterator[Identification]:
    """Nothing for a condition unless two people or more were each seen in two of its values."""
    people, labels = np.unique([movement.person for movement in movements], return_inverse=True)
    for evidence, signals in _evidence(movements).items():
        channels = tuple(f"{number}.{evidence}" for number in range(signals.shape[1]))
        layout = Layout("signals", channels, signals.shape[2], None, tuple(people), {}, {}, {})
        names = np.array([movement.name for movement in movements])
        examples = Examples(layout, signals.astype(np.float32), labels, people[labels], names)
        learner = ForestLearner("forest", 1 if evidence == "body_size" else sections)
        for condition in conditions:
            values = np.array([movement.conditions.get(condition, "") for movement in movements])
            confusion, falls = np.zeros((len(people), len(people))), []
            for value in np.unique(values[values != ""]):
                known = (values != value) & (values != "")
                tested = examples.take((values == value) & np.isin(labels, labels[known]))
                if len(set(tested.labels)) < 2:
                    continue
                forest = learner.fit(examples.take(known), {}, seed=0, effort=effort)
                named = forest.predict(tested.signals).probabilities.argmax(axis=1)
                np.add.at(confusion, (tested.labels, named), 1)
                if learner.sections > 1:
                    falls.append(list(forest.importance(tested, seed=0).values()))
            if confusion.any():
                yield _scored(condition, evidence, confusion, falls)


def _evidence(movements: Sequence[Movement]) -> dict[str, Floats]:
    """Each as (movement, channel, frame). What was never seen in a movement is zero there."""
    angles, speeds, sizes = [], [], []
    for movement in movements:
        body = whole_body(movement.skeleton)
        stretched_rad = np.array([_stretched(angle) for angle in angles_rad(body).T])
        step_s = (len(body) - 1) / body.rate_hz / (FRAMES - 1)
        angles.append(stretched_rad)
        speeds.append(np.gradient(stretched_rad, step_s, axis=1))
        sizes.append([mean_of_seen(length(body[start] - body[end])) for start, end in BONES])
    changes = angles - np.mean(angles, axis=2, keepdims=True)
    return {
        "angles": np.concatenate([angles, speeds], axis=1),
        "changes": np.concatenate([changes, speeds], axis=1),
        "body_size": np.nan_to_num(sizes)[..., None].repeat(FRAMES, axis=2),
    }


def _stretched(values: Floats) -> Floats:
    if not len(seen := np.flatnonzero(np.isfinite(values))):
        return np.zeros(FRAMES)
    return np.interp(np.linspace(0, len(values) - 1, FRAMES), seen, values[seen])


def _scored(
    condition: str, evidence: str, confusion: Floats, falls: list[list[float]]
) -> Identification:
    """People are shuffled, not movements: one person's repetitions are much alike."""
    tested = np.flatnonzero(confusion.any(axis=1))
    shares = ratio(confusion, confusion.sum(axis=1, keepdims=True))
    accuracy = float(shares[tested, tested].mean())
    others = np.random.default_rng(0).permuted(np.tile(tested, (SHUFFLES, 1)), axis=1)
    as_good = (shares[tested, others].mean(axis=1) >= accuracy - 1e-12).sum()
    return Identification(
        condition,
        evidence,
        accuracy,
        chance=1 / len(tested),
        p=float(1 + as_good) / (1 + SHUFFLES),
        people=len(tested),
        movements=int(confusion.sum()),
        sections=tuple(np.mean(falls, axis=0).tolist()) if falls else (),
    )
