"""One file as a stream of checked samples in SI units."""

import math
import re
from collections.abc import Generator
from pathlib import Path

import numpy as np

from firmware_bridge.recordings.checks import check_jumps, find_faults
from firmware_bridge.recordings.errors import RecordingError
from firmware_bridge.recordings.header import MAX_LINE_CHARS, Header, open_text
from firmware_bridge.recordings.makers import PHONE_UNCALIBRATED, SENSOR_LOGGER, Kind
from firmware_bridge.recordings.packets import spread_packets
from firmware_bridge.recordings.rows import read_blocks
from firmware_bridge.samples import GRAVITY_MPS2, MAX_BRIDGED_S, Floats


class Track:
    """Holds one block of a file at a time.

    Attributes:
        first_stamp_s: When the first sample was taken, by the file's own clock.
        start_s: The same moment by the recording's clock; set it before using `time_s`.
        finished: Whether the block held is the last.
    """

    def __init__(self, header: Header) -> None:
        self.header = header
        self.bytes_read = 0
        self.first_stamp_s = self.start_s = 0.0
        self.finished = False
        self.signals: dict[Kind, Floats] = {}
        self._elapsed_s: Floats = np.empty(0)
        self._blocks = self._read()

    @property
    def time_s(self) -> Floats:
        return self.start_s + self._elapsed_s

    @property
    def reached_s(self) -> float:
        return self.start_s + float(self._elapsed_s[-1])

    def advance(self) -> None:
        self._elapsed_s, self.signals = next(self._blocks)

    def close(self) -> None:
        self._blocks.close()

    def interpolate(self, kind: Kind, at_s: Floats) -> Floats:
        """Reads on as far as `at_s` goes. NaN outside the file and across its holes."""
        result = np.full((len(at_s), 3), np.nan)
        time_s, values = self.time_s, self.signals[kind]
        while True:
            inside = slice(at_s.searchsorted(time_s[0]), at_s.searchsorted(time_s[-1], "right"))
            after = time_s.searchsorted(at_s[inside])
            before = np.where(time_s[after] == at_s[inside], after, after - 1)
            step_s = time_s[after] - time_s[before]
            share = (at_s[inside] - time_s[before]) / np.where(step_s > 0, step_s, 1.0)
            share[step_s > MAX_BRIDGED_S] = np.nan
            result[inside] = values[before] + share[:, None] * (values[after] - values[before])
            if self.finished or self.reached_s >= at_s[-1]:
                return result
            last_s = self._elapsed_s[-1:]
            self.advance()
            # The last row stays, to bridge the step from one block to the next.
            self._elapsed_s = np.concatenate([last_s, self._elapsed_s])
            values = self.signals[kind] = np.concatenate([values[-1:], self.signals[kind]])
            time_s = self.time_s

    def _read(self) -> Generator[tuple[Floats, dict[Kind, Floats]], None, None]:
        header, maker = self.header, self.header.maker
        first_tick = last_tick = math.nan
        scales = {kind: signal.to_si for kind, signal in header.signals.items()}
        if maker is SENSOR_LOGGER and _points_down(Path(header.path).with_name("Metadata.csv")):
            scales |= {kind: -1.0 for kind in scales if kind in ("linear", "gravity")}
        awaiting_acc = "acc" in scales
        with open_text(header.path) as file:
            for rows, self.finished in read_blocks(file, header):
                self.bytes_read = file.buffer.tell()
                lines, ticks = rows[:, 0], rows[:, 1]
                if opening := math.isnan(first_tick):
                    first_tick = last_tick = float(ticks[0])
                    self.first_stamp_s = first_tick * maker.tick_s
                ticks = self._unwrap(lines, ticks, last_tick)
                elapsed_s = (ticks - first_tick) * maker.tick_s
                before_s, last_tick = (last_tick - first_tick) * maker.tick_s, float(ticks[-1])

                signals = _split_signals(rows[:, 2:], header)
                if awaiting_acc and not np.isnan(signals["acc"]).all():
                    awaiting_acc = False
                    if header.signals["acc"] is PHONE_UNCALIBRATED and _is_in_g(signals["acc"]):
                        scales["acc"] = -GRAVITY_MPS2
                with np.errstate(over="ignore"):  # it is refused below, as beyond any sensor
                    for kind, scale in scales.items():
                        signals[kind] *= scale

                faults = find_faults(header, elapsed_s, before_s, signals, opening)
                if fault := min(faults, default=None):
                    raise RecordingError(header.path, fault[1], int(lines[fault[0]]))
                if awaiting_acc and self.finished:
                    cause = "every row's acceleration is empty or zero; export the recording again"
                    raise RecordingError(header.path, cause, header.line + 1)
                yield spread_packets(elapsed_s, before_s), signals

    def _unwrap(self, lines: Floats, ticks: Floats, last_tick: float) -> Floats:
        maker = self.header.maker
        joined = np.append(last_tick, ticks)
        check_jumps(self.header, lines, joined)
        return np.unwrap(joined, period=maker.wraps_at_ticks)[1:] if maker.wraps_at_ticks else ticks


def _split_signals(cells: Floats, header: Header) -> dict[Kind, Floats]:
    signals = {kind: cells[:, 3 * n : 3 * n + 3].copy() for n, kind in enumerate(header.signals)}
    # Sensors write zeros when they have no reading yet: a real one always has some noise.
    unread = np.all(signals["acc"].T == 0, axis=0) if "acc" in signals else False
    for values in signals.values():
        x, y, z = np.isnan(values.T)
        values[x | y | z | unread] = np.nan
    if "gyr" in signals:
        signals["gyr"][np.all(signals["gyr"].T == 0, axis=0)] = np.nan
    return signals


def _is_in_g(acc: Floats) -> bool:
    return bool(np.nanmedian(np.abs(acc).max(axis=1)) < 3)


def _points_down(metadata: Path) -> bool:
    """Sensor Logger keeps an iPhone's signs unless it was told to standardise them."""
    if not metadata.is_file():
        return True
    with open_text(str(metadata)) as file:
        lines = file.read(MAX_LINE_CHARS).lower().replace('"', "").split("\n")
    table = [re.split("[,;\t]", line) for line in lines if line.strip()]
    facts = {column[0]: column[-1] for column in zip(*table, strict=False)}
    return facts.get("platform") != "android" and facts.get("standardisation") != "true"
