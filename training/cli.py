"""The `lissom-lab` command."""

import json
from pathlib import Path
from typing import Literal

import click

from edge_agent.cli.errors import OneLineErrors

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
data_option = click.option(
    "--data",
    type=FOLDER,
    required=True,
    help="Holds sisfall, hapt and harth, each as a folder or a .tar.xz of it.",
)


class _NeedsTheLab(OneLineErrors):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            hint = "install Lissom with its lab extra, as in pip install '.[lab]'"
            raise click.ClickException(f"{error.name} is missing: {hint}.") from error


@click.group(cls=_NeedsTheLab)
def main() -> None:
    """Build and score Lissom's models.

    \b
    Example:
      lissom-lab evaluate --data ~/datasets
    """


@main.command()
@data_option
@click.option("--into", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option(
    "--hold-out",
    type=click.Choice(["test", "choose"]),
    default="test",
    help="Whom to score on. Use choose while making changes: it leaves the test people untouched.",
)
@click.option(
    "--effort",
    type=click.FloatRange(0.001, 4),
    default=1.0,
    help="Share of the full number of examples and training steps.",
)
def train(data: Path, into: Path, hold_out: Literal["test", "choose"], effort: float) -> None:
    """Train the three shipped models, score them, and write them with their cards.

    \b
    Example:
      lissom-lab train --data ~/datasets --into ./my-home/models
    """
    from training.datasets.library import load_trials
    from training.recipes.shipped import build

    into.mkdir(parents=True, exist_ok=True)
    click.echo("Reading the datasets", err=True)
    build(load_trials(data), into, hold_out, effort, lambda line: click.echo(line, err=True))
    click.echo(f"The models and their cards are in {into}", err=True)


@main.command()
@data_option
@click.option("--models", "folder", type=FOLDER, help="Models to use in place of the shipped ones.")
@click.option("--update-cards", is_flag=True, help="Also write the figures into the cards.")
def evaluate(data: Path, folder: Path | None, update_cards: bool) -> None:
    """Score models on the test people, through the Monitor, and print the figures as JSON.

    \b
    Example:
      lissom-lab evaluate --data ~/datasets --models ./my-home/models
    """
    from models_onnx.loader import SHIPPED, Models, card_path
    from training.datasets.library import load_trials
    from training.evaluation.scorecard import score_all
    from training.recipes.export import write_card

    models = Models.load(folder)
    tested = [trial for trial in load_trials(data) if trial.role == "test"]
    results = score_all(models, tested)
    click.echo(json.dumps(results, indent=2))
    if update_cards:
        for task, figures in results.items():
            if (path := card_path(task, folder)).parent == (folder or SHIPPED):
                write_card(getattr(models, task).card.model_copy(update={"results": figures}), path)


@main.command()
@click.option("--data", type=FOLDER, required=True, help="Holds broad, or a .tar.xz of it.")
def tilt(data: Path) -> None:
    """Print the RMS error of tilt against motion capture, in degrees, as JSON.

    \b
    Example:
      lissom-lab tilt --data ~/datasets
    """
    from training.datasets.library import unpacked
    from training.evaluation.tilt import inclination_errors_deg

    with unpacked(data, "broad") as folder:
        click.echo(json.dumps(inclination_errors_deg(folder), indent=2))
