"""All of a wearer's sensors: chunks in, stretches of signal and the gaps between them out."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from edge_agent.messages.events import Gap
from edge_agent.sensing import track
from edge_agent.sensing.mounting import Mounting
from edge_agent.sensing.resampling import RATE_HZ, Resampler, Run
from edge_agent.sensing.stretch import Stretch
from edge_agent.sensing.tilt import Tilt
from edge_agent.sensing.track import Columns, Track
from edge_agent.sensing.wearing import Wearing
from firmware_bridge.samples import TRUNK, Chunk, Placement

# After a gap this long, the sensor may have been taken off and put back.
BREAK_S = 60.0


class Sensors:
    """`heard_s` is when the lower back was last heard from before a restart, if it was."""

    def __init__(self, mountings: dict[Placement, Mounting], heard_s: float = math.nan) -> None:
        self.wearing = Wearing({TRUNK: Mounting()} | mountings)
        self.stretch: Stretch | None = None
        self._resamplers = {TRUNK: Resampler(since_s=heard_s)}
        self._tilts: dict[Placement, Tilt] = {}
        self._others: dict[Placement, Track] = {}
        self._began_s = self._latest_s = math.nan

    @property
    def last_sample_s(self) -> float:
        """When the lower back was last heard from, or else when listening began."""
        return self._resamplers[TRUNK].last_sample_s

    def listen(self, first_s: float, last_s: float) -> None:
        """Time has passed in which every sensor should have been heard."""
        if math.isnan(self._began_s):
            self._began_s = first_s
        if math.isnan(self.last_sample_s):
            self._resamplers[TRUNK].last_sample_s = first_s
        self._latest_s = last_s

    def push(self, chunks: Iterable[Chunk]) -> Iterator[Stretch | Gap]:
        """Yield the stretch each time it grows or closes. Read it before asking for more."""
        if not (chunks := sorted(filter(len, chunks), key=lambda c: c.placement == TRUNK)):
            return
        self.listen(
            min(float(c.time_s[0]) for c in chunks), max(float(c.time_s[-1]) for c in chunks)
        )
        for other in self._others.values():
            other.forget_old()
        for chunk in chunks:
            placement = chunk.placement
            if placement not in self._resamplers:
                self._resamplers[placement] = Resampler(since_s=self._began_s)
            for run in self._resamplers[placement].push(chunk):
                if run.fresh and placement == TRUNK:
                    yield from self._close_stretch()
                if run.hole_s:
                    yield self._gap(placement, *run.hole_s)
                if placement == TRUNK:
                    yield self._extend_trunk(run)
                else:
                    self._extend_other(placement, run)

    def fall_silent(self) -> Iterator[Stretch]:
        """Stop waiting for the lower back."""
        self._resamplers[TRUNK].start_anew()
        yield from self._close_stretch()

    def finish(self, patience_s: float = 0.0) -> Iterator[Stretch | Gap]:
        """Close the stretch, and report each sensor that stopped well before the end."""
        yield from self.fall_silent()
        for placement, resampler in self._resamplers.items():
            hole_s = resampler.hole_until(self._latest_s)
            if hole_s and hole_s[1] - hole_s[0] > patience_s:
                resampler.last_sample_s = self._latest_s
                yield self._gap(placement, *hole_s)
        yield from self.wearing.finish(self._latest_s)

    def _close_stretch(self) -> Iterator[Stretch]:
        if self.stretch:
            stretch, self.stretch = self.stretch, None
            stretch.close()
            yield stretch

    def _gap(self, placement: Placement, start_s: float, end_s: float) -> Gap:
        if placement == TRUNK and end_s - start_s > BREAK_S:
            self.wearing.loosen()
        return Gap(round(start_s, 3), round(end_s, 3), placement)

    def _extend_trunk(self, run: Run) -> Stretch:
        self.stretch = self.stretch or Stretch(run.first, self._others, self.wearing)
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
