"""The `lissom-lab` command. Each command imports its machinery when run."""

import click

from edge_agent.one_line_errors import OneLineErrors
from training.cli.architectures import architectures
from training.cli.density import density
from training.cli.evaluate import evaluate
from training.cli.granger import granger
from training.cli.inspect import inspect
from training.cli.origin import origin
from training.cli.personalise import personalise
from training.cli.signature import signature
from training.cli.similarity import similarity
from training.cli.tilt import tilt
from training.cli.train import train

COMMANDS = [
    architectures,
    density,
    evaluate,
    granger,
    inspect,
    origin,
    personalise,
    signature,
    similarity,
    tilt,
    train,
]


class _NeedsTheLab(OneLineErrors):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            hint = "install Lissom with its lab extra, as in pip install '.[lab]'"
            raise click.ClickException(f"{error.name} is missing: {hint}.") from error


@click.group(cls=_NeedsTheLab, commands=COMMANDS)
def main() -> None:
    """Build and score Lissom's models.

    \b
    Example:
      lissom-lab evaluate --data ~/datasets
    """
