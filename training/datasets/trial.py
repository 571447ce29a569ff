"""The one in-memory form of labelled data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from firmware_bridge.errors import LissomError
from firmware_bridge.samples import Chunk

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
class Trial:
    """One recording of one person.

    Signals are turned to the nominal body axes (x up, y right, z forward), which is right only
    to within how the sensor happened to sit.

    Attributes:
        chunks: The lower back or waist first, then any other placement, on the same times.
        activities: What the person was doing. Time that no span covers is unlabelled.
        movements: Bends and transfers. `none` spans are known to hold none; the rest is unknown.
        balance: `falling` (loss of balance up to the impact) and `stumble`.
    """

    dataset: str
    person: str
    task: str
    role: Role
    chunks: tuple[Chunk, ...]
    activities: Spans = ()
    movements: Spans = ()
    balance: Spans = ()

    @property
    def trunk(self) -> Chunk:
        return self.chunks[0]

    @property
    def duration_s(self) -> float:
        return float(self.trunk.time_s[-1] - self.trunk.time_s[0])


@dataclass(frozen=True)
class Dataset:
    name: str
    citation: str
    terms: str
    load: Callable[[Path], list[Trial]]


def assign_roles(people: Iterable[str]) -> dict[str, Role]:
    """Deal people out in name order, so that nobody's results decide their side."""
    pattern: tuple[Role, ...] = (
        *("train", "test", "train", "choose"),
        *("train", "test", "train", "train"),
        *("choose", "test", "train", "train"),
    )
    return {name: pattern[i % len(pattern)] for i, name in enumerate(sorted(set(people)))}


def files_in(folder: Path, pattern: str) -> list[Path]:
    if not (files := sorted(folder.glob(pattern))):
        raise DatasetError(f"No {pattern} in {folder}: unpack the dataset there.")
    return files
