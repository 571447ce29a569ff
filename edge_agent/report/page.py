"""One self-contained HTML page about a home."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from edge_agent import plural
from edge_agent.messages.frames import Pose
from edge_agent.private_file import replace_private
from edge_agent.report import change, days, falls, phrases, sections, timeline, vitals, wording
from edge_agent.report.findings import Findings
from edge_agent.report.plots import Plots
from edge_agent.report.record import Record
from edge_agent.report.totals import headlines

NAME = "report.html"


def write_page(
    path: Path,
    findings: Findings,
    *,
    day: date | None = None,
    poses: Sequence[Pose] = (),
    cautions: Sequence[str] = (),
) -> None:
    """Write it whole or not at all, for its owner's eyes only.

    Args:
        day: For the timeline. By default the latest.
        poses: Frames are never stored, so only the demo has these to add to its timeline.
        cautions: What the reader should know of how the page was made.
    """
    record = findings.record
    day = day or _latest_day(record)
    render(
        path,
        "report.html",
        findings=findings,
        record=record,
        calendar=record.calendar,
        plots=Plots(record.calendar),
        day=day,
        timeline=timeline.day_timeline(record, day, poses) if day else None,
        recordings=[(each, timeline.recording_timeline(each)) for each in record.recordings],
        stumbles_s=falls.stumbles_s(record),
        cautions=[*cautions, *_clock_cautions(record)],
    )


def render(path: Path, template: str, **values: Any) -> None:
    page = _templates().get_template(template).render(values)
    # A typed note may hold half of a surrogate pair.
    replace_private(path, page.encode(errors="replace"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("edge_agent.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        change=change,
        days=days,
        say=phrases,
        sections=sections,
        vitals=vitals,
        wording=wording,
        headlines=headlines,
    )
    return templates


def _latest_day(record: Record) -> date | None:
    """Or the one before, if that was a full day and the latest is not yet."""
    if not len(record.calendar):
        return None
    full = np.isfinite(record.on_full_days(record.monitored_s))[-2:].tolist()
    return record.calendar.days[-2 if full == [True, False] else -1]


def _clock_cautions(record: Record) -> list[str]:
    cautions = []
    seconds, entries = record.doubted_s, record.count_doubted()
    if seconds.any() or entries:
        on_days = plural.count(int(np.count_nonzero(seconds)), "day")
        what = [f"{phrases.length(seconds.sum())} of monitoring on {on_days}"] * int(seconds.any())
        what += [plural.count(entries, "other entry", "other entries")] * bool(entries)
        cautions.append(
            f"The device’s clock had not been set from the network for {phrases.listed(what)}. "
            "Those dates and times are as recorded, and may be out by days."
        )
    if record.undated_s >= 1:
        cautions.append(
            f"{phrases.length(record.undated_s)} of monitoring has an impossible date, and is "
            "left out of the charts. Any falls and notes from then are still listed."
        )
    return cautions
