"""A study in figures, as plain JSON values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from firmware_bridge.samples import Floats
from training.datasets.label_rules import UNLABELLED, labels_at
from training.datasets.study import Study
from training.datasets.trial import DatasetError, Trial
from training.inspection.agreement import Agreement, agreement, coincidences
from training.inspection.channels import Group, groups_of
from training.views.examples import examples_of, fullest_view, views_of

TICK_S = 0.05  # labels are compared this often


class Person(TypedDict):
    recordings: int
    duration_s: float
    labelled_s: dict[str, float]  # of the target


class LabelSet(TypedDict):
    labelled_s: dict[str, float]
    unlabelled_s: float
    raters: dict[str, dict[str, float]]  # the seconds that each gave each class
    agreement: Agreement | None


class Channel(TypedDict):
    group: str
    name: str
    least: float | None
    mean: float | None
    most: float | None
    missing_share: float  # of the recordings that have it
    recordings: int


class Summary(TypedDict):
    name: str
    citation: str
    terms: str
    recordings: int
    duration_s: float
    views: list[str]
    target: str
    examples: dict[str, int]  # of each class, in the first view
    people: dict[str, Person]
    label_sets: dict[str, LabelSet]
    conditions: dict[str, list[str]]
    channels: list[Channel]
    notes: list[str]
    faults: list[str]


def summarise(study: Study) -> Summary:
    by_person = defaultdict(list)
    for trial in sorted(study.trials, key=lambda trial: trial.person):
        by_person[trial.person].append(trial)
    people: dict[str, Person] = {
        person: {
            "recordings": len(trials),
            "duration_s": sum(trial.duration_s for trial in trials),
            "labelled_s": _label_set(study, study.target, [trials])["labelled_s"],
        }
        for person, trials in by_person.items()
        if study.label_sets
    }
    examples, cautions = _examples(study)
    return {
        "name": study.name,
        "citation": study.citation,
        "terms": study.terms,
        "recordings": len(study.trials),
        "duration_s": sum(trial.duration_s for trial in study.trials),
        "views": list(views_of(study)),
        "target": study.target,
        "examples": examples,
        "people": people,
        "label_sets": {n: _label_set(study, n, [*by_person.values()]) for n in study.label_sets},
        "conditions": _conditions(study.trials),
        "channels": list(_channels(study.trials)),
        "notes": [*study.notes, *cautions],
        "faults": list(study.faults),
    }


def _ticks_s(trial: Trial) -> Floats:
    """Over the time that examples may come from."""
    spans = [span[:2] for span in trial.instances] or [(trial.time_s[0], trial.time_s[-1])]
    return np.sort(np.concatenate([np.arange(a + TICK_S / 2, b, TICK_S) for a, b in spans]))


def _label_set(study: Study, name: str, people: Sequence[Sequence[Trial]]) -> LabelSet:
    classes = study.label_sets[name]
    # The last count is of the unlabelled.
    agreed = np.zeros(len(classes) + 1)
    raters: dict[str, Floats] = defaultdict(lambda: np.zeros(len(classes) + 1))
    met = np.zeros((len(people), len(classes), len(classes)))
    for person, trials in enumerate(people):
        for trial in trials:
            ticks_s, ratings = _ticks_s(trial), trial.ratings.get(name, {})
            opinions = (trial.labels.get(name, ()), *ratings.values())
            votes = np.array([labels_at(ticks_s, spans, classes) for spans in opinions])
            for counts, labels in zip([agreed, *(raters[r] for r in ratings)], votes, strict=True):
                counts += np.bincount(labels % len(counts), minlength=len(counts))
            met[person] += coincidences(votes[1:], len(classes))

    def seconds(counts: Floats) -> dict[str, float]:
        return dict(zip(classes, (counts[:UNLABELLED] * TICK_S).round(2).tolist(), strict=True))

    return {
        "labelled_s": seconds(agreed),
        "unlabelled_s": round(float(agreed[UNLABELLED]) * TICK_S, 2),
        "raters": {rater: seconds(counts) for rater, counts in sorted(raters.items())},
        "agreement": agreement(list(met)),
    }


def _examples(study: Study) -> tuple[dict[str, int], list[str]]:
    if not study.label_sets or study.faults or not (views := views_of(study)):
        return {}, []
    try:
        examples = examples_of(study, fullest_view(study, views))
    except DatasetError as error:
        return {}, [str(error)]
    counts = Counter(examples.labels.tolist())
    cautions = [
        f"{'Only one person has' if people else 'Nobody has'} an example of {label}, so it cannot "
        "be both learnt and tested."
        for index, label in enumerate(study.classes)
        if len(study.people) > 1
        if (people := len(set(examples.people[examples.labels == index]))) < 2
    ]
    cautions += ["One person cannot be both learnt from and left out."] * (len(study.people) == 1)
    return {label: counts[index] for index, label in enumerate(study.classes)}, cautions


def _conditions(trials: Sequence[Trial]) -> dict[str, list[str]]:
    values = defaultdict(set)
    for trial in trials:
        exercises = (("exercise", span.label) for span in trial.instances)
        for condition, value in (("task", trial.task), *trial.conditions.items(), *exercises):
            values[condition].add(value)
    return {condition: sorted(seen) for condition, seen in values.items() if len(seen) > 1}


def _channels(trials: Sequence[Trial]) -> Iterator[Channel]:
    tallies = defaultdict(list)
    for group in (group for trial in trials for group in groups_of(trial)):
        for name, tally in zip(group.names, _tallies(group), strict=True):
            tallies[group.title, name].append(tally)
    for (title, name), rows in tallies.items():
        least, most, total, seen, expected = np.array(rows).T
        known = bool(seen.sum())
        yield {
            "group": title,
            "name": name,
            "least": float(np.fmin.reduce(least)) if known else None,
            "mean": float(total.sum() / seen.sum()) if known else None,
            "most": float(np.fmax.reduce(most)) if known else None,
            "missing_share": float(1 - seen.sum() / expected.sum()),
            "recordings": len(rows),
        }


def _tallies(group: Group) -> Floats:
    values = group.values
    expected = np.full(values.shape[1], len(values) + group.unrecorded)
    ends = np.fmin.reduce(values), np.fmax.reduce(values)
    return np.column_stack(
        [*ends, np.nansum(values, axis=0), np.isfinite(values).sum(axis=0), expected]
    )
