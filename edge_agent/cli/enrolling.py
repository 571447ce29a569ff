"""What `lissom enrol` does, and says."""

import json
from pathlib import Path

import click

from edge_agent.cli.broker import NOT_RUNNING
from edge_agent.study.enrolment import admit, retained_topics, revoke, sweep
from edge_agent.study.folder import Study
from edge_agent.sync.pairing import Pairing
from edge_agent.sync.trouble import BrokerError
from firmware_bridge.errors import LissomError

USES = {
    "home": "On the wearer's device, run `lissom pair` with it.",
    "companion": "It is for the companion app.",
    "carer": "Give it to `lissom watch` as --pairing.",
    "collector": "Give it to `lissom collect` as --pairing.",
    "study": "Give it to `lissom publish` as --pairing. It holds the study's signing key.",
}


def issue(study: Study, pairing: Pairing, out: Path, as_json: bool) -> None:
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


def list_members(study: Study, as_json: bool) -> None:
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


def put_out(study: Study, name: str, as_json: bool) -> None:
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
