"""The demo in a terminal: a line for each event, above a panel that follows the wearer."""

from datetime import datetime
from pathlib import Path
from typing import Self

from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from edge_agent.messages.frames import Pose
from edge_agent.monitor import Output
from edge_agent.report import wording
from edge_agent.report.lines import event_line
from edge_agent.report.terminal import console
from firmware_bridge.simulator import Wearer


class Screen:
    def __init__(self, wearer: Wearer, start: datetime, earlier_days: int, *, heard: bool) -> None:
        self._wearer, self._start_s = wearer, start.timestamp()
        self._live = Live(console=console, transient=True, refresh_per_second=10)
        console.print("A simulated morning", style="bold")
        console.print(
            f"The wearer is made up; their usual was learnt from {earlier_days} simulated days. "
            "Lissom sees only their sensor. This shows it working, not how accurate it is. "
            + ("Turn the sound on." if heard else "The sound is saved, not played.")
            + "\n",
            style="dim",
        )

    def __enter__(self) -> Self:
        if console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, elapsed_s: float, output: Output) -> None:
        for event in output.events:
            line = event_line(wording.elapsed(event.t - self._start_s), event)
            console.print(Text.from_ansi(line), soft_wrap=True)
        for pose in (frame for frame in output.frames if isinstance(frame, Pose)):
            self._live.update(self._panel(elapsed_s, pose))

    def say_where(self, home: Path) -> None:
        console.print()
        for name, file in (("Report", "report.html"), ("Sound", "sound.wav")):
            console.print(Text(f"{name:<8}{home / file}"), soft_wrap=True)

    def _panel(self, elapsed_s: float, pose: Pose) -> Panel:
        doing = next((a.name for a in self._wearer.script if a.end_s > elapsed_s), "")
        rows = Table.grid(padding=(0, 2))
        rows.add_column(style="dim", width=12)
        rows.add_column(width=12)
        duration_s = self._wearer.duration_s
        rows.add_row(
            "Time",
            wording.elapsed(elapsed_s),
            ProgressBar(duration_s, elapsed_s, 30, complete_style="white"),
        )
        rows.add_row("Script", doing.replace("_", " "))
        rows.add_row("Lissom sees", pose.activity)
        flexion = ProgressBar(90, max(0, pose.flexion_deg), 30, complete_style="cyan")
        rows.add_row("Forward bend", f"{pose.flexion_deg:.0f}°", flexion)
        return Panel(rows, expand=False, border_style="dim")
