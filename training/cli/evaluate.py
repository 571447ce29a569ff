"""`lissom-lab evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from edge_agent.cli.options import NumberRange, json_option
from training.cli.options import FOLDER, choose_option, effort_option, refuse
from training.cli.study_options import StudyChoice, cutting_options, study_options

FOR_SHIPPED_MODELS = ("data", "models", "update_cards")


@click.command(short_help="Compare architectures, or score the shipped models.")
@study_options()
@cutting_options
@click.option(
    "--architecture",
    "-a",
    "architectures",
    multiple=True,
    metavar="NAME[:VIEW]",
    help="Repeat it, or separate with commas. The others are tested against the first. "
    "Default: all.",
)
@click.option(
    "--view",
    type=click.Choice(["angles", "positions", "wearable", "signals"]),
    help="Default: each architecture's paper's, unless another shows more recordings.",
)
@click.option(
    "--group-by",
    default="person",
    metavar="CONDITION",
    help="What is held out. Default: person.",
)
@click.option(
    "--folds", type=click.IntRange(2), help="Make this many groups. Default: leave one out."
)
@click.option(
    "--inner-folds",
    type=click.IntRange(2),
    default=3,
    help="For choosing hyperparameters within each training side. Default: 3.",
)
@choose_option
@click.option("--fixed", is_flag=True, help="Choose nothing: use the default hyperparameters.")
@click.option(
    "--papers",
    is_flag=True,
    help="The papers' protocol: their labels and windows, --fixed, one person out.",
)
@click.option(
    "--noise",
    "noisy",
    multiple=True,
    metavar="MODALITY",
    help="Also run each architecture with noise in this modality. May be repeated.",
)
@click.option(
    "--noise-level",
    type=NumberRange(0, 100, min_open=True),
    default=0.1,
    help="In standard deviations of each channel. Default: 0.1.",
)
@effort_option
@click.option("--seed", type=click.IntRange(0), default=0, help="Default: 0.")
@click.option("--jobs", type=click.IntRange(1), help="Folds at once. Default: one for each core.")
@click.option("--cluster", metavar="ADDRESS", help="Run the folds through this Dask scheduler.")
@click.option(
    "--into",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path("comparison"),
    help="For the results, the page and the finished folds. Default: ./comparison.",
)
@json_option("Print a line of JSON for each architecture, in place of the tables.")
@click.option(
    "--data",
    type=FOLDER,
    help="In place of a study, score the shipped models. Holds sisfall, hapt and harth, each as "
    "a folder or a .tar.xz of it.",
)
@click.option("--models", type=FOLDER, help="With --data: models in place of the shipped ones.")
@click.option("--update-cards", is_flag=True, help="With --data: write the figures into the cards.")
def evaluate(study: StudyChoice | None, **options: Any) -> None:
    """Compare architectures on a study, or score the shipped models.

    With --study, each architecture is tested on people it never saw. Run the same command again
    to carry on after an interruption. With --data, the models are scored on the test people,
    through the Monitor, and the figures are printed as JSON.

    \b
    Examples:
      lissom-lab evaluate --study ~/datasets/ui_prmd -a compact,forest,banet
      lissom-lab evaluate --data ~/datasets --models ./my-home/models
    """
    shipped = {name: options.pop(name) for name in FOR_SHIPPED_MODELS}
    if study:
        refuse(set(shipped), "--study")
        if options["papers"]:
            refuse({"folds", "group_by", "inner_folds", "grid"}, "--papers")
        if options["fixed"]:
            refuse({"inner_folds", "grid"}, "--fixed")
        if options["cluster"]:
            refuse({"jobs"}, "--cluster")
        if not options["noisy"]:
            refuse({"noise_level"}, "a run that has no --noise")

        from training.cli.comparing import compare

        compare(study, **options)
    elif shipped["data"]:
        refuse({*options, *vars(options["cutting"])}, "--data")
        _score_shipped(**shipped)
    else:
        raise click.UsageError("Give --study to compare architectures, or --data to score models.")


def _score_shipped(data: Path, models: Path | None, update_cards: bool) -> None:
    from models_onnx.loader import SHIPPED, Models, card_path
    from training.datasets.library import load_trials
    from training.evaluation.scorecard import score_all
    from training.recipes.export import write_card

    loaded = Models.load(models)
    tested = [trial for trial in load_trials(data) if trial.role == "test"]
    results = score_all(loaded, tested)
    click.echo(json.dumps(results, indent=2))
    if update_cards:
        for task, figures in results.items():
            if (path := card_path(task, models)).parent == (models or SHIPPED):
                write_card(getattr(loaded, task).card.model_copy(update={"results": figures}), path)
