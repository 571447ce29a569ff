"""HARTH: free-living postures, from accelerometers on the lower back and right thigh."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.samples import GRAVITY_MPS2, MAX_BRIDGED_S, Chunk, Floats
from training.datasets.trial import Dataset, Span, Trial, assign_roles, files_in

SHIPPED_PEOPLE = [f"S{n:03}" for n in (9, *range(23, 31), *range(32, 39))]
COLUMNS = ("timestamp", "back_x", "back_y", "back_z", "thigh_x", "thigh_y", "thigh_z", "label")
# Shuffling counts as standing, and stairs as walking. Running and cycling are `other`.
ACTIVITIES = {
    **dict.fromkeys((1, 4, 5), "walking"),
    **dict.fromkeys((3, 6), "standing"),
    7: "sitting",
    8: "lying",
}
TO_BODY = np.diag([-1.0, -1.0, 1.0])
TRANSFERS = {("sitting", "on_feet"): "sit_to_stand", ("on_feet", "sitting"): "stand_to_sit"}
# The labels mark the moment of a change of posture; the movement is taken to lie around it.
TRANSFER_HALF_S = 1.2
UNSURE_HALF_S = 3.0


def load(folder: Path) -> list[Trial]:
    files = files_in(folder, "S*.csv")
    roles = assign_roles((file.stem for file in files), SHIPPED_PEOPLE)
    trials = []
    for file in files:
        with file.open() as lines:
            header = lines.readline().strip().split(",")
            rows = np.loadtxt(
                lines,
                delimiter=",",
                usecols=[header.index(name) for name in COLUMNS],
                dtype=[("time", "M8[us]"), ("acc_g", float, (2, 3)), ("code", int)],
            )
        time_s = (rows["time"] - rows["time"][0]) / np.timedelta64(1, "s")
        acc_mps2 = rows["acc_g"] @ TO_BODY.T * GRAVITY_MPS2
        chunks = (
            Chunk("lower_back", time_s, acc_mps2[:, 0]),
            Chunk("right_thigh", time_s, acc_mps2[:, 1]),
        )
        activities = _activities(time_s, rows["code"])
        person = file.stem
        trials.append(
            Trial("harth", person, "day", roles[person], chunks, activities, _movements(activities))
        )
    return trials


def _activities(time_s: Floats, codes: NDArray[np.int_]) -> tuple[Span, ...]:
    labels = np.array([ACTIVITIES.get(code, "other") for code in range(codes.max() + 1)])[codes]
    breaks = np.flatnonzero((labels[1:] != labels[:-1]) | (np.diff(time_s) > MAX_BRIDGED_S)) + 1
    period_s = np.median(np.diff(time_s))
    return tuple(
        Span(float(time_s[first]), float(time_s[last - 1] + period_s), str(labels[first]))
        for first, last in pairwise([0, *breaks, len(time_s)])
    )


def _movements(activities: tuple[Span, ...]) -> tuple[Span, ...]:
    """The few chair transfers that were recorded whole, and the time that holds no movement.

    Bends and most transfers were cut from the recordings, leaving gaps, so the time beside a gap
    or a change of posture is unknown.
    """
    postures: list[Span] = []
    for span in activities:
        label = "on_feet" if span.label in ("standing", "walking") else span.label
        if postures and postures[-1].label == label and _adjoin(postures[-1], span):
            postures[-1] = postures[-1]._replace(end_s=span.end_s)
        else:
            postures.append(span._replace(label=label))
    spans = [
        Span(span.start_s + UNSURE_HALF_S, span.end_s - UNSURE_HALF_S, "none")
        for span in postures
        if span.end_s - span.start_s > 2 * UNSURE_HALF_S
    ]
    spans += [
        Span(after.start_s - TRANSFER_HALF_S, after.start_s + TRANSFER_HALF_S, transfer)
        for before, after in pairwise(postures)
        if (transfer := TRANSFERS.get((before.label, after.label))) and _adjoin(before, after)
    ]
    return tuple(sorted(spans))


def _adjoin(before: Span, after: Span) -> bool:
    return after.start_s - before.end_s <= MAX_BRIDGED_S


HARTH = Dataset(
    name="harth",
    citation="Logacjov et al., Sensors 21(23):7853, 2021 (UCI 779)",
    terms="MIT licence.",
    load=load,
)
