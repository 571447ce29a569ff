"""What `lissom doctor` prints."""

import json
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict

import click

from edge_agent.doctor.finding import Finding
from edge_agent.plural import count
from edge_agent.report.terminal import printable

COLOURS = {"ok": "green", "warning": "yellow", "failure": "red"}
MARGIN = len("failure  bluetooth  ")


def print_findings(findings: Iterable[Finding], *, as_json: bool) -> bool:
    """Whether none was a failure."""
    results: Counter[str] = Counter()
    for finding in findings:
        results[finding.result] += 1
        click.echo(json.dumps(asdict(finding)) if as_json else _row(finding))
    if not as_json:
        click.echo(f"\n{_verdict(results)}")
    return not results["failure"]


def _row(finding: Finding) -> str:
    width = max(30, min(shutil.get_terminal_size().columns, 120) - MARGIN)
    lines = _wrapped(finding.found, width)
    if finding.mend:
        lines += _wrapped(f"To mend: {finding.mend}", width)
    result = click.style(f"{finding.result:9}", fg=COLOURS[finding.result], bold=True)
    return f"{result}{finding.check:11}" + f"\n{' ' * MARGIN}".join(lines)


def _wrapped(text: str, width: int) -> list[str]:
    """Devices choose their own names, which must not steer the terminal."""
    return textwrap.wrap(
        printable(" ".join(text.split())), width, break_long_words=False, break_on_hyphens=False
    )


def _verdict(results: Counter[str]) -> str:
    counts = [count(results[each], each) for each in ("failure", "warning") if results[each]]
    return f"{' and '.join(counts)}." if counts else "All is well."
