"""Lays the files of one recording on one clock."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from firmware_bridge.recordings.errors import RecordingError
from firmware_bridge.recordings.header import Header
from firmware_bridge.recordings.makers import Kind
from firmware_bridge.recordings.track import Track
from firmware_bridge.samples import Chunk, Placement

MAX_START_DIFFERENCE_S = 86_400


@dataclass
class Recording:
    """One wearer's sensors over one period.

    Attributes:
        source: The file or folder as it was typed.
        files: For each placement, the lower back first, the file that each signal comes from.
        error: What `read` will raise, if the recording is already known to be unusable.
    """

    source: str
    files: Mapping[Placement, Mapping[Kind, Header]] = field(default_factory=dict)
    error: RecordingError | None = None
    _tracks: list[Track] = field(default_factory=list, init=False, repr=False)

    @property
    def size_bytes(self) -> int:
        return sum(
            sum({header.path: header.size_bytes for header in headers.values()}.values())
            for headers in self.files.values()
        )

    @property
    def bytes_read(self) -> int:
        return sum(track.bytes_read for track in self._tracks)

    def read(self) -> Iterator[tuple[Chunk, ...]]:
        """Yields span after span of time, as a chunk from each sensor that has samples in it.

        Raises:
            RecordingError: On reaching a fault, which in a long file may be after earlier spans.
        """
        if self.error:
            raise self.error
        sensors = [_Sensor(placement, headers) for placement, headers in self.files.items()]
        self._tracks = [track for sensor in sensors for track in sensor.tracks]
        try:
            self._start_clocks(sensors)
            for sensor in sensors:
                sensor.load()
            while True:
                self._check_overlap()
                unfinished = [sensor for sensor in sensors if not sensor.lead.finished]
                slowest = min(unfinished, key=lambda sensor: sensor.lead.reached_s, default=None)
                end_s = slowest.lead.reached_s if slowest else math.inf
                if span := tuple(filter(len, [sensor.take(end_s) for sensor in sensors])):
                    yield span
                if not slowest:
                    break
                slowest.lead.advance()
                slowest.load()
            for track in self._tracks:
                while not track.finished:
                    track.advance()
        finally:
            for track in self._tracks:
                track.close()

    def _start_clocks(self, sensors: list["_Sensor"]) -> None:
        for track in self._tracks:
            track.advance()
            track.start_s = track.first_stamp_s - self._tracks[0].first_stamp_s
            maker = track.header.maker
            if maker.wraps_at_ticks and maker is self._tracks[0].header.maker:
                track.start_s = math.remainder(track.start_s, maker.wraps_at_ticks * maker.tick_s)
            if len(sensors) > 1 and re.search(r"(?i)SyncStatus\W+(?!synced)\w", track.header.title):
                cause = (
                    "the sensors' clocks were not synchronised; give the lower back's file alone"
                )
                raise RecordingError(track.header.path, cause)
        origin_s = min(sensor.lead.start_s for sensor in sensors)
        for track in self._tracks:
            track.start_s -= origin_s

    def _check_overlap(self) -> None:
        back, *others = self._tracks
        for other in others:
            early, late = sorted((back, other), key=lambda track: track.start_s)
            latest_s = early.reached_s if early.finished else early.start_s + MAX_START_DIFFERENCE_S
            if late.start_s > latest_s:
                raise RecordingError(
                    other.header.path,
                    f"it starts {late.start_s - early.start_s:,.0f} s apart from "
                    f"{back.header.path!r}; give only files recorded together, on one clock",
                )


class _Sensor:
    """The files of one placement, joined on the times of the one that holds the acceleration."""

    def __init__(self, placement: Placement, headers: Mapping[Kind, Header]) -> None:
        tracks = {header.path: Track(header) for header in headers.values()}
        self._track_of = {kind: tracks[header.path] for kind, header in headers.items()}
        self.tracks = list(tracks.values())
        self.lead = self.tracks[0]
        none = np.empty((0, 3))
        self._held = Chunk(placement, np.empty(0), none, none if "gyr" in headers else None)

    def load(self) -> None:
        """Adds the lead file's current block to what is held."""
        held, time_s = self._held, self.lead.time_s
        signals = {
            kind: track.signals[kind] if track is self.lead else track.interpolate(kind, time_s)
            for kind, track in self._track_of.items()
        }
        acc_mps2 = signals["acc"] if "acc" in signals else signals["linear"] + signals["gravity"]
        self._held = Chunk(
            held.placement,
            np.concatenate([held.time_s, time_s]),
            np.concatenate([held.acc_mps2, acc_mps2]),
            None if held.gyr_radps is None else np.concatenate([held.gyr_radps, signals["gyr"]]),
        )

    def take(self, end_s: float) -> Chunk:
        taken = self._held.between(-math.inf, end_s)
        self._held = self._held[len(taken) :]
        return taken
