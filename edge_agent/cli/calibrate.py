"""`lissom calibrate`"""

from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option


@click.command(short_help="Teach Lissom how the sensors are worn.")
@home_option()
def calibrate(home: Path | None) -> None:
    """Teach Lissom how the sensors are worn: stand still, then lean forward and come up.

    Lissom also learns this from a few seconds of walking, so it is never a must.

    \b
    Example:
      lissom calibrate
    """
    from edge_agent.cli.guides import guide_calibration

    guide_calibration(chosen_home(home))
