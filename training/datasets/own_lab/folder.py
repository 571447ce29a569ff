"""A folder of recordings and their table, as a study."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from edge_agent.axes import axis_called
from edge_agent.sensing.mounting import Mounting
from firmware_bridge.samples import TRUNK, Chunk
from training.datasets.body_axes import in_body_axes, learnt_from
from training.datasets.own_lab.intervals import TOUCHING_S, agreed, in_class_order, merged
from training.datasets.own_lab.sources import Finder, Part, read_source
from training.datasets.own_lab.table import Entry, Table, is_header, read_table
from training.datasets.own_lab.times import Clock, readings
from training.datasets.sheets import read_sheet, tables_in
from training.datasets.study import Study, StudyLayout
from training.datasets.trial import DatasetError, Span, Spans, Trial
from training.skeleton.centres import JointMap, read_joint_map

NAME = "own_lab"
LABELS = "label"  # the one label set
ABOUT_A_FILE = ("person", "starts_at", "time_zone", "timecode_fps", "rate_hz", "up", "forward")
SHORTEST_S = 0.01
TERMS_FILE = "terms.txt"


def load(folder: Path, joints: Path | None = None) -> Study:
    if len(paths := _tables(folder)) != 1:
        names = " and ".join(path.name for path in paths) or "no labels.csv or labels.xlsx"
        raise DatasetError(f"{folder} has {names}: it needs one table of labels.")
    table, joint_map = read_table(paths[0]), read_joint_map(joints) if joints else None
    if not (labelled := [entry for entry in table.entries if entry["label"]]):
        raise DatasetError(f"No row of {table.path} has a label.")
    files, finder = defaultdict(list), Finder(folder)
    found: dict[str, tuple[Part, ...]] = {}
    for entry in labelled:
        with table.blaming(entry):
            if entry["file"] not in found:
                found[entry["file"]] = finder.parts(entry["file"])
        files[found[entry["file"]]].append(entry)

    notes = []
    if blank := len(table.entries) - len(labelled):
        notes.append(f"{blank} rows with no label were left out.")
    classes, rest = in_class_order(entry["label"] for entry in labelled), None
    if len(classes) == 1:
        classes = (rest := f"not_{classes[0]}", *classes)
        notes.append(f"There is only one label, so the rest of each file was taken for {rest}.")
    varying = [c for c in table.conditions if any(len(_said(e, c)) > 1 for e in files.values())]
    notes += [f"The column {name} varies within a file, so it is not used." for name in varying]
    table = replace(table, conditions=[name for name in table.conditions if name not in varying])

    trials = [
        _trial(table, parts, entries, joint_map, (classes, rest), notes)
        for parts, entries in sorted(files.items())
    ]
    terms = folder / TERMS_FILE
    return Study(
        folder.resolve().name,
        tuple(trials),
        {LABELS: classes},
        LABELS,
        "A lab's own recordings",
        " ".join(terms.read_text("utf-8-sig", errors="replace").split())
        if terms.is_file()
        else "Its terms are not stated: ask the lab.",
        notes=tuple(notes),
    )


def _tables(folder: Path) -> list[Path]:
    tables = tables_in(folder)
    named = [path for path in tables if path.stem.lower() == "labels"]
    return named or [p for p in tables if "labels" in p.stem.lower() and read_sheet(p, is_header)]


def _said(entries: list[Entry], column: str) -> dict[str, Entry]:
    """Each value that a column has, with a row that has it."""
    return {entry[column]: entry for entry in reversed(entries) if entry[column]}


def _trial(
    table: Table,
    parts: tuple[Part, ...],
    entries: list[Entry],
    joint_map: JointMap | None,
    classes_and_rest: tuple[tuple[str, ...], str | None],
    notes: list[str],
) -> Trial:
    about = _about(table, entries)
    path, folder = parts[0].path, table.path.parent.resolve()
    name = (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
    with table.blaming(about):
        source = read_source(parts, joint_map, _rate_hz(about), about["up"] or None)
        clock = _clock(source.clock, about, table)
        chunks = source.chunks and _worn(source.chunks, about)
    if lost := {chunk.placement for chunk in source.chunks} - {chunk.placement for chunk in chunks}:
        notes.append(f"Nobody walks in {name}, so {', '.join(sorted(lost))} cannot be used there.")

    spans = [(entry, _span(table, entry, clock)) for entry in entries]
    ratings = dict(_ratings(table, spans))
    instances = merged(span._replace(label=entry["exercise"] or "unnamed") for entry, span in spans)
    classes, rest = classes_and_rest
    if rest:
        whole = Span(0, clock.duration_s, rest)
        ratings, instances = {rater: (whole, *own) for rater, own in ratings.items()}, ()
    exercises = _said(entries, "exercise")
    return Trial(
        NAME,
        about["person"],
        next(iter(exercises)) if len(exercises) == 1 else "recording",
        chunks=chunks,
        skeleton=source.skeleton,
        labels={LABELS: agreed(ratings, classes)},
        ratings={LABELS: ratings} if len(ratings) > 1 else {},
        instances=instances,
        conditions={name: about[name] for name in table.conditions if about[name]},
        name=name,
    )


def _about(table: Table, entries: list[Entry]) -> Entry:
    """What holds for a whole file need only be said in one of its rows."""
    cells = {}
    for column in (*ABOUT_A_FILE, *table.conditions):
        if len(said := sorted(_said(entries, column).values(), key=lambda e: e.line)) > 1:
            one, other = said[:2]
            with table.blaming(other):
                raise ValueError(
                    f"this file's {column} is {other[column]!r}, and on line {one.line} it is "
                    f"{one[column]!r}"
                )
        cells[column] = said[0][column] if said else ""
    return Entry(entries[0].line, cells)


def _rate_hz(about: Entry) -> float | None:
    text = about["rate_hz"].replace(",", ".")
    if text and not (text.replace(".", "", 1).isdecimal() and 1 <= float(text) <= 1000):
        raise ValueError(f"{about['rate_hz']!r} is not a frame rate from 1 to 1000")
    return float(text) if text else None


def _clock(clock: Clock, about: Entry, table: Table) -> Clock:
    fps = about["timecode_fps"] or clock.timecode_fps
    clock = replace(clock, timecode_fps=fps, time_zone=about["time_zone"])
    if not about["starts_at"]:
        return clock
    moments = readings(about["starts_at"], table.units_s["start"], table.decimal_mark)
    if sum(isinstance(moment, datetime) for moment in moments) > 1:
        raise ValueError(f"{about['starts_at']!r} could be two dates: write the year first")
    for moment in moments:
        if isinstance(moment, datetime):
            clock = replace(clock, started=moment)
        elif isinstance(moment, str):
            clock = replace(clock, timecode=moment)
        else:
            clock = replace(clock, zero_s=moment)
    return clock


def _worn(chunks: tuple[Chunk, ...], about: Entry) -> tuple[Chunk, ...]:
    """Training on a guess at which way the sensor faced would teach a model to bend sideways."""
    given = {}
    if about["up"] or about["forward"]:
        up, forward = axis_called(about["up"]), axis_called(about["forward"])
        if not (up and forward) or np.dot(up, forward):
            raise ValueError("up and forward must be two of the sensor's axes, such as x and -z")
        given = {TRUNK: Mounting.given((up[0], up[1], up[2]), (forward[0], forward[1], forward[2]))}
    if TRUNK not in (mountings := learnt_from(chunks, given)):
        raise ValueError(
            "there is too little walking in this file to show how the sensor was worn: add columns "
            "up and forward, with the sensor's axes that are nearest to those, such as x and -z"
        )
    return in_body_axes(chunks, mountings)


def _span(table: Table, entry: Entry, clock: Clock) -> Span:
    if not entry["start"]:
        return Span(0, clock.duration_s, entry["label"])
    with table.blaming(entry):
        start_s, end_s = (
            clock.seconds_into(entry[key], table.units_s[key], table.decimal_mark)
            for key in ("start", "end")
        )
        if end_s <= start_s:
            raise ValueError(f"it starts at {entry['start']}, so it cannot end at {entry['end']}")
        if end_s - start_s < SHORTEST_S:
            raise ValueError(
                "this lasts under 10 ms: a spreadsheet may have made days of the times"
            )
    return Span(start_s, end_s, entry["label"])


def _ratings(table: Table, spans: list[tuple[Entry, Span]]) -> Iterator[tuple[str, Spans]]:
    by_rater = defaultdict(list)
    for entry, span in sorted(spans, key=lambda pair: pair[1]):
        by_rater[entry["rater"] or "unnamed"].append((entry, span))
    for rater, own in sorted(by_rater.items()):
        earlier, reaching = own[0]
        for entry, span in own:
            if span.label != reaching.label and span.start_s < reaching.end_s - TOUCHING_S:
                with table.blaming(entry):
                    raise ValueError(
                        f"this overlaps line {earlier.line}, which has another label: mend the "
                        "times, or name who said which in a rater column"
                    )
            if span.end_s > reaching.end_s:
                earlier, reaching = entry, span
        yield rater, tuple(span for _, span in own)


OWN_LAB = StudyLayout(NAME, lambda folder: bool(_tables(folder)), load, ("joints",))
