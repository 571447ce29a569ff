"""`lissom pair`"""

from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option


@click.command(short_help="Join this home to a study.")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@home_option()
@click.option(
    "--remove",
    is_flag=True,
    help="Undo the pairing. To have the study's copy erased, run `lissom forget --all` first.",
)
def pair(file: Path | None, home: Path | None, remove: bool) -> None:
    """Join this home to a study, with the pairing file that the study issued for it.

    \b
    Example:
      lissom pair 3f9c2a71d04b86e5.pairing.json
      lissom pair --remove
    """
    if remove == (file is not None):
        raise click.UsageError("Give either a pairing file or --remove.")
    home = chosen_home(home)
    if file:
        _install(file, home)
    else:
        _remove(home)


def _install(file: Path, home: Path) -> None:
    from edge_agent.live.control import ask_status
    from edge_agent.store.folder import PAIRING
    from edge_agent.store.personal import lost_by_pairing
    from edge_agent.sync.consent import SIGNAL_STAYS, WHAT_FOLLOWS, WHAT_LEAVES
    from edge_agent.sync.pairing import install_pairing, load_pairing

    pairing = load_pairing(file, "home")
    lost = lost_by_pairing(home)
    install_pairing(home, pairing, running=bool(ask_status(home)))
    click.echo(f"Paired with the study at {pairing.access.host}, as home {pairing.home_id}.")
    if lost:
        click.echo(
            f"Its personal models ({', '.join(lost)}) were for its old "
            "id, and are removed. To learn them again, run `lissom-lab personalise`."
        )
    click.echo("From now on these leave this device, encrypted, under that id and not a name:")
    for what in WHAT_LEAVES:
        click.echo(click.wrap_text(what, 100, "  ", "    "))
    click.echo("\n".join((SIGNAL_STAYS, *WHAT_FOLLOWS)))
    click.echo("To stop all of this, run `lissom pair --remove`.")
    click.echo("To have the study's copy erased too, run `lissom forget --all` before that.")
    if not file.samefile(home / PAIRING):
        click.echo(f"{file} is a password, and has been copied into the home. You can delete it.")


def _remove(home: Path) -> None:
    from edge_agent.store.folder import PAIRING

    try:
        (home / PAIRING).unlink()
    except FileNotFoundError:
        click.echo(f"{home} is not paired.")
        return
    click.echo(
        "The pairing is removed. Nothing more will be sent, and no carer will hear of a fall.\n"
        "The study keeps what it has received, and no longer hears of an erasure made here.\n"
        "To have its copy erased, ask the study; or pair again, run `lissom forget --all` first, "
        "and remove the pairing once that is confirmed."
    )
