"""A day or a recording: a lane for each activity, under a lane for each sort of moment."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from edge_agent.messages.events import Activity, Answer, Exercise, Movement
from edge_agent.messages.frames import Pose
from edge_agent.report import wording
from edge_agent.report.chart import Chart, Symbol, Tick, round_ticks
from edge_agent.report.falls import incidents, stumbles_s
from edge_agent.report.record import DAY_S, Record
from edge_agent.report.recordings import Analysed
from edge_agent.report.sentences import sentence

LANES = ("lying", "sitting", "standing", "other", "walking")
MOMENT_LANES: dict[Symbol, str] = {
    "careful": "More careful",
    "exercise": "Exercise",
    "rating": "Pain rating",
    **dict.fromkeys(("stumble", "false-alarm", "fall"), "Balance"),
}
LANE_PX = 24
STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200)
MOST_STEPS = 9
SHORTEST_GAP_S = 2.0


class Moment(NamedTuple):
    t: float
    symbol: Symbol
    words: str
    text: str = ""  # inside the symbol


class Spell(NamedTuple):
    t: float
    end: float
    label: str


@dataclass
class Timeline:
    chart: Chart
    totals_s: dict[str, float]
    gap_s: float
    moments: list[Moment]
    clock: Callable[[float], str]
    bend: Chart | None = None


def day_timeline(record: Record, day: date, poses: Sequence[Pose] = ()) -> Timeline | None:
    """From the first thing known that day to the last. None if nothing is."""
    calendar = record.calendar
    if day not in calendar.days:
        return None
    start_s, end_s = calendar.edges_s[calendar.days.index(day) :][:2].tolist()
    table = record.spells[(record.spells["end"] > start_s) & (record.spells["t"] < end_s)]
    spells = [
        Spell(max(t, start_s), min(end, end_s), label.decode())
        for t, end, label in table[["t", "end", "label"]].tolist()
    ]
    moments = sorted(moment for moment in _moments(record) if start_s <= moment.t < end_s)
    if not (spells or moments):
        return None
    first_s, last_s = _span_s(spells, moments)
    style = "%H:%M" if last_s - first_s > 30 * MOST_STEPS else "%H:%M:%S"

    def since_midnight_s(time_s: float) -> float:
        moment = calendar.local(time_s)
        return 3600 * moment.hour + 60 * moment.minute + moment.second

    timeline = _timeline(
        spells, moments, lambda t: calendar.local(t).strftime(style), since_midnight_s
    )
    if poses:
        timeline.bend = _bend(timeline.chart, poses)
    return timeline


def recording_timeline(recording: Analysed) -> Timeline | None:
    events, digest = recording.events, recording.digest
    spells = sorted(Spell(e.t, e.end, e.label) for e in events if isinstance(e, Activity))
    moments = [_careful(e.t) for e in events if isinstance(e, Movement) and e.guarded]
    moments += [Moment(t, "stumble", "Lost balance") for t in digest.near_misses_s()]
    moments += [Moment(t, "fall", "Fall") for t in digest.falls_s]
    return _timeline(spells, sorted(moments), wording.elapsed, float) if spells else None


def _moments(record: Record) -> Iterable[Moment]:
    yield from map(_careful, record.movements["t"][record.movements["guarded"] == 1].tolist())
    for answer in record.all(Answer):
        pain = "–" if answer.pain is None else str(answer.pain)
        yield Moment(answer.t, "rating", sentence(answer), pain)
    yield from (Moment(e.t, "exercise", sentence(e)) for e in record.all(Exercise))
    yield from (Moment(t, "stumble", "Lost balance") for t in stumbles_s(record))
    for incident in incidents(record):
        if incident.false_alarm:
            yield Moment(incident.fall.t, "false-alarm", "False alarm of a fall")
        else:
            yield Moment(incident.fall.t, "fall", "Fall")


def _careful(time_s: float) -> Moment:
    return Moment(time_s, "careful", "More careful than usual")


def _span_s(spells: list[Spell], moments: list[Moment]) -> tuple[float, float]:
    times_s = [t for spell in spells for t in spell[:2]] + [moment.t for moment in moments]
    return min(times_s), max(*times_s, min(times_s) + 1)


def _timeline(
    spells: list[Spell],
    moments: list[Moment],
    clock: Callable[[float], str],
    reading_s: Callable[[float], float],
) -> Timeline:
    """`reading_s` is what the clock shows, in seconds: ticks fall on its round values."""
    symbols = {moment.symbol for moment in moments}
    lanes = [wording.doing(label) for label in LANES]
    lanes += dict.fromkeys(lane for symbol, lane in MOMENT_LANES.items() if symbol in symbols)
    first_s, last_s = _span_s(spells, moments)
    chart = Chart("Activity", "", (first_s, last_s), (0, len(lanes)), LANE_PX * len(lanes))
    chart.y_ticks = [Tick(number + 0.5, lane) for number, lane in enumerate(lanes)]

    rough_s = (last_s - first_s) / MOST_STEPS
    step_s = next(
        (step for step in STEPS_S if step >= rough_s), math.ceil(rough_s / DAY_S) * 86_400
    )
    grain_s = min(step_s, 900)  # some zones are a quarter of an hour out
    grid_s = range(math.ceil(first_s / grain_s) * grain_s, int(last_s) + 1, grain_s)
    ticks_s = [t for t in grid_s if reading_s(t) % step_s == 0]
    stride = math.ceil(len(ticks_s) * len(clock(last_s)) / 22)
    chart.x_ticks = [Tick(t, clock(t), n % stride > 0) for n, t in enumerate(ticks_s)]

    totals_s: dict[str, float] = defaultdict(float)
    for number, label in enumerate(LANES):
        if own := [spell for spell in spells if spell.label == label]:
            chart.boxes(label, ((s.t, s.end, number + 0.16, number + 0.84) for s in own))
            totals_s[label] = sum(spell.end - spell.t for spell in own)
    gap_s = 0.0
    ends_s, starts_s = [first_s, *(s.end for s in spells)], [*(s.t for s in spells), last_s]
    for ended_s, resumed_s in zip(ends_s, starts_s, strict=True):
        if resumed_s - ended_s >= SHORTEST_GAP_S:
            chart.gap(ended_s, resumed_s)
            gap_s += resumed_s - ended_s
    for t, symbol, words, text in moments:
        chart.mark(t, lanes.index(MOMENT_LANES[symbol]) + 0.5, symbol, f"{clock(t)} {words}", text)
    return Timeline(chart, dict(totals_s), gap_s, moments, clock)


def _bend(above: Chart, poses: Sequence[Pose]) -> Chart:
    times_s, flexion_deg = np.array([(pose.t, pose.flexion_deg) for pose in poses]).T
    ticks = round_ticks(min(0, flexion_deg.min()), max(30, flexion_deg.max()))
    chart = Chart("Forward bend", "degrees", above.across, (ticks[0].at, ticks[-1].at), 110)
    chart.x_ticks, chart.y_ticks = above.x_ticks, ticks
    chart.line("weeks", times_s, flexion_deg)
    return chart
