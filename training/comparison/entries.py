"""From the names that a user typed to the rows of a comparison."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from firmware_bridge.errors import LissomError
from training.comparison.noise import Noise
from training.comparison.plan import Entry
from training.datasets.study import Cutting, Study
from training.examples import Examples, View
from training.learning import catalogue
from training.learning.grid import offering
from training.learning.learner import Learner
from training.views.examples import examples_of, fullest_view, views_of

Wanted = tuple[Learner, str | None]  # with the view that it was given, if any


def wanted_from(texts: Sequence[str], grid: Sequence[str] = ()) -> list[Wanted]:
    """Each text is one or more of NAME or NAME:VIEW, between commas. With none, all are wanted."""
    typed = [item.partition(":") for text in texts for item in text.split(",") if item.strip()]
    typed = typed or [(name, "", "") for name in catalogue.NAMES]
    learners = offering([catalogue.learner(name) for name, _, _ in typed], grid)
    views = [view.strip().lower() or None for _, _, view in typed]
    return list(zip(learners, views, strict=True))


def entries_of(
    study: Study,
    wanted: Sequence[Wanted],
    view: View | None,
    cutting_of: Callable[[View], Cutting],
    noises: Sequence[Noise],
) -> list[Entry]:
    offered = views_of(study)

    @cache
    def examples_in(view: View) -> Examples:
        examples = examples_of(study, view, cutting_of(view))
        if len(seen := set(examples.labels.tolist())) < 2:
            only = examples.layout.classes[seen.pop()]
            raise LissomError(
                f"Every window is labelled {only}, so there is nothing to tell apart."
            )
        return examples

    if view and view not in offered:
        raise LissomError(f"{study.name} has no {view} view: it has {', '.join(offered)}.")
    entries = {}
    for learner, own_view in wanted:
        possible = [each for each in learner.views if each in offered]
        if fitting := [each for each in possible if (own_view or view) in (None, each)]:
            name = f"{learner.name}:{own_view}" if own_view else learner.name
            entries[name] = Entry(name, learner, examples_in(fullest_view(study, fitting)))
        else:
            raise LissomError(
                f"On {study.name}, {learner.name} can learn from these views only: "
                f"{', '.join(possible) or 'none'}."
            )
    return [replace(each, noise=noise) for noise in (None, *noises) for each in entries.values()]
