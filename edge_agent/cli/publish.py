"""`lissom publish` and `lissom rollback`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge_agent.cli.options import NumberRange, broker_options, chosen_home, home_option

if TYPE_CHECKING:
    from models_onnx.card import Task

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _TaskChoice(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).lower().replace("-", "_")


TASK = _TaskChoice(["activity", "injury_risk", "protective", "pain"])


def _sending_options(command: Callable[..., None]) -> Callable[..., None]:
    to = click.option("--to", multiple=True, metavar="HOME", help="A home's id. May be repeated.")
    to_all = click.option(
        "--all", "to_all", is_flag=True, help="Every home that has been in contact with the broker."
    )
    new = click.option("--new", is_flag=True, help="Let --to name a home that has yet to connect.")
    wait = click.option(
        "--wait",
        "wait_s",
        type=NumberRange(0, 3600),
        default=30,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for the homes that are online to answer.",
    )
    return to(to_all(new(wait(broker_options(command)))))


@click.group(short_help="Send a plan or a model to a study's homes.")
def publish() -> None:
    """Send a signed plan or model to a study's homes, or take a model back.

    \b
    Example:
      lissom publish model out/protective.json --all --pairing office.json
    """


@publish.command("plan")
@click.argument("file", type=FILE)
@_sending_options
def publish_plan(file: Path, **options: Any) -> None:
    """Replace a wearer's plan with this file.

    \b
    Example:
      lissom publish plan plan.toml --to 3f9c2a71d04b86e5 --pairing office.json
    """
    from edge_agent.cli.publishing import send
    from edge_agent.sync.updates.messages import check_plan
    from edge_agent.toml_file import read_text

    check_plan(text := read_text(file), file)
    send("plan", plan=text, **options)


@publish.command("model", short_help="Send a model, by its card.")
@click.argument("card", type=FILE)
@_sending_options
def publish_model(card: Path, **options: Any) -> None:
    """Send a model: its JSON card, with the ONNX file of the same name beside it.

    \b
    Example:
      lissom publish model out/protective.json --all --pairing office.json
    """
    from edge_agent.cli.publishing import send
    from edge_agent.sync.updates.publishing import prepare_model

    task, model = prepare_model(card.with_suffix(".json") if card.suffix == ".onnx" else card)
    send(task, model=model, **options)


@publish.command("rollback", short_help="Take back the last model published for a task.")
@click.argument("task", type=TASK)
@_sending_options
def publish_rollback(task: "Task", **options: Any) -> None:
    """Take back the last model published for a task. Homes return to the one before.

    \b
    Example:
      lissom publish rollback protective --all --pairing office.json
    """
    from edge_agent.cli.publishing import send

    send(task, **options)


@click.command(short_help="Return this home to its previous model.")
@click.argument("task", type=TASK)
@home_option()
def rollback(task: "Task", home: Path | None) -> None:
    """Return this home to its previous model for a task, and in the end to the shipped one.

    \b
    Example:
      lissom rollback injury_risk
    """
    from edge_agent.sync.updates.installing import roll_back

    card = roll_back(chosen_home(home), task)
    last = "no pain model" if task == "pain" else f"the shipped {task} model"
    click.echo(f"This home is back on {card.name if card else last}.")
    click.echo("If Lissom is running, it changes over within about two minutes.")
