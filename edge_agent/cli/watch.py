"""`lissom watch` and `lissom test-alert`."""

from pathlib import Path

import click

from edge_agent.cli.options import (
    NumberRange,
    broker_options,
    chosen_home,
    home_option,
    json_option,
)

SPAN = NumberRange(0, 10_000, min_open=True)
THE_ONLY_ONE = 0


@click.command(short_help="Show the homes, and pass on their alerts.")
@broker_options
@home_option("Where this watch keeps its files, under watch/. Default: this user's data folder.")
@click.option("--once", is_flag=True, help="Show the homes and end. Nobody is notified.")
@click.option(
    "--acknowledge",
    type=click.IntRange(min=0),
    is_flag=False,
    flag_value=THE_ONLY_ONE,
    metavar="[NUMBER]",
    help="Say that you have seen an alert, and end. The number may be left out if there is one.",
)
@click.option("--name", "names", multiple=True, metavar="ID=NAME", help="Name a home, and end.")
@click.option(
    "--silent-after",
    type=SPAN,
    default=15,
    metavar="MINUTES",
    help="Alert when a home, or the broker, has been out of contact this long. Default: 15.",
)
@click.option(
    "--unmonitored-after",
    type=SPAN,
    default=720,
    metavar="MINUTES",
    help="Alert when a home has not been monitoring for this long. Default: 720, to allow a night.",
)
@click.option(
    "--repeat-every",
    type=SPAN,
    default=5,
    metavar="MINUTES",
    help="Repeat an alert this often until it is acknowledged. Default: 5.",
)
@json_option("Print a line of JSON for each home, alert and notifier, and again when it changes.")
def watch(
    broker: str | None,
    pairing: Path | None,
    home: Path | None,
    once: bool,
    acknowledge: int | None,
    names: tuple[str, ...],
    silent_after: float,
    unmonitored_after: float,
    repeat_every: float,
    as_json: bool,
) -> None:
    """For a carer: show the homes, and notify a person of a fall or a silent home.

    Notifications go through Apprise. Put its URLs, one a line, in watch/notify.txt in the data
    folder (chmod 600), or in the variable LISSOM_NOTIFY. They are sent only while this runs.

    \b
    Example:
      lissom watch --pairing carer.pairing.json
      lissom watch --name 3f9c0a7be1d24c58=Mum
      lissom watch --acknowledge 3
    """
    from edge_agent.cli import watching
    from edge_agent.watch.board import Patience
    from edge_agent.watch.folder import WatchFolder

    if sum([once, acknowledge is not None, bool(names)]) > 1:
        raise click.UsageError("Give only one of --once, --acknowledge and --name.")
    folder = WatchFolder(chosen_home(home))
    source = watching.Source(broker, pairing)
    if names:
        watching.give_names(folder, names, as_json=as_json)
    elif acknowledge is not None:
        watching.acknowledge(folder, source, acknowledge or None, as_json=as_json)
    elif once:
        watching.look_once(folder, source, as_json=as_json)
    else:
        patience = Patience(60 * silent_after, 60 * unmonitored_after, 60 * repeat_every)
        watching.keep_watch(folder, source, patience, as_json=as_json)


@click.command("test-alert", short_help="Send the carers a test alert.")
@broker_options
@home_option()
@click.option(
    "--wait",
    type=SPAN,
    default=10,
    metavar="MINUTES",
    help="How long to wait for a person to acknowledge it. Default: 10.",
)
def try_alert(broker: str | None, pairing: Path | None, home: Path | None, wait: float) -> None:
    """From the wearer's home, send the carers a test alert and wait until one acknowledges it.

    It is not a fall, and is not stored. The exit status is 0 only if a person acknowledged it.

    \b
    Example:
      lissom test-alert
    """
    from edge_agent.cli.drill import send_test_alert

    send_test_alert(chosen_home(home), broker, pairing, 60 * wait)
