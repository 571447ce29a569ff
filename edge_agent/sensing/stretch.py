"""An unbroken stretch of signal from the lower back, with whatever other sensors add to it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from edge_agent.sensing.angles import shared_tilt_deg
from edge_agent.sensing.mounting import SURENESS, ZERO, Mounting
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
from edge_agent.sensing.wearing import News, Wearing, mean_up
from firmware_bridge.samples import GRAVITY_MPS2, TRUNK, Placement

View = tuple[float, ...]
Frame = Literal["sensor", "body"]

# Other sensors are waited for this long, whether or not there are any. It exceeds the longest
# bridged dropout, so what is read from them does not depend on how their data was cut up.
WAIT_SAMPLES = RATE_HZ // 2


class Stretch:
    """Signals on one grid. Nothing is detected from one stretch into the next.

    The lower back's signal in its own axes is there at once. Signals in body axes follow
    `WAIT_SAMPLES` later, each second turned by the mounting as it was known when that began.
    """

    def __init__(self, first: int, others: Mapping[Placement, Track], wearing: Wearing) -> None:
        self.first = first
        self.closed = False
        self._wearing = wearing
        self._news: list[tuple[float, News]] = []
        self._trunk = Track(first)
        self._others = others
        self._body: dict[Placement, Track] = {TRUNK: Track(first)}

    @property
    def start_s(self) -> float:
        return self.first / RATE_HZ

    def end(self, frame: Frame) -> int:
        """One past the last sample that can be read."""
        waited = WAIT_SAMPLES if frame == "body" and not self.closed else 0
        return max(self.first, self._trunk.end - waited)

    def read(self, frame: Frame, placement: Placement, first: int, last: int) -> Columns:
        """Every channel over [first, last). Beyond the stretch, the wearer holds still."""
        if frame == "sensor":
            columns = self._trunk.read(first, last, hold_ends=True)
            if last > self._trunk.end:
                after = columns[:, max(0, self._trunk.end - first) :]
                after[ACC], after[GYR] = after[UP] * GRAVITY_MPS2, 0
            return columns
        if last > self._body[TRUNK].end:
            self._turn_to_body()
        track = self._body.get(placement) or Track()
        return track.read(first, last, hold_ends=placement == TRUNK)

    def newest_angles_deg(self) -> tuple[float, float]:
        """Flexion and side bend at the last sample, without the wait, for sound and screens."""
        mounting = self._wearing.mountings[TRUNK]
        up = self._trunk.read(self._trunk.end - 1, self._trunk.end)[UP, 0].tolist()
        flexion, side_bend = shared_tilt_deg(*mounting.to_body(up), mounting.knows_forward)
        return float(flexion), float(side_bend)

    def has(self, other: Placement) -> bool:
        return other in self._others

    def take_news(self) -> list[tuple[float, News]]:
        """What has been learnt of how the sensors are worn, each with when it could be known."""
        news, self._news = self._news, []
        return news

    def extend(self, columns: Columns) -> None:
        for track in (self._trunk, *self._body.values()):
            track.forget_old()
        self._trunk.add(self._trunk.end, columns)
        # Turning costs much the same for a second as for a packet, so the rest waits to be read.
        turned, ready = self._body[TRUNK].end - self.first, self.end("body") - self.first
        if not turned or ready // RATE_HZ > turned // RATE_HZ:
            self._turn_to_body()

    def close(self) -> None:
        self.closed = True
        self._turn_to_body()

    def _turn_to_body(self) -> None:
        first, last = self._body[TRUNK].end, self.end("body")
        if last <= first:
            return
        tracks = {TRUNK: self._trunk, **self._others}
        mountings, left_off = self._wearing.mountings, self._wearing.left_off_s
        for placement in tracks.keys() - mountings.keys():
            mountings[placement] = Mounting()
        if mountings[TRUNK].up == ZERO:
            mountings[TRUNK].assume_upright(mean_up(self._trunk.read(first, first + WAIT_SAMPLES)))

        def views() -> list[View]:
            return [_view(mountings[place], worn=place not in left_off) for place in tracks]

        # A second is learnt from as soon as it is whole, and so shapes the seconds after it.
        next_end = first + RATE_HZ - (first - self.first) % RATE_HZ
        changes = {first: views()}
        ends = range(next_end, last + 1, RATE_HZ)
        for end, news, moved in self._wearing.follow(tracks, ends, self.first):
            known_s = (min(end + WAIT_SAMPLES, self._trunk.end) - 1) / RATE_HZ
            self._news += [(known_s, item) for item in news]
            if moved:
                changes[end] = views()
        lengths = [b - a for a, b in pairwise([*changes, last])]
        each_sensor = zip(*changes.values(), strict=True)
        for (placement, track), its_views in zip(tracks.items(), each_sensor, strict=True):
            columns = _turned(track.read(first, last), its_views, lengths)
            self._body.setdefault(placement, Track(first)).add(first, columns)


def _view(mounting: Mounting, *, worn: bool) -> View:
    """The nine numbers of the rotation into body axes, how well it is known, and if it counts."""
    up, right, forward = mounting.body_axes()
    return (*up, *right, *forward, SURENESS[mounting.source], mounting.knows_forward, worn)


def _turned(columns: Columns, views: Sequence[View], lengths: list[int]) -> Columns:
    """Each view applies to so many samples."""
    view = np.array(views, np.float32).T
    view = view if len(views) == 1 else view.repeat(lengths, axis=1)
    x, y, z = columns[VECTORS].reshape(3, 3, 1, -1).swapaxes(0, 1)
    turned = columns.copy()
    turned[VECTORS] = (x * view[0:9:3] + y * view[1:9:3] + z * view[2:9:3]).reshape(9, -1)
    turned[KNOWS_UP : KNOWS_FORWARD + 1] = view[9:11] * columns[PRESENT]
    turned *= view[11]
    return turned
