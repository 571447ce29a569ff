"""`lissom status`"""

from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option, json_option


@click.command(short_help="Say whether Lissom is monitoring, and how each sensor is.")
@json_option("Print the status as one line of JSON.")
@home_option()
def status(as_json: bool, home: Path | None) -> None:
    """Say whether the wearer is being monitored, and how each sensor is doing.

    \b
    Example:
      lissom status
    """
    from edge_agent.cli.status_output import print_status

    print_status(chosen_home(home), as_json=as_json)
