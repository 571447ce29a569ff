"""The one in-memory form of labelled data."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from firmware_bridge.errors import LissomError
from firmware_bridge.samples import Chunk, Floats
from training.captures.capture import Capture

Role = Literal["train", "choose", "test"]


class DatasetError(LissomError):
    """A dataset is not where, or not how, its publisher laid it out."""


class Span(NamedTuple):
    start_s: float
    end_s: float
    label: str

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2

    def overlap_s(self, start_s: float, end_s: float) -> float:
        return max(0.0, min(self.end_s, end_s) - max(self.start_s, start_s))


Spans = tuple[Span, ...]


@dataclass(frozen=True)
class Channels:
    """Signals of one kind that are neither a skeleton nor an IMU, at a regular rate.

    Attributes:
        modality: `emg` is a rectified envelope. `angles` and `energies` are the papers' 13 ready
            made, named and ordered as in `skeleton.angles.ANGLES`. Any other is passed on as it is.
        names: With `left` or `right` as a word, where they have a side.
        values: Shape (time, channel), NaN where missing.
    """

    modality: str
    names: tuple[str, ...]
    values: Floats
    rate_hz: float
    start_s: float = 0.0

    @property
    def time_s(self) -> Floats:
        return self.start_s + np.arange(len(self.values)) / self.rate_hz


@dataclass(frozen=True)
class Trial:
    """One recording of one person, with all its signals and labels on one clock.

    Attributes:
        role: Its side when the shipped models are built.
        chunks: IMUs, the lower back or waist first. They are turned to the nominal body axes
            (x up, y right, z forward), which is right only to within how the sensor sat.
        activities: What the person was doing. Time that no span covers is unlabelled.
        movements: Bends and transfers. `none` spans are known to hold none; the rest is unknown.
        balance: `falling` (loss of balance up to the impact) and `stumble`.
        skeleton: Joint centres, named as in `skeleton.joints.JOINTS`.
        labels: The agreed spans of each label set. Time that no span covers is unlabelled.
        ratings: For each label set, each rater's own spans.
        instances: Repetitions, each labelled with its exercise. No example crosses from one into
            the next, or comes from outside them. With none, the whole trial is one.
        conditions: Whatever else trials may be grouped by, such as the site or the day.
        name: The file or folder that it came from.
    """

    dataset: str
    person: str
    task: str
    role: Role = "train"
    chunks: tuple[Chunk, ...] = ()
    activities: Spans = ()
    movements: Spans = ()
    balance: Spans = ()
    skeleton: Capture | None = None
    signals: tuple[Channels, ...] = ()
    labels: Mapping[str, Spans] = field(default_factory=dict)
    ratings: Mapping[str, Mapping[str, Spans]] = field(default_factory=dict)
    instances: Spans = ()
    conditions: Mapping[str, str] = field(default_factory=dict)
    name: str = ""

    @property
    def trunk(self) -> Chunk:
        return self.chunks[0]

    @property
    def time_s(self) -> Floats:
        """The sample times of its skeleton, or else its first IMU, or else its first signal."""
        sources = (self.skeleton, *self.chunks, *self.signals)
        return next(source.time_s for source in sources if source is not None)

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1] - self.time_s[0])

    def channels(self, modality: str) -> Channels | None:
        return next((some for some in self.signals if some.modality == modality), None)


@dataclass(frozen=True)
class Dataset:
    name: str
    citation: str
    terms: str
    load: Callable[[Path], list[Trial]]


def assign_roles(people: Iterable[str], shipped: Collection[str] = ()) -> dict[str, Role]:
    """Deal people out in name order, so that nobody's results decide their side.

    Those whom the `shipped` models were built with are dealt apart from the rest. A download with
    more or fewer people then puts nobody whom those models learnt from on the test side.
    """
    pattern: tuple[Role, ...] = (
        *("train", "test", "train", "choose"),
        *("train", "test", "train", "train"),
        *("choose", "test", "train", "train"),
    )
    return {
        name: pattern[i % len(pattern)]
        for group in (shipped, set(people).difference(shipped))
        for i, name in enumerate(sorted(group))
    }


def files_in(folder: Path, pattern: str) -> list[Path]:
    if not (files := sorted(folder.glob(pattern))):
        raise DatasetError(f"No {pattern} in {folder}: unpack the dataset there.")
    return files
