"""`lissom-app`."""

from importlib.util import find_spec
from pathlib import Path

import click

from edge_agent.lean_process import lean_process
from edge_agent.one_line_errors import OneLineCommand


@click.command(cls=OneLineCommand, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--demo", is_flag=True, help="Try it on a simulated wearer, with no sensor.")
@click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for settings and data. Default: this user's data folder.",
)
@click.option(
    "--pairing",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A companion's pairing file, to reach a Lissom box instead of monitoring here.",
)
def main(demo: bool, home: Path | None, pairing: Path | None) -> None:
    """The companion app: today, exercises, check-ins, trends and settings in a window.

    \b
    Example:
      lissom-app --demo
    """
    if demo and pairing:
        raise click.ClickException("Give either --demo or --pairing.")
    if not (find_spec("kivy") and find_spec("font_font_awesome")):
        raise click.ClickException("The app is not installed. Run: pip install '.[app]'")
    with lean_process():
        from companion_app.app import run_app

        run_app(home, pairing, demo)
