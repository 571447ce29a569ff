"""`lissom-lab tilt`."""

import json
from pathlib import Path

import click

from training.cli.options import FOLDER


@click.command(short_help="Score the tilt filter against motion capture.")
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
