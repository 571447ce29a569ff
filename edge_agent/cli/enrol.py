"""`lissom enrol`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge_agent.cli.broker import NOT_RUNNING
from edge_agent.cli.options import json_option, share_option
from firmware_bridge.errors import LissomError

if TYPE_CHECKING:
    from edge_agent.study.folder import Study
    from edge_agent.sync.pairing import Pairing, Role

USES = {
    "home": "On the wearer's device, run `lissom pair` with it.",
    "companion": "It is for the companion app.",
    "carer": "Give it to `lissom watch` as --pairing.",
    "collector": "Give it to `lissom collect` as --pairing.",
    "study": "It holds the key that signs plans and models.",
}


@click.command(short_help="Issue, list or revoke a study's pairing files.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("role", required=False, type=click.Choice(list(USES), case_sensitive=False))
@click.option("--id", "home_id", metavar="ID", help="Issue this home's pairing again.")
@click.option("--new", is_flag=True, help="With --id: enrol a home that has its id from elsewhere.")
@click.option("--name", metavar="NAME", help="For any role but a home. Default: ROLE-1, and so on.")
@click.option("--reissue", is_flag=True, help="Replace the pairing that has this --name.")
@click.option("--for", "homes", multiple=True, metavar="ID", help="A home it serves. May repeat.")
@click.option("--all-homes", is_flag=True, help="Let a carer see every home, later ones too.")
@share_option("Give a collector the Kth of N equal shares of the homes.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where the pairing file goes. Default: NAME.pairing.json.",
)
@click.option("--list", "listing", is_flag=True, help="Show who is enrolled.")
@click.option("--revoke", metavar="NAME", help="Put out this member, by name or a home's id.")
@json_option("Print a line of JSON for each member issued, listed or revoked.")
def enrol(
    folder: Path,
    role: "Role | None",
    home_id: str | None,
    new: bool,
    name: str | None,
    reissue: bool,
    homes: tuple[str, ...],
    all_homes: bool,
    share: tuple[int, int] | None,
    out: Path | None,
    listing: bool,
    revoke: str | None,
    as_json: bool,
) -> None:
    """Issue a pairing file for the study in DIR, list who has one, or revoke one.

    Each role gets only the topics that it needs. A running broker follows at once.

    \b
    Example:
      lissom enrol study home
      lissom enrol study carer --name night-desk --all-homes
      lissom enrol study --revoke night-desk
    """
    from edge_agent.study.enrolment import new_pairing
    from edge_agent.study.folder import open_study

    if [role is not None, listing, revoke is not None].count(True) != 1:
        raise click.UsageError(f"Give one of: a role ({', '.join(USES)}), --list or --revoke.")
    if share and role != "collector":
        raise click.UsageError("--share is for a collector.")
    if new and not home_id:
        raise click.UsageError("--new goes with --id.")
    if role is None and (home_id or name or reissue or homes or all_homes or out):
        raise click.UsageError("--list and --revoke take no other option but --json.")
    if role and (mistake := _mistake(role, home_id, name, reissue, homes, all_homes)):
        raise click.UsageError(mistake)
    with open_study(folder) as study:
        if role:
            named = home_id if role == "home" else name
            pairing = new_pairing(
                study, role, named, homes, reissue=reissue or role == "home", share=share, new=new
            )
            _issue(study, pairing, out or Path(f"{pairing.name}.pairing.json"), as_json)
        elif revoke is not None:
            _revoke(study, revoke, as_json)
        else:
            _list(study, as_json)


def _issue(study: "Study", pairing: "Pairing", out: Path, as_json: bool) -> None:
    from edge_agent.study.enrolment import admit

    role, again = pairing.role, any(member.name == pairing.name for member in study.roll.members)
    told = admit(study, pairing, out)
    if as_json:
        issued = {"role": role, "name": pairing.name, "homes": pairing.homes, "file": str(out)}
        click.echo(json.dumps(issued | {"broker_told": told}))
        return
    click.echo(f"Enrolled {role} {pairing.name}{' again, in place of its last file' * again}.")
    click.echo(f"Its pairing file is {out}. {USES[role]}")
    click.echo("The file is a password: hand it over privately, then delete this copy.")
    if not told:
        click.echo(NOT_RUNNING)


def _mistake(
    role: "Role",
    home_id: str | None,
    name: str | None,
    reissue: bool,
    homes: tuple[str, ...],
    all_homes: bool,
) -> str | None:
    if role == "home" and (name or homes or all_homes):
        return "A home goes by a random id, and takes no --name, --for or --all-homes."
    if role != "home" and home_id:
        return f"--id is for a home. A {role} takes --name, and --for with a home's id."
    if reissue and not (name or home_id):
        return "Say whose pairing to reissue, with --name or --id."
    if homes and all_homes:
        return "Give --for or --all-homes, not both."
    if role == "companion" and len(homes) != 1:
        return "A companion serves one home: give --for with its id."
    if role == "carer" and not (homes or all_homes):
        return "Say which homes the carer sees, with --for ID or --all-homes."
    return None


def _list(study: "Study", as_json: bool) -> None:
    if not (study.roll.members or as_json):
        click.echo("Nobody is enrolled.")
    for member in study.roll.members:
        if as_json:
            shown = member.model_dump(exclude={"password_hash"})
            click.echo(json.dumps(shown | {"revoked": member.revoked}))
        else:
            state = "revoked" if member.revoked else f"issued {member.issued}"
            homes = "" if member.role == "home" else f"for {', '.join(member.homes) or 'all homes'}"
            homes += f", share {member.share[0]}/{member.share[1]}" if member.share else ""
            click.echo(f"{member.role:10} {member.name:17} {state:18} {homes}".rstrip())


def _revoke(study: "Study", name: str, as_json: bool) -> None:
    from edge_agent.study.enrolment import retained_topics, revoke, sweep
    from edge_agent.sync.trouble import BrokerError

    member, told = revoke(study, name)
    revoked, retained = f"Revoked {member.role} {member.name}.", retained_topics(member)
    again = "Its retained messages are still stored: run this again while the broker runs."
    if told and retained:
        try:
            sweep(study, retained)
        except BrokerError as error:
            raise LissomError(f"{revoked} {error.found} {again}") from error
    if as_json:
        click.echo(json.dumps({"role": member.role, "name": member.name, "broker_told": told}))
        return
    click.echo(revoked)
    if told:
        swept = ", and has cleared its retained messages" if retained else ""
        click.echo(f"The running broker has been told{swept}.")
    else:
        click.echo(f"{NOT_RUNNING} {again}" if retained else NOT_RUNNING)
    others = [m.name for m in study.roll.members if member.name in m.homes and not m.revoked]
    if others:
        click.echo(f"Still enrolled for this home: {', '.join(others)}.")
