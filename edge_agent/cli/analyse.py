"""`lissom analyse`"""

from pathlib import Path

import click

from edge_agent.axes import AXES, axis_called
from edge_agent.cli.options import home_option, json_option


def _axis(_: click.Context, __: click.Parameter, text: str | None) -> tuple[float, ...] | None:
    if text is None:
        return None
    if (axis := axis_called(text)) is None:
        raise click.BadParameter(f"{text!r} is not one of {', '.join(AXES)}.")
    return axis


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--up", metavar="AXIS", callback=_axis, help="The sensor axis nearest to up, as +x.")
@click.option("--forward", metavar="AXIS", callback=_axis, help="The one nearest to forward.")
@json_option("Print every event as a line of JSON.")
@home_option("Store the events and signal here, and use any models in DIR/models.")
def analyse(
    files: tuple[str, ...],
    up: tuple[float, float, float] | None,
    forward: tuple[float, float, float] | None,
    as_json: bool,
    home: Path | None,
) -> None:
    """Find postures, movements, falls and physiology in recordings.

    A FILE is a CSV file or a sensor app's export, which may be two files or a folder. Write
    PLACEMENT=FILE for a sensor that was not on the lower back. Without --up and --forward, how the
    sensor was worn is learnt from walking. An Empatica E4's export, as a folder or a zip, is read
    on its own or with a lower-back recording made at the same time.

    \b
    Examples:
      lissom analyse monday.csv
      lissom analyse back.csv e4_export.zip
      lissom analyse lower_back=back.csv right_thigh=leg.csv --up=-x --forward=+z --json
    """
    if forward and not up:
        raise click.UsageError("--forward needs --up as well.")
    if up and forward and any(a * b for a, b in zip(up, forward, strict=True)):
        raise click.UsageError("--up and --forward must be different axes.")

    from edge_agent.cli.analysis_output import print_analyses
    from edge_agent.sensing.mounting import ZERO, Mounting

    mounting = Mounting.given(up, forward or ZERO) if up else None
    if not print_analyses(files, mounting, home, as_json=as_json):
        raise SystemExit(1)
