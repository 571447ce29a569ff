"""From a study to labelled examples, with nothing learnt from one person applied to another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from firmware_bridge.samples import Floats
from training.datasets.label_rules import UNLABELLED, Labels, Votes, labels_at
from training.datasets.study import Cutting, Study, Whole
from training.datasets.trial import DatasetError, Span, Trial
from training.examples import Examples, Signals, View
from training.views.angles import Angles
from training.views.cutting import default_cutting, window_starts
from training.views.positions import Positions
from training.views.signals import OtherSignals
from training.views.viewer import Trace, Viewer, resampled
from training.views.wearable import Wearable

VIEWERS: dict[View, type[Viewer]] = {
    viewer.view: viewer for viewer in (Angles, Positions, Wearable, OtherSignals)
}
MOST_FRAMES = 10_000
NEARLY_ALL = 0.9  # of an instance must have been recorded for it to count as whole


class _Piece(NamedTuple):
    """As much of an instance as one trace covers, and round a short one, enough for a window."""

    values: Floats
    votes: Labels  # (1 + rater, frame): the agreed labels, then each rater's
    own: slice  # the frames that are the instance's
    whole: bool


class _Example(NamedTuple):
    signals: Signals
    label: int
    frame_labels: Labels
    filled: bool


def views_of(study: Study) -> tuple[View, ...]:
    """Those that any of its trials has the signals for."""
    return tuple(view for view, viewer in VIEWERS.items() if any(map(viewer.sees, study.trials)))


def fullest_view(study: Study, views: Sequence[View]) -> View:
    """The first of those that leave out the fewest of its trials."""
    return max(views, key=lambda view: sum(map(VIEWERS[view].sees, study.trials)))


def examples_of(study: Study, view: View, cutting: Cutting | None = None) -> Examples:
    """Cut as the study usually is, by default. Unlabelled and broken windows are left out."""
    if view not in (views := views_of(study)):
        raise DatasetError(f"{study.name} has no {view} view: it has {', '.join(views) or 'none'}.")
    cutting = cutting or default_cutting(study, view)
    viewer = VIEWERS[view](study)
    if isinstance(cutting, Whole):
        rate_hz, layout = viewer.usual_rate_hz, replace(viewer.layout, frames=cutting.frames)
    else:
        rate_hz = cutting.rate_hz or viewer.usual_rate_hz
        frames = max(2, round(cutting.window_s * rate_hz))
        layout = replace(viewer.layout, frames=frames, rate_hz=rate_hz)
    if layout.frames > MOST_FRAMES:
        raise DatasetError(
            f"An example may have {MOST_FRAMES:,} frames, and these would have {layout.frames:,}: "
            "lower --window-s, --rate-hz or --frames."
        )

    least = 0 if isinstance(cutting, Whole) or cutting.zero_padded else layout.frames
    examples, facts = [], []
    for number, trial in enumerate(viewer.trials):
        traces = list(viewer.traces(trial, rate_hz))
        for repetition, instance in enumerate(_instances(trial)):
            about = {"task": trial.task, **trial.conditions}
            about |= {"exercise": instance.label} if trial.instances else {}
            name = f"{trial.person}/{trial.name or trial.task}/{number}.{repetition}"
            for piece in _pieces(study, trial, instance, traces, rate_hz, least):
                cut = list(_cut(study, viewer, piece, cutting, layout.frames))
                examples += cut
                facts += [(trial.person, name, about)] * len(cut)
    if not examples:
        raise DatasetError(f"{study.name} has no stretch that is labelled, whole and long enough.")

    signals, labels, frame_labels, filled = map(np.array, zip(*examples, strict=True))
    people, instances, abouts = zip(*facts, strict=True)
    conditions = {
        condition: np.array([about.get(condition, "") for about in abouts])
        for condition in sorted(set().union(*abouts))
    }
    by_frame = frame_labels if (frame_labels != labels[:, None]).any() else None
    return Examples(
        layout, signals, labels, np.array(people), np.array(instances), conditions, by_frame, filled
    )


def _instances(trial: Trial) -> tuple[Span, ...]:
    return trial.instances or ((_all_of(trial),) if len(trial.time_s) > 1 else ())


def _all_of(trial: Trial) -> Span:
    first_s, last_s = trial.time_s[[0, -1]]
    return Span(first_s, last_s + 1e-3, trial.task)


def _pieces(
    study: Study, trial: Trial, instance: Span, traces: list[Trace], rate_hz: float, least: int
) -> Iterator[_Piece]:
    """Widened to the least number of frames: padding would show which labels are brief."""
    classes = study.label_sets[study.target]
    opinions = [trial.labels.get(study.target, ()), *trial.ratings.get(study.target, {}).values()]
    recorded = _all_of(trial)  # a virtual sensor's trace begins before this
    for trace in traces:
        edges = (np.array([instance[:2], recorded[:2]]) - trace.start_s) * rate_hz
        rows = np.clip(np.ceil(edges - 1e-4), 0, len(trace.values)).astype(int)
        if np.ptp(rows[0]) > 1:
            (first, last), earliest, latest = rows[0], rows.min(), rows.max()
            length = min(max(last - first, least), latest - earliest)
            start = np.clip((first + last - length) // 2, earliest, latest - length)
            # A frame on the very edge of a span belongs to it, whatever rounding did.
            time_s = trace.start_s + (start + np.arange(length) + 1e-3) / rate_hz
            votes = np.array([labels_at(time_s, spans, classes) for spans in opinions])
            yield _Piece(
                trace.values[start : start + length],
                votes,
                slice(first - start, last - start),
                last - first >= NEARLY_ALL * np.ptp(edges[0]),
            )


def _cut(
    study: Study, viewer: Viewer, piece: _Piece, cutting: Cutting, length: int
) -> Iterator[_Example]:
    frames = len(piece.values[piece.own])
    if not piece.whole and (isinstance(cutting, Whole) or frames < length):
        return
    if isinstance(cutting, Whole):
        windows = [slice(None)]
    else:
        windows = [slice(first, first + length) for first in window_starts(frames, length, cutting)]
    for rows in windows:
        values, votes = piece.values[rows], piece.votes[:, rows]
        own = piece.votes[:, piece.own][:, rows]
        label = study.window_rule(Votes(own[0], own[1:], len(study.label_sets[study.target])))
        if label == UNLABELLED or not np.isfinite(values).all():
            continue
        filled = len(values) < length and not isinstance(cutting, Whole)
        values, sources = _to_length(viewer, viewer.framed(values), cutting, length)
        frame_labels = np.where(votes[0] == UNLABELLED, label, votes[0])[sources]
        yield _Example(values.T.astype(np.float32, order="C"), label, frame_labels, filled)


def _to_length(
    viewer: Viewer, values: Floats, cutting: Cutting, length: int
) -> tuple[Floats, Labels]:
    """Stretched or filled out, and for each new frame the nearest of the old."""
    if isinstance(cutting, Whole):
        rows = np.linspace(0, len(values) - 1, length)
        return resampled(values, rows), rows.round().astype(int)
    short = length - len(values)
    before = 0 if cutting.zero_padded else short // 2
    sources = np.clip(np.arange(length) - before, 0, len(values) - 1)
    filled = values[sources]
    if short:
        filled[:before] = viewer.held_still(values[0])
        filled[before + len(values) :] = 0 if cutting.zero_padded else viewer.held_still(values[-1])
    return filled, sources
