"""All of a wearer's sensors: chunks in, stretches of signal and the gaps between them out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from edge_agent.messages.events import Gap
from edge_agent.sensing import track
from edge_agent.sensing.mounting import Mounting
from edge_agent.sensing.resampling import RATE_HZ, Resampler, Run
from edge_agent.sensing.stretch import TRUNK, Stretch
from edge_agent.sensing.tilt import Tilt
from edge_agent.sensing.track import Columns, Track
from firmware_bridge.samples import Chunk, Placement

# After a gap this long, the sensor may have been taken off and put back.
BREAK_S = 60.0


class Sensors:
    def __init__(self, mountings: dict[Placement, Mounting]) -> None:
        self.mountings = mountings
        self.stretch: Stretch | None = None
        self._resamplers: dict[Placement, Resampler] = defaultdict(Resampler)
        self._tilts: dict[Placement, Tilt] = {}
        self._others: dict[Placement, Track] = {}

    @property
    def last_sample_s(self) -> float:
        """When the lower back was last heard from; NaN if never."""
        return self._resamplers[TRUNK].last_sample_s

    def push(self, chunks: Iterable[Chunk]) -> Iterator[Stretch | Gap]:
        """Yield the stretch each time it grows or closes. Read it before asking for more."""
        for other in self._others.values():
            other.forget_old()
        for chunk in sorted(chunks, key=lambda chunk: chunk.placement == TRUNK):
            placement = chunk.placement
            for run in self._resamplers[placement].push(chunk):
                if run.fresh and placement == TRUNK:
                    yield from self.interrupt()
                if run.hole_s:
                    yield self._gap(placement, *run.hole_s)
                if placement == TRUNK:
                    yield self._extend_trunk(run)
                else:
                    self._extend_other(placement, run)

    def fall_silent(self) -> Iterator[Stretch]:
        """Stop waiting for the lower back."""
        self._resamplers[TRUNK].interrupt()
        yield from self.interrupt()

    def interrupt(self) -> Iterator[Stretch]:
        if self.stretch:
            stretch, self.stretch = self.stretch, None
            stretch.close()
            yield stretch

    def finish(self) -> Iterator[Stretch | Gap]:
        yield from self.fall_silent()
        for placement, resampler in self._resamplers.items():
            if hole_s := resampler.trailing_hole_s():
                yield self._gap(placement, *hole_s)

    def _gap(self, placement: Placement, start_s: float, end_s: float) -> Gap:
        if placement == TRUNK and end_s - start_s > BREAK_S:
            for mounting in self.mountings.values():
                mounting.loosen()
        return Gap(round(start_s, 3), round(end_s, 3), placement)

    def _extend_trunk(self, run: Run) -> Stretch:
        self.stretch = self.stretch or Stretch(run.first, self._others, self.mountings)
        self.stretch.extend(self._columns(TRUNK, run))
        return self.stretch

    def _extend_other(self, placement: Placement, run: Run) -> None:
        self._others.setdefault(placement, Track()).add(run.first, self._columns(placement, run))

    def _columns(self, placement: Placement, run: Run) -> Columns:
        if run.fresh:
            self._tilts[placement] = Tilt(RATE_HZ)
        columns = np.zeros((len(track.CHANNELS), len(run.lag_s)), np.float32)
        if len(run.lag_s):
            columns[track.ACC], columns[track.GYR] = run.acc_mps2.T, run.gyr_radps.T
            columns[track.UP] = (
                self._tilts[placement].up(run.acc_mps2, run.gyr_radps, run.has_gyro).T
            )
            columns[track.HAS_GYRO], columns[track.LAG] = run.has_gyro, run.lag_s
            columns[track.PRESENT] = 1
        return columns
