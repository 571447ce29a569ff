"""One self-contained HTML page about a short stretch of monitoring."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from edge_agent.messages.events import Activity, Event, Movement
from edge_agent.messages.frames import Pose
from edge_agent.private_file import create_private
from edge_agent.report import wording
from edge_agent.report.digest import Digest

TICKS = 4


def write_page(
    path: Path, events: Sequence[Event], poses: Sequence[Pose], start: datetime, *, simulated: bool
) -> None:
    start_s = start.timestamp()
    span_s = round(max((pose.t for pose in poses), default=start_s) - start_s) or 1
    digest = Digest()
    digest.add(events)

    def clock(time_s: float) -> str:
        return datetime.fromtimestamp(time_s, start.tzinfo).strftime("%H:%M:%S")

    def across(time_s: float) -> float:
        """Position along the timeline, in percent."""
        return round(100 * (time_s - start_s) / span_s, 2)

    templates = Environment(
        loader=PackageLoader("edge_agent.report", "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html").render(
        day=f"{start:%A} {start.day} {start:%B %Y}",
        simulated=simulated,
        headlines=wording.headlines(digest, clock),
        digest=digest,
        spells=[event for event in events if isinstance(event, Activity)],
        movements=[e for e in events if isinstance(e, Movement) and e.label != "walk"],
        story=sorted((e for e in events if not isinstance(e, Activity)), key=lambda e: e.t),
        trace=" ".join(f"{across(pose.t)},{-pose.flexion_deg:.0f}" for pose in poses),
        ticks=[start_s + span_s * i / TICKS for i in range(TICKS + 1)],
        across=across,
        clock=clock,
        wording=wording,
    )
    with create_private(path) as file:
        file.write(page.encode())
