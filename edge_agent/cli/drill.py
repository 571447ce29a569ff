"""What `lissom test-alert` does."""

from pathlib import Path

import click

from edge_agent.cli.options import sensors_are_virtual
from edge_agent.cli.waiting import CONNECTING_S, wait_until
from edge_agent.live.control import ask_status
from edge_agent.store.folder import DATABASE
from edge_agent.store.queries import querying
from edge_agent.sync.access import choose_access
from edge_agent.sync.carers.drill import DrillSender
from edge_agent.sync.pairing import home_pairing, load_pairing
from edge_agent.sync.session import Session
from firmware_bridge.errors import LissomError


def send_test_alert(
    home: Path, broker: str | None, pairing_file: Path | None, wait_s: float
) -> None:
    pairing = load_pairing(pairing_file, "home") if pairing_file else home_pairing(home)
    home_id, simulated = pairing and pairing.home_id, sensors_are_virtual()
    if (home / DATABASE).exists():
        with querying(home) as stored:
            home_id, simulated = home_id or stored.home_id, simulated or stored.simulated
    if simulated:
        raise LissomError("A simulated home never alerts a carer. Run this in a real one.")
    if not (access := choose_access(broker, pairing)) or not home_id:
        raise LissomError("This home is not paired, so it alerts nobody. See `lissom pair --help`.")
    drill = DrillSender(home_id)
    with Session(access, [drill]).in_background() as session:
        wait_until(lambda: drill.sent or session.denied, min(wait_s, CONNECTING_S))
        if not drill.sent:
            raise LissomError(f"No test alert was sent. {session.problem}".strip())
        click.echo("The test alert is sent. Waiting for a carer to acknowledge it.")
        wait_until(lambda: drill.acknowledgement, wait_s)
        problem = session.problem
    if not (word := drill.acknowledgement):
        raise LissomError(f"Nobody acknowledged the test alert. {problem or _likely_cause(drill)}")
    click.echo(f"A person has acknowledged it: {word.carer}.")
    if not word.notified:
        click.echo(
            "But their watch had sent no notification, so a fall would show only on its screen."
        )
    if ask_status(home) is None:
        click.echo("But Lissom is not running here, so no fall would be noticed. Run `lissom run`.")


def _likely_cause(drill: DrillSender) -> str:
    if drill.notifier_heard:
        return "A watch is running and can notify: ask the carer whether its message came."
    if drill.watch_heard:
        return "A watch is running, but has no working notifier for this home."
    return "No watch was heard: ask the carer to run `lissom watch`."
