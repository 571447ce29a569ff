"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from click.core import ParameterSource

from edge_agent.cli.options import NumberRange
from firmware_bridge.errors import LissomError

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

effort_option = click.option(
    "--effort",
    type=NumberRange(0.001, 10),
    default=1.0,
    help="Share of the full number of epochs, steps or trees.",
)
choose_option = click.option(
    "--choose",
    "grid",
    multiple=True,
    metavar="SETTING=A,B",
    help="Values for each training side to choose among, of a network's learning_rate, epochs, "
    "batch or weight_decay. May be repeated.",
)


def refuse(names: set[str], beside: str) -> None:
    """An option that would be ignored is a mistake."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and (
            context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE
        ):
            raise click.UsageError(f"{option.opts[0]} does not go with {beside}.")


def say(line: str, *, err: bool = True) -> None:
    from edge_agent.report.terminal import printable

    click.echo(printable(line), err=err)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise LissomError("Stopped. Run the same command to carry on from here.") from None
