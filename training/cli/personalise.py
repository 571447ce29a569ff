"""`lissom-lab personalise`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge_agent.cli.options import broker_options, chosen_home, home_option, json_option

if TYPE_CHECKING:
    from models_onnx.card import Card

TITLES = {"pain": "Pain level", "injury_risk": "Fall threshold", "protective": "Guarding threshold"}
WAIT_S = 30


@click.command(short_help="Learn one wearer's pain level and thresholds.")
@home_option()
@broker_options
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option("Print a line of JSON for each of the three, with its figures.")
def personalise(
    home: Path | None, broker: str | None, pairing: Path | None, dry_run: bool, as_json: bool
) -> None:
    """Learn one wearer's pain level, and their own fall and guarding thresholds.

    Each is put to use only if it does better on later days than what the home has now. For a
    collected home, give the study's --pairing, and it is published to that home.

    \b
    Examples:
      lissom-lab personalise
      lissom-lab personalise --home collected/3f9c2a71d04b86e5 --pairing office.json
    """
    from edge_agent.store.identity import read_roles
    from edge_agent.store.queries import refuse_collectors_folder
    from edge_agent.sync.pairing import load_pairing
    from training.personal.findings import findings_for

    home = chosen_home(home)
    refuse_collectors_folder(home)
    if pairing:
        load_pairing(pairing, "study")
    elif broker or ("collected" in read_roles(home) and not dry_run):
        raise click.UsageError(
            "To publish to a home, give the study's --pairing FILE, or --dry-run."
        )
    for finding in findings_for(home):
        outcome = "would change" if finding.model else "unchanged"
        if finding.model and not dry_run:
            outcome = "published" if pairing else "installed"
            _put_to_use(home, *finding.model, broker, pairing)
        name = finding.model and finding.model[0].name
        if as_json:
            line = {"task": finding.task, "outcome": outcome, "model": name}
            click.echo(json.dumps(line | {"reason": finding.reason, "figures": finding.figures}))
        else:
            click.echo(f"{TITLES[finding.task]}: {outcome}" + (f" ({name})." if name else "."))
            click.echo(click.wrap_text(finding.reason, 80, "  ", "  "))


def _put_to_use(
    home: Path, card: "Card", onnx_bytes: bytes, broker: str | None, pairing: Path | None
) -> None:
    """A collected home keeps what was published to it, as the model to beat next time."""
    from edge_agent.cli.publishing import send
    from edge_agent.store.personal import check_belongs
    from edge_agent.sync.updates.installing import install_here
    from edge_agent.sync.updates.trial import candidate_of, try_model

    model = candidate_of(card, onnx_bytes)
    model = model.model_copy(update={"vector": try_model(model)})
    if pairing and card.personal:
        check_belongs(card, home)  # its days may have been erased meanwhile
        with redirect_stdout(sys.stderr):
            send(
                card.task,
                model=model,
                to=(card.personal.home_id,),
                to_all=False,
                new=True,
                wait_s=WAIT_S,
                broker=broker,
                pairing=pairing,
            )
    install_here(home, card, onnx_bytes)
