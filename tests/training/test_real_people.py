"""The shipped models and their recipes, on the real datasets."""

import pytest

from models_onnx.loader import Models
from training.datasets.library import DATASETS
from training.evaluation.scorecard import score_all
from training.recipes.shipped import build


@pytest.fixture(scope="module")
def trials(real_data):
    return [trial for dataset in DATASETS for trial in dataset.load(real_data(dataset.name))]


def people(trials, *roles):
    return {f"{trial.dataset} {trial.person}" for trial in trials if trial.role in roles}


def numbers(results, path=()):
    if isinstance(results, dict):
        return {
            k: n for key, value in results.items() for k, n in numbers(value, (*path, key)).items()
        }
    return {path: results} if isinstance(results, int | float) else {}


def test_nobody_is_on_two_sides(trials, models):
    learnt_from, tested = people(trials, "train", "choose"), people(trials, "test")
    assert (len(learnt_from), len(tested), learnt_from & tested) == (58, 20, set())
    for model in vars(models).values():
        assert set(model.card.results["people"].split(", ")) == tested
        assert sum(source.people_trained_on for source in model.card.training_data) <= 58


def test_the_cards_say_what_the_shipped_models_score_today(trials, models):
    results = score_all(models, [trial for trial in trials if trial.role == "test"])
    for task, measured in results.items():
        claimed = numbers(getattr(models, task).card.results)
        assert numbers(measured) == pytest.approx(claimed, rel=0.01, abs=0.005)


def test_the_recipes_run_from_trials_to_loadable_models(trials, tmp_path):
    few = {"user01", "user02", "S033", "S023", "SA01", "SA02"}
    one_of_each = {(t.person, t.task): t for t in trials if t.person in few}
    build(list(one_of_each.values()), tmp_path, "test", effort=0.004, say=print)
    card = Models.load(tmp_path).injury_risk.card
    assert card.results["as recorded"]["falls"] == 15
    assert [source.people_trained_on for source in card.training_data] == [1, 1, 1]
