"""`lissom export`"""

import json
import sys
from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option


@click.command(short_help="Give the stored events as JSON Lines or CSV tables.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    default="jsonl",
    help="jsonl, the default, prints. csv writes a folder of tables.",
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the CSV tables go. Default: NAME-tables here, after the home's folder.",
)
@home_option("The home to read. Default: this user's data folder.")
def export(form: str, output: Path | None, home: Path | None) -> None:
    """Print every stored event as a line of JSON, or write tidy tables with a data dictionary.

    \b
    Examples:
      lissom export --format jsonl --home ./morning
      lissom export --format csv --home ./morning --output ./tables
    """
    from edge_agent.report.phrases import awaiting_upgrade
    from edge_agent.store import count_unreadable
    from edge_agent.store.queries import refuse_collectors_folder
    from edge_agent.tables import write_tables

    if output and form != "csv":
        raise click.UsageError("--output goes with --format csv. JSON Lines are printed.")
    refuse_collectors_folder(home := chosen_home(home))
    if form == "csv":
        # Not in the home, where a copy would outlive `lissom forget` unnoticed.
        output = output or Path(f"{home.resolve().name}-tables")
        write_tables(home, output)
        click.echo(output)
    else:
        _print_events(home)
    if unreadable := count_unreadable(home):
        click.echo(awaiting_upgrade(unreadable), err=True)


def _print_events(home: Path) -> None:
    from edge_agent.messages.events import event_to_json
    from edge_agent.store import read_events

    for stored in read_events(home):
        line = {"id": stored.id} | event_to_json(stored.event)
        line |= {
            "origin": stored.origin,
            "source": stored.source,
            "clock_trusted": stored.clock_trusted,
        }
        sys.stdout.write(json.dumps(line) + "\n")
