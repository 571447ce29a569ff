"""`lissom enrol`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge_agent.cli.options import json_option, share_option

if TYPE_CHECKING:
    from edge_agent.sync.pairing import Role

ROLES = ("home", "companion", "carer", "collector", "study")


@click.command(short_help="Issue, list or revoke a study's pairing files.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("role", required=False, type=click.Choice(ROLES, case_sensitive=False))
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
    from edge_agent.cli import enrolling
    from edge_agent.study.enrolment import new_pairing
    from edge_agent.study.folder import open_study

    if [role is not None, listing, revoke is not None].count(True) != 1:
        raise click.UsageError(f"Give one of: a role ({', '.join(ROLES)}), --list or --revoke.")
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
            enrolling.issue(study, pairing, out or Path(f"{pairing.name}.pairing.json"), as_json)
        elif revoke is not None:
            enrolling.put_out(study, revoke, as_json)
        else:
            enrolling.list_members(study, as_json)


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
