"""`lissom doctor`"""

import json
import shutil
import textwrap
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option, json_option
from edge_agent.doctor.finding import Finding

COLOURS = {"ok": "green", "warning": "yellow", "failure": "red"}
MARGIN = len("failure  bluetooth  ")


@click.command(short_help="Check everything, and say how to mend what is amiss.")
@home_option()
@click.option(
    "--broker",
    metavar="URL",
    help="Try this MQTT broker in place of the pairing's, given as mqtts://USER@HOST:PORT. "
    "The password is read from LISSOM_BROKER_PASSWORD.",
)
@json_option("Print a line of JSON for each result.")
def doctor(home: Path | None, broker: str | None, as_json: bool) -> None:
    """Check settings, Bluetooth, sound, disk, clock, models and broker, and say how to mend each.

    Nothing is changed. The exit status is 1 if any check fails.

    \b
    Example:
      lissom doctor
    """
    from edge_agent.doctor.checks import examine
    from edge_agent.sync.access import Access

    if broker is not None:
        Access.from_url(broker)  # a mistake in it is told before anything is checked
    results: Counter[str] = Counter()
    for finding in examine(chosen_home(home), broker):
        results[finding.result] += 1
        click.echo(json.dumps(asdict(finding)) if as_json else _row(finding))
    if not as_json:
        click.echo(f"\n{_verdict(results)}")
    if results["failure"]:
        raise SystemExit(1)


def _row(finding: Finding) -> str:
    width = max(30, min(shutil.get_terminal_size().columns, 120) - MARGIN)
    lines = _wrapped(finding.found, width)
    if finding.mend:
        lines += _wrapped(f"To mend: {finding.mend}", width)
    result = click.style(f"{finding.result:9}", fg=COLOURS[finding.result], bold=True)
    return f"{result}{finding.check:11}" + f"\n{' ' * MARGIN}".join(lines)


def _wrapped(text: str, width: int) -> list[str]:
    """Devices choose their own names, which must not steer the terminal."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(printable, width, break_long_words=False, break_on_hyphens=False)


def _verdict(results: Counter[str]) -> str:
    counts = [
        f"{count} {result}{'s' * (count > 1)}"
        for result in ("failure", "warning")
        if (count := results[result])
    ]
    return f"{' and '.join(counts)}." if counts else "All is well."
