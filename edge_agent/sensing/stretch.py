"""An unbroken stretch of signal from the lower back, with whatever other sensors add to it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Literal

import numpy as np

from edge_agent.sensing import mounting as mounts
from edge_agent.sensing.gait import WINDOW_S, find_gait, unit
from edge_agent.sensing.mounting import Mounting
from edge_agent.sensing.resampling import RATE_HZ
from edge_agent.sensing.track import (
    ACC,
    GYR,
    KNOWS_FORWARD,
    KNOWS_UP,
    PRESENT,
    UP,
    VECTORS,
    Columns,
    Track,
)
from firmware_bridge.samples import GRAVITY_MPS2, Placement

TRUNK: Placement = "lower_back"
Frame = Literal["sensor", "body"]

# Other sensors are waited for this long, whether or not there are any. It exceeds the longest
# bridged dropout, so what is read from them does not depend on how their data was cut up.
WAIT_SAMPLES = RATE_HZ // 2


class Stretch:
    """Signals on one grid. Nothing is detected from one stretch into the next.

    The lower back's signal in its own axes is there at once. Signals in body axes follow
    `WAIT_SAMPLES` later, each second turned by the mounting as it was known when that began.
    """

    def __init__(
        self, first: int, others: Mapping[Placement, Track], mountings: dict[Placement, Mounting]
    ) -> None:
        self.first = first
        self.closed = False
        self._mountings = mountings
        self._trunk = Track(first)
        self._others = others
        self._body: dict[Placement, Track] = {TRUNK: Track(first)}

    @property
    def start_s(self) -> float:
        return self.first / RATE_HZ

    def end(self, frame: Frame) -> int:
        """One past the last sample that can be read."""
        return (self._trunk if frame == "sensor" else self._body[TRUNK]).end

    def read(self, frame: Frame, placement: Placement, first: int, last: int) -> Columns:
        """Every channel over [first, last). Beyond the stretch, the wearer holds still."""
        if frame == "sensor":
            columns = self._trunk.read(first, last, hold_ends=True)
            if last > self._trunk.end:
                after = columns[:, max(0, self._trunk.end - first) :]
                after[ACC], after[GYR] = after[UP] * GRAVITY_MPS2, 0
            return columns
        track = self._body.get(placement) or Track()
        return track.read(first, last, hold_ends=placement == TRUNK)

    def newest_in_body_axes(self) -> Columns:
        """The lower back's last sample, without the wait, for sound and screens."""
        newest = self._trunk.read(self._trunk.end - 1, self._trunk.end)
        return _turned(newest, [_view(self._mountings.get(TRUNK, Mounting()))], [1])

    def worn(self) -> list[Placement]:
        return list(self._body)

    def extend(self, columns: Columns) -> None:
        for track in (self._trunk, *self._body.values()):
            track.forget_old()
        self._trunk.add(self._trunk.end, columns)
        self._turn_to_body(self._trunk.end - WAIT_SAMPLES)

    def close(self) -> None:
        self.closed = True
        self._turn_to_body(self._trunk.end)

    def _turn_to_body(self, last: int) -> None:
        first = self._body[TRUNK].end
        if last <= first:
            return
        # A second is learnt from as soon as it is whole, and so shapes the seconds after it.
        next_second = max(WINDOW_S, (first - self.first) // RATE_HZ + 1)
        walks = self._walks(range(self.first + next_second * RATE_HZ, last + 1, RATE_HZ))
        for placement, track in {TRUNK: self._trunk, **self._others}.items():
            mounting = self._mountings.setdefault(placement, Mounting())
            if placement == TRUNK and mounting.up == mounts.ZERO:
                mounting.assume_upright(_mean_up(track.read(first, first + WAIT_SAMPLES)))
            changes, views = [first], [_view(mounting)]
            for end, up, forward_vote in walks:
                if placement == TRUNK:
                    mounting.learn(up, forward_vote)
                elif (window := track.read(end - WINDOW_S * RATE_HZ, end))[PRESENT].all():
                    mounting.learn(_mean_up(window))
                changes.append(end)
                views.append(_view(mounting))
            columns = _turned(
                track.read(first, last), views, [b - a for a, b in pairwise([*changes, last])]
            )
            self._body.setdefault(placement, Track(first)).add(first, columns)

    def _walks(self, ends: range) -> list[tuple[int, mounts.Vector, mounts.Vector]]:
        """The end, vertical and vote for forward of each window that holds steady walking."""
        if not ends:
            return []
        gait = find_gait(self._trunk.read(ends[0] - WINDOW_S * RATE_HZ, ends[-1])[ACC])
        found = zip(gait.windows.tolist(), gait.up.tolist(), gait.forward.tolist(), strict=True)
        return [(ends[window], tuple(up), tuple(vote)) for window, up, vote in found]


def _mean_up(columns: Columns) -> mounts.Vector:
    x, y, z = unit(columns[ACC].sum(axis=1, dtype=float)).tolist()
    return x, y, z


def _view(mounting: Mounting) -> tuple[float, ...]:
    """The nine numbers of the rotation into body axes, then how well it is known."""
    if mounting.up == mounts.ZERO:
        return (1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0)
    up, right, forward = mounting.body_axes()
    return (*up, *right, *forward, mounts.KNOWS_UP[mounting.source], mounting.knows_forward)


def _turned(columns: Columns, views: list[tuple[float, ...]], lengths: list[int]) -> Columns:
    """Each view applies to so many samples."""
    view = np.array(views, np.float32).T
    view = view if len(views) == 1 else view.repeat(lengths, axis=1)
    x, y, z = columns[VECTORS].reshape(3, 3, 1, -1).swapaxes(0, 1)
    turned = columns.copy()
    turned[VECTORS] = (x * view[0:9:3] + y * view[1:9:3] + z * view[2:9:3]).reshape(9, -1)
    turned[KNOWS_UP : KNOWS_FORWARD + 1] = view[9:] * columns[PRESENT]
    return turned
