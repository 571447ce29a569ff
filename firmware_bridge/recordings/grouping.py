"""Sorts command-line arguments into recordings: files into sensors, and sensors into wearers."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from firmware_bridge.recordings.errors import RecordingError, UnrecognisedFileError
from firmware_bridge.recordings.header import Header, read_header
from firmware_bridge.recordings.makers import Kind
from firmware_bridge.recordings.names import Name, placement_called, read_names
from firmware_bridge.recordings.recording import Recording
from firmware_bridge.samples import PLACEMENTS, Placement


@dataclass(frozen=True)
class _File:
    order: tuple[int, str]
    typed: str
    stated: Placement | None
    name: Name
    header: Header

    @property
    def placement(self) -> Placement:
        return self.stated or self.name.placement or "lower_back"

    @property
    def is_gyroscope(self) -> bool:
        return list(self.header.signals) == ["gyr"]


@dataclass(eq=False)
class _Sensor:
    files: list[_File]

    @property
    def first(self) -> _File:
        return self.files[0]

    @property
    def placement(self) -> Placement:
        return self.first.placement

    def best_files(self) -> dict[Kind, _File]:
        """The file to take each signal from, the acceleration first."""
        best: dict[Kind, _File] = {}
        for signal in self.first.header.maker.signals:
            for file in self.files:
                if signal in file.header.signals.values():
                    best.setdefault(signal.kind, file)
        kinds: list[Kind] = ["acc", "gyr"] if "acc" in best else ["linear", "gravity", "gyr"]
        return {kind: best[kind] for kind in kinds if kind in best}

    def has_room_for(self, new: _File) -> bool:
        return new.placement == self.placement and all(
            (file.header.maker, file.stated) == (new.header.maker, new.stated)
            and set(file.header.signals.values()).isdisjoint(new.header.signals.values())
            for file in self.files
        )


def find_recordings(arguments: Sequence[str]) -> list[Recording]:
    """Groups files, folders and `PLACEMENT=FILE` arguments into recordings, in the order typed.

    A bad file raises nothing here. It becomes a recording that raises when it is read.
    """
    entries = [
        ((position, header.path), typed, stated, header)
        for position, (stated, typed) in enumerate(map(_split_placement, arguments))
        for header in _read_headers(typed)
    ]
    names = read_names(header.path for *_, header in entries)
    files, found = [], []
    for order, typed, stated, header in entries:
        if isinstance(header, Header):
            files.append(_File(order, typed, stated, names[header.path], header))
        else:
            found.append((order, typed, Recording(header.path, error=header)))

    sensors = []
    for sensor in _join_files(files):
        if error := _unusable(sensor):
            found.append(
                (sensor.first.order, sensor.first.typed, Recording(error.path, error=error))
            )
        else:
            sensors.append(sensor)
    for wearer in _join_sensors(sensors):
        lead = next(iter(next(iter(wearer.values())).best_files().values()))
        order = min(file.order for sensor in wearer.values() for file in sensor.files)
        found.append((order, lead.typed, _recording(lead.header.path, wearer)))

    found.sort(key=lambda entry: entry[0])
    # A folder names its recording, unless it holds several and so would not tell them apart.
    shares = Counter(typed for _, typed, _ in found)
    for _, typed, recording in found:
        if shares[typed] == 1:
            recording.source = typed
    return [recording for _, _, recording in found]


def _split_placement(argument: str) -> tuple[Placement | None, str]:
    word, _, path = argument.partition("=")
    if path and not os.path.lexists(argument) and (placement := placement_called(word)):
        return placement, path
    return None, argument


def _read_headers(typed: str) -> list[Header | RecordingError]:
    if "=" in typed and not os.path.lexists(typed):
        cause = f"no such file; check the path, or before = put one of {', '.join(PLACEMENTS)}"
        return [RecordingError(typed, cause)]
    if not typed or not os.path.isdir(typed):  # noqa: PTH112 (Path.is_dir can raise)
        return [_try_header(typed)]
    headers = [_try_header(path) for path in _files_in(typed)]
    # A file named like the recordings beside it is a broken one of them, not a stranger.
    names = read_names(header.path for header in headers)
    series = {path: (name.series, Path(path).suffix) for path, name in names.items()}
    known = {series[header.path] for header in headers if isinstance(header, Header)}
    related = [
        header
        for header in headers
        if not isinstance(header, UnrecognisedFileError) or series[header.path] in known
    ]
    cause = "no recording is in this folder or just below it; name a file to see why it is not one"
    return related or [RecordingError(typed, cause)]


def _files_in(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if parent == folder and name[0] != ".")
        paths = [os.path.join(parent, name) for name in sorted(names) if name[0] != "."]  # noqa: PTH118
        yield from filter(os.path.isfile, paths)


def _try_header(path: str) -> Header | RecordingError:
    try:
        return read_header(path)
    except RecordingError as error:
        return error


def _closest(name: Name, sensors: list[_Sensor]) -> _Sensor | None:
    near = [sensor for sensor in sensors if name.distance_s(sensor.first.name) < math.inf]
    return min(near, key=lambda sensor: name.distance_s(sensor.first.name), default=None)


def _join_files(files: list[_File]) -> list[_Sensor]:
    by_name: dict[object, list[_Sensor]] = defaultdict(list)
    # Gyroscopes go last, so that each has every accelerometer to choose from.
    for file in sorted(files, key=lambda file: file.is_gyroscope):
        alike = by_name[file.name.rest, file.name.placement]
        sensor = _closest(file.name, [sensor for sensor in alike if sensor.has_room_for(file)])
        if not sensor and file.is_gyroscope:
            # Two files typed on their own are a pair whatever they are called.
            peers = [peer for peer in files if peer.stated == file.stated]
            if len(peers) == 2 and all(peer.typed == peer.header.path for peer in peers):
                everyone = chain.from_iterable(by_name.values())
                sensor = next((one for one in everyone if one.has_room_for(file)), None)
        if sensor:
            sensor.files.append(file)
        else:
            alike.append(_Sensor([file]))
    return list(chain.from_iterable(by_name.values()))


def _unusable(sensor: _Sensor) -> RecordingError | None:
    best = sensor.best_files()
    if "acc" in best or best.keys() >= {"linear", "gravity"}:
        return None
    header = next(iter(best.values())).header
    cause = "no accelerometer columns; give the accelerometer's file too, or the folder with both"
    if "linear" in best:
        cause = f"gravity has been removed, so posture cannot be told; {header.maker.for_gravity}"
    return RecordingError(header.path, cause, header.line)


def _join_sensors(sensors: list[_Sensor]) -> list[dict[Placement, _Sensor]]:
    backs = [sensor for sensor in sensors if sensor.placement == "lower_back"]
    others = [sensor for sensor in sensors if sensor.placement != "lower_back"]
    backs.sort(key=lambda back: back.first.name.placement is None)
    wearers: dict[_Sensor, dict[Placement, _Sensor]] = {
        back: {"lower_back": back} for back in backs
    }
    for sensor in others:
        file = sensor.first
        free = [back for back in backs if sensor.placement not in wearers[back]]
        back = _closest(file.name, free)
        if file.stated and (stated := [back for back in free if back.first.stated]):
            earlier = [back for back in stated if back.first.order < file.order]
            back = max(earlier or stated[:1], key=lambda back: back.first.order)
        elif file.stated and len(backs) == len(free) == 1:
            back = free[0]
        if back:
            wearers[back][sensor.placement] = sensor
        else:
            wearers[sensor] = {sensor.placement: sensor}
    return list(wearers.values())


def _recording(path: str, wearer: dict[Placement, _Sensor]) -> Recording:
    if "lower_back" not in wearer:
        cause = (
            f"this is taken for the {next(iter(wearer)).replace('_', ' ')}, and no lower-back "
            "sensor goes with it; add that file, or use lower_back=FILE if this one was worn there"
        )
        return Recording(path, error=RecordingError(path, cause))
    files = {
        placement: {kind: file.header for kind, file in sensor.best_files().items()}
        for placement, sensor in wearer.items()
    }
    return Recording(path, files)
