"""What `lissom analyse` prints: events for a program, or a summary for a person."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from rich.console import Console, Group
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from edge_agent.analysis import analyse
from edge_agent.messages.events import Event, Summary, event_to_json
from edge_agent.report import totals, vitals, wording
from edge_agent.report.digest import Digest
from edge_agent.report.terminal import console, printable
from edge_agent.sensing.mounting import Mounting
from firmware_bridge.recordings import Recording, RecordingError, find_recordings
from models_onnx.loader import Models

BAR_WIDTH = 24
ON_THE_HAND = (
    "This sensor was taken for the lower back's, but it has leads for the fingers. If it was on "
    "the wrist, its postures and falls mean nothing: write right_wrist=FILE or left_wrist=FILE."
)


def print_analyses(
    files: Sequence[str], mounting: Mounting | None, home: Path | None, *, as_json: bool
) -> bool:
    """Whether every recording could be read, and stored if that was asked for."""
    models = Models.load(home and home / "models")
    all_done = True
    for recording in find_recordings(files):
        digest, problem, seconds = Digest(), "", 0.0
        try:
            for events in _with_progress(
                analyse(recording, models, mounting, home), recording, as_json
            ):
                digest.add(events)
                seconds += sum(event.seconds for event in events if isinstance(event, Summary))
                if as_json:
                    _print_json(events, recording.source)
        except RecordingError as error:
            problem = str(error)
        if not as_json and (digest.monitored_s or digest.vitals or not problem):
            title = (
                f"{recording.source} (only the part before the fault)"
                if problem
                else recording.source
            )
            console.print(_summary(title, recording, digest, seconds))
        if recording.note:
            click.echo(f"Note: {printable(recording.source)} was {recording.note}", err=True)
        for message in filter(None, (problem, digest.storage_failure)):
            click.echo(f"Error: {message}", err=True)
            all_done = False
    return all_done


def _print_json(events: list[Event], source: str) -> None:
    sys.stdout.writelines(json.dumps(event_to_json(e) | {"source": source}) + "\n" for e in events)
    sys.stdout.flush()


def _with_progress(
    batches: Iterator[list[Event]], recording: Recording, as_json: bool
) -> Iterator[list[Event]]:
    # Lines of JSON on the same screen would tear the bar, and show progress well enough.
    hidden = not sys.stderr.isatty() or (as_json and sys.stdout.isatty())
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    with Progress(
        *columns,
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=hidden,
    ) as progress:
        task = progress.add_task(printable(Path(recording.source).name), total=recording.size_bytes)
        for batch in batches:
            progress.update(task, completed=recording.bytes_read)
            yield batch


def _summary(title: str, recording: Recording, digest: Digest, seconds: float) -> Group:
    parts: list[Text | Table] = [Text(printable(title), style="bold")]
    parts += map(Text, _headlines(recording, digest, seconds))
    if digest.activity_s:
        activities = _table("Activity", "Time", "Share", "")
        for label, seconds, share in digest.activity_shares():
            bar = Text("█" * round(share * BAR_WIDTH), style="cyan", justify="left")
            activities.add_row(label.capitalize(), wording.duration(seconds), f"{share:.0%}", bar)
        parts += [Text(), activities]
    if digest.movements:
        movements = _table(*totals.MOVEMENT_COLUMNS)
        for row in totals.movement_rows(digest):
            movements.add_row(*row)
        parts += [Text(), movements, Text(), Text(totals.MOVEMENT_NOTE, style="dim")]
    if digest.vitals:
        physiology = _table(*vitals.COLUMNS)
        for row in vitals.rows(digest):
            physiology.add_row(*row)
        parts += [Text(), physiology, Text(), Text(vitals.NOTE, style="dim")]
    if sentence := vitals.flexion_relaxation(digest):
        parts += [Text(), Text(sentence)]
    return Group(*parts, Text())


def _headlines(recording: Recording, digest: Digest, seconds: float) -> Iterator[str]:
    if recording.files:
        yield from totals.headlines(digest, wording.elapsed)
        moving = {file.path for files in recording.files.values() for file in files.values()}
        if added := [file.path for file in recording.physiology if file.path not in moving]:
            yield f"Physiology is from {printable(', '.join(added))}."
            if seconds:
                whole = wording.duration(seconds)
                yield f"The files span {whole} together, and times count from the first to start."
    else:
        length = f", over {wording.duration(seconds)}" if seconds else ""
        yield f"Physiology only{length}. Postures and falls need a sensor on the lower back."
    if recording.may_be_hand_worn:
        yield ON_THE_HAND
    if recording.physiology and not digest.vitals:
        yield "No minute had enough trustworthy physiology to measure."


def _table(*headers: str) -> Table:
    table = Table(*headers, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for column in table.columns[1:]:
        column.justify = "right"
    return table
