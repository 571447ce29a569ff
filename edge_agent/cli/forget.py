"""`lissom forget`"""

from datetime import datetime
from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option

DATE = click.DateTime(["%Y-%m-%d"])


@click.command(short_help="Erase a home, or some days of it, for good.")
@click.option("--all", "everything", is_flag=True, help="Erase everything made so far.")
@click.option("--from", "first", type=DATE, metavar="DATE", help="The first day, as 2026-03-01.")
@click.option("--to", "last", type=DATE, metavar="DATE", help="The last day. It is erased too.")
@click.option(
    "--time-zone",
    metavar="NAME",
    help="Where those days were lived, as Europe/London. Default: the home's own.",
)
@click.option(
    "--undated",
    is_flag=True,
    help="Also erase stored recordings, and all that was made while the clock was not set.",
)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option(
    "--wait",
    "wait_s",
    type=click.IntRange(0, 86_400),
    default=8,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for the other side to confirm.",
)
@home_option("The home, or a collector's copy of one. Default: this user's data folder.")
def forget(
    everything: bool,
    first: datetime | None,
    last: datetime | None,
    time_zone: str | None,
    undated: bool,
    yes: bool,
    wait_s: int,
    home: Path | None,
) -> None:
    """Erase a home or some days of it for good, here and wherever it syncs.

    With no dates and no --all, list earlier erasures and whether each is confirmed.

    \b
    Example:
      lissom forget --from 2026-03-01 --to 2026-03-07
    """
    if everything and (first or last):
        raise click.UsageError("Give either --all or dates, not both.")
    if bool(first) != bool(last):
        raise click.UsageError("Give both --from and --to. For one day, give it twice.")
    if not (everything or first) and (undated or yes or time_zone):
        raise click.UsageError("Say what to erase, with --all or with --from and --to.")

    from edge_agent.cli import forget_talk as talk
    from edge_agent.store.queries import refuse_collectors_folder

    refuse_collectors_folder(home := chosen_home(home))
    if first and last:
        request = talk.days(home, first.date(), last.date(), time_zone, undated=undated)
        talk.erase(home, request, ask=not yes, wait_s=wait_s)
    elif everything:
        talk.erase(home, talk.EVERYTHING, ask=not yes, wait_s=wait_s)
    else:
        talk.list_erasures(home)
