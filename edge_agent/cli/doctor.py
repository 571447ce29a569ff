"""`lissom doctor`"""

from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option, json_option


@click.command(short_help="Check everything, and say how to mend what is amiss.")
@home_option()
@click.option(
    "--broker",
    metavar="URL",
    help="Try this MQTT broker in place of the pairing's, given as mqtts://USER@HOST:PORT. "
    "The password is read from LISSOM_BROKER_PASSWORD.",
)
@json_option("Print a line of JSON for each result.")
def doctor(home: Path | None, broker: str | None, as_json: bool) -> None:
    """Check settings, Bluetooth, sound, disk, clock, models and broker, and say how to mend each.

    Nothing is changed. The exit status is 1 if any check fails.

    \b
    Example:
      lissom doctor
    """
    from edge_agent.cli.doctor_output import print_findings
    from edge_agent.doctor.checks import examine
    from edge_agent.sync.access import Access

    if broker is not None:
        Access.from_url(broker)  # a mistake in it is told before anything is checked
    if not print_findings(examine(chosen_home(home), broker), as_json=as_json):
        raise SystemExit(1)
