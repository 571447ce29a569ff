"""What is analysed: captures, a study's repetitions, or stretches of either."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.samples import Floats
from training.analysis.errors import AnalysisError
from training.analysis.kinematics import whole_body
from training.arithmetic import mean_of_seen
from training.captures.capture import Capture
from training.datasets.study import Study
from training.datasets.trial import Span, Trial
from training.skeleton.angles import rightwards
from training.skeleton.joints import JOINTS, skeleton_of

UNLABELLED = "movement"


@dataclass(frozen=True)
class Movement:
    """One span of a trial.

    Attributes:
        conditions: The trial's, with each label that covers most of the span.
    """

    name: str
    trial: Trial
    span: Span
    skeleton: Capture
    conditions: Mapping[str, str]

    @property
    def person(self) -> str:
        return self.trial.person


class Joined(NamedTuple):
    """Movements end to end, with a frame of nothing between them."""

    skeleton: Capture
    names: NDArray[np.str_]  # of each frame's movement; empty between two
    time_s: Floats  # on that movement's own clock


def names_of(paths: Sequence[Path]) -> list[str]:
    """Their stems, or as they were typed where those are alike."""
    stems = [path.absolute().stem for path in paths]
    counts = Counter(stems)
    return [s if counts[s] == 1 else str(path) for s, path in zip(stems, paths, strict=True)]


def study_of_captures(skeletons: Mapping[Path, Capture]) -> Study:
    """Each is a person of its own, named after its file."""
    trials = []
    for name, skeleton in zip(names_of([*skeletons]), skeletons.values(), strict=True):
        labels = {UNLABELLED: (Span(-np.inf, np.inf, UNLABELLED),)}
        trials.append(Trial("", name, UNLABELLED, skeleton=skeleton, labels=labels, name=name))
    name = trials[0].name if len(trials) == 1 else "captures"
    return Study(name, tuple(trials), {UNLABELLED: (UNLABELLED,)}, UNLABELLED, "", "")


def movements_of(study: Study, split_s: float | None = None) -> list[Movement]:
    """Each repetition, or each whole trial that marks none, cut into stretches if asked."""
    movements: list[Movement] = []
    for trial in study.trials:
        if trial.skeleton is not None:
            movements += _movements_in(trial, trial.skeleton, split_s)
    if not movements:
        raise AnalysisError(f"{study.name} has no motion capture of two frames or more.")
    names = Counter(movement.name for movement in movements)
    return [m if names[m.name] == 1 else replace(m, name=f"{m.person}/{m.name}") for m in movements]


def _movements_in(trial: Trial, body: Capture, split_s: float | None) -> Iterator[Movement]:
    whole = Span(body.start_s, body.start_s + len(body) / body.rate_hz, trial.task)
    spans = [part for span in trial.instances or (whole,) for part in _parts(span, split_s)]
    stem, dot, suffix = (name := trial.name or trial.task).rpartition(".")
    name = stem if dot and trial.dataset and suffix[:1].isalpha() else name
    for span in spans:
        edges = np.round((np.array(span[:2]) - body.start_s) * body.rate_hz)
        first, last = np.clip(edges, 0, len(body)).astype(int)
        if last - first < 2:
            continue
        start_s = body.start_s + first / body.rate_hz
        cut = replace(body, positions_m=body.positions_m[first:last], start_s=start_s)
        conditions = {**trial.conditions, **({"exercise": span.label} if trial.instances else {})}
        yield Movement(
            name if len(spans) == 1 else f"{name}@{start_s:g}s",
            trial,
            span,
            cut,
            conditions | dict(_labels_over(trial, span)),
        )


def _parts(span: Span, split_s: float | None) -> list[Span]:
    """What is left over goes to the last, unless it is half a stretch or more."""
    if not split_s:
        return [span]
    count = max(1, round((span.end_s - span.start_s) / split_s))
    starts_s = [span.start_s + number * split_s for number in range(count)]
    return [
        Span(a, b, span.label) for a, b in zip(starts_s, [*starts_s[1:], span.end_s], strict=True)
    ]


def _labels_over(trial: Trial, span: Span) -> Iterator[tuple[str, str]]:
    for label_set, spans in trial.labels.items():
        covered_s: dict[str, float] = {}
        for each in spans:
            covered_s[each.label] = covered_s.get(each.label, 0) + each.overlap_s(*span[:2])
        for label, seconds in covered_s.items():
            if 2 * seconds > span.end_s - span.start_s:
                yield label_set, label


def joined(movements: Sequence[Movement]) -> Joined:
    """Each is moved to stand at the origin and face +y, on average, so that they can be pooled."""
    if len(rates_hz := sorted({movement.skeleton.rate_hz for movement in movements})) > 1:
        rates = " and ".join(f"{rate_hz:g}" for rate_hz in rates_hz[:2])
        raise AnalysisError(f"Captures at {rates} Hz cannot be pooled: take one rate at a time.")
    joints = [joint for joint in JOINTS if any(joint in m.skeleton.names for m in movements)]
    columns = [JOINTS.index(joint) for joint in joints]
    positions_m, names, times_s = [], [], []
    for movement in movements:
        placed_m = _at_the_origin(whole_body(movement.skeleton), movement.skeleton.flat)
        positions_m += [placed_m[:, columns], np.full((1, len(joints), 3), np.nan)]
        names += [np.full(len(placed_m), movement.name), np.array([""])]
        times_s += [movement.skeleton.time_s, np.zeros(1)]
    skeleton = skeleton_of(np.concatenate(positions_m[:-1]), rates_hz[0], joints)
    skeleton = replace(skeleton, flat=all(movement.skeleton.flat for movement in movements))
    return Joined(skeleton, np.concatenate(names[:-1]), np.concatenate(times_s[:-1]))


def _at_the_origin(body: Capture, flat: bool) -> Floats:
    right = np.nan_to_num(rightwards(body)) @ (1, 1j, 0)
    # Doubled, the angles of a walk there and back agree, and do not cancel.
    heading = 0.0 if flat else float(np.angle((right**2).sum())) / 2
    heading += np.pi * (not flat and (right.sum() * np.exp(-1j * heading)).real < 0)
    cos, sin = np.cos(heading), np.sin(heading)
    feet_m = np.concatenate([body["left_ankle"], body["right_ankle"]])
    base_m = feet_m if np.isfinite(feet_m).any() else body.positions_m.reshape(-1, 3)
    centre_m = np.nan_to_num(mean_of_seen(base_m)) * (1, 1, 0)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return np.asarray((body.positions_m - centre_m) @ turn)
