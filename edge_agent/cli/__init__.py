"""The `lissom` command. Each command imports its machinery when run, so that help is instant."""

import io
import os
import sys

import click

from edge_agent.cli.analyse import analyse
from edge_agent.cli.demo import demo
from edge_agent.cli.errors import OneLineErrors
from edge_agent.cli.export import export


@click.group(cls=OneLineErrors, commands=[demo, analyse, export])
@click.version_option(package_name="lissom")
def main() -> None:
    """Lissom: a wearable home monitor for people with chronic pain. Not a medical device.

    \b
    Example:
      lissom demo
    """
    # The matrices here are small, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
