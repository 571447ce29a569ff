"""`lissom setup`"""

from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option


@click.command(short_help="Start here: find and calibrate sensors, and test the sound.")
@home_option()
def setup(home: Path | None) -> None:
    """Find the sensors, say where each is worn, calibrate them and test the sound.

    \b
    Example:
      lissom setup
    """
    from edge_agent.cli.guides import guide_setup

    guide_setup(chosen_home(home))
