"""Train, score and package the three shipped models."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from joblib import Parallel, delayed

from models_onnx.card import Source
from models_onnx.loader import Model, Models
from training.datasets.library import DATASETS
from training.datasets.trial import Role, Trial
from training.evaluation.scorecard import Results, score_all
from training.motion.calibration import calibrated
from training.recipes import activity, injury_risk, protective
from training.recipes.export import packaged, save, to_onnx
from training.recipes.recipe import Recipe

# The longest first, so that two cores finish together.
RECIPES = (activity.RECIPE, injury_risk.RECIPE, protective.RECIPE)
SEED = 0


def build(
    trials: Sequence[Trial], into: Path, held_out: Role, effort: float, say: Callable[[str], None]
) -> None:
    """Learn from everyone who is neither held out nor kept for the test."""
    learning = calibrated([trial for trial in trials if trial.role not in (held_out, "test")])
    say(f"Training {len(RECIPES)} models")
    onnx_files = []
    jobs = (delayed(_train)(recipe, _own(recipe, learning), effort) for recipe in RECIPES)
    for recipe, onnx_bytes in zip(
        RECIPES, Parallel(-1, return_as="generator", max_nbytes=None)(jobs), strict=True
    ):
        say(f"Trained {recipe.contract.task}")
        onnx_files.append(onnx_bytes)

    def package(recipe: Recipe, onnx_bytes: bytes, results: Results) -> Model:
        return packaged(
            onnx_bytes,
            recipe.contract,
            description=recipe.description,
            limits=recipe.limits,
            training_data=_sources(_own(recipe, learning)),
            results=results.get(recipe.contract.task, {}),
        )

    say(f"Scoring on the people kept to {held_out}")
    pairs = list(zip(RECIPES, onnx_files, strict=True))
    unscored = Models(*(package(recipe, onnx_bytes, {}) for recipe, onnx_bytes in pairs))
    results = score_all(unscored, [trial for trial in trials if trial.role == held_out])
    for recipe, onnx_bytes in pairs:
        save(package(recipe, onnx_bytes, results), onnx_bytes, into)


def _train(recipe: Recipe, trials: Sequence[Trial], effort: float) -> bytes:
    # With one thread, sums are added in one order, and a seed gives the same model again.
    torch.set_num_threads(1)
    return to_onnx(recipe.train(trials, SEED, effort), recipe.contract)


def _own(recipe: Recipe, trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.role in recipe.learns_from]


def _sources(trials: Sequence[Trial]) -> tuple[Source, ...]:
    return tuple(
        Source(
            name=dataset.name,
            citation=dataset.citation,
            terms=dataset.terms,
            people_trained_on=len({t.person for t in trials if t.dataset == dataset.name}),
        )
        for dataset in DATASETS
    )
