"""Sending an update for `lissom publish`, and saying how each home took it."""

from pathlib import Path

import click

from edge_agent.report.terminal import printable
from edge_agent.slots import Slot
from edge_agent.sync.access import choose_access
from edge_agent.sync.pairing import load_pairing
from edge_agent.sync.updates.messages import Candidate
from edge_agent.sync.updates.publishing import Publisher


def send(
    slot: Slot,
    *,
    to: tuple[str, ...],
    to_all: bool,
    new: bool,
    wait_s: float,
    broker: str | None,
    pairing: Path | None,
    plan: str | None = None,
    model: Candidate | None = None,
) -> None:
    if bool(to) == to_all:
        raise click.UsageError("Give either --to HOME or --all.")
    if not pairing:
        raise click.UsageError("Give --pairing FILE, from `lissom enrol DIR study --name NAME`.")
    study = load_pairing(pairing, "study")
    publisher = Publisher(
        study, slot, [home.lower() for home in to], plan=plan, model=model, new=new
    )
    publisher.run(choose_access(broker, study) or study.access, wait_s)
    for home in publisher.sent:
        click.echo(printable(f"{home}  {_outcome(publisher, home)}"))
    if any(answer and answer.refused for answer in map(publisher.answer, publisher.sent)):
        raise SystemExit(1)


def _outcome(publisher: Publisher, home: str) -> str:
    if answer := publisher.answer(home):
        if answer.refused:
            return f"refused: {answer.refused.reason}"
        return f"taken: it has {answer.model}" if answer.model else "taken"
    if publisher.is_online(home):
        return "waiting: it is online, and has not answered yet"
    if home in publisher.statuses:
        return "waiting: it is offline, and will get this when it connects" + (
            " within a week" * publisher.is_personal
        )
    return "waiting: the broker has not heard from this home yet"
