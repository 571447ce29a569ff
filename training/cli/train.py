"""`lissom-lab train`."""

from pathlib import Path
from typing import Any, Literal

import click

from training.cli.options import FOLDER, choose_option, effort_option, refuse, resumable, say
from training.cli.study_options import CuttingChoice, StudyChoice, cutting_options, study_options


@click.command(short_help="Train a model for homes, or rebuild the shipped ones.")
@study_options()
@cutting_options
@click.option(
    "--architecture",
    "-a",
    default="compact",
    metavar="NAME",
    help="One that `lissom-lab architectures` lists. Default: compact.",
)
@choose_option
@click.option(
    "--folds", type=click.IntRange(2), help="Groups of people for the card's results. Default: 5."
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Default: 0.")
@click.option("--jobs", type=click.IntRange(1), help="Folds at once. Default: one for each core.")
@click.option(
    "--into",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="For the ONNX files and their cards.",
)
@effort_option
@click.option(
    "--data",
    type=FOLDER,
    help="In place of a study, rebuild the shipped models. Holds sisfall, hapt and harth, each as "
    "a folder or a .tar.xz of it.",
)
@click.option(
    "--hold-out",
    type=click.Choice(["test", "choose"]),
    default="test",
    help="With --data: whom to score on. Use choose while making changes: it leaves the test "
    "people untouched.",
)
def train(
    study: StudyChoice | None,
    data: Path | None,
    hold_out: Literal["test", "choose"],
    into: Path,
    effort: float,
    **options: Any,
) -> None:
    """Train a protective model for homes from a study, or rebuild the three shipped models.

    Each model is scored on people it never saw, and written with its card.

    \b
    Examples:
      lissom-lab train --study ~/datasets/emopain --into ./my-home/models
      lissom-lab train --data ~/datasets --into ./my-home/models
    """
    from models_onnx.card import LONGEST_WINDOW_S

    if study:
        refuse({"data", "hold_out"}, "--study")
        refuse({"frames", "rate_hz"}, "a model for homes, which read windows at 50 Hz")
        if (options["cutting"].window_s or 0) > LONGEST_WINDOW_S:
            raise click.UsageError(f"A home's --window-s is {LONGEST_WINDOW_S} at most.")
        _from_study(study, into, effort, **options)
    elif data:
        refuse({*options, *vars(options["cutting"])}, "--data")
        _shipped(data, into, hold_out, effort)
    else:
        raise click.UsageError("Give --study to train for homes, or --data for the shipped models.")


def _from_study(
    chosen: StudyChoice,
    into: Path,
    effort: float,
    *,
    cutting: CuttingChoice,
    architecture: str,
    grid: tuple[str, ...],
    folds: int | None,
    seed: int,
    jobs: int | None,
) -> None:
    from training.comparison.plan import Plan
    from training.comparison.workers import Workers
    from training.for_homes.card import summary
    from training.for_homes.protective import train_for_homes
    from training.learning.catalogue import learner
    from training.learning.grid import offering

    [wanted] = offering([learner(architecture)], grid)
    plan = Plan(folds=folds, effort=effort, seed=seed)
    say(f"Reading {chosen.path}")
    study = chosen.load()
    windows = cutting.of(study, "wearable")
    with resumable():
        card = train_for_homes(study, wanted, windows, plan, into, Workers(jobs), say)
    for line in summary(card):
        say(line, err=False)
    say(f"{card.name} and its card are in {into}")


def _shipped(data: Path, into: Path, hold_out: Literal["test", "choose"], effort: float) -> None:
    from training.datasets.library import load_trials
    from training.recipes.shipped import build

    into.mkdir(parents=True, exist_ok=True)
    say("Reading the datasets")
    build(load_trials(data), into, hold_out, effort, say)
    say(f"The models and their cards are in {into}")
