"""What a sensor on a person cannot have recorded. Values arrive in SI units."""

from collections.abc import Iterator

import numpy as np

from firmware_bridge.recordings.errors import RecordingError
from firmware_bridge.recordings.header import Header
from firmware_bridge.recordings.makers import E4, PLAIN, Kind
from firmware_bridge.samples import GRAVITY_MPS2, MIN_RATE_HZ, Floats, Signal

# Units are judged a stretch at a time. One with few values says little, unless it is all there is.
STRETCH_ROWS = 4096
MIN_JUDGED_ROWS = 256
RATE_TOLERANCE = 0.9
MAX_RATE_HZ = 10_000
# A radio delivers about this many samples at once, and an app may stamp them all alike.
BURST_ROWS = 32
# The widest ranges that wearable sensors have: 200 g and 4000 °/s.
MAX_ACC_MPS2 = 2000.0
MAX_GYR_RADPS = 70.0
_ACC_ADVICE = "if the column is in mg or raw counts, convert it to the header's unit"
_GYR_ADVICE = "if the columns are in deg/s or raw counts, convert them to the header's unit"
MAX_HOLE_S = 366 * 86_400
# For each signal: the most that its median can be, the slip that gives more, and the longest that
# its usual step can be.
_PHYSIOLOGY: dict[Signal, tuple[float, str, float]] = {
    "beat_interval_s": (10, "milliseconds", 200),
    "heart_rate_bpm": (300, "milliseconds", 600),
    "skin_conductance_us": (200, "nanosiemens, ohms or raw counts", 5),
    "emg_mv": (3, "microvolts or raw counts", 0.05),
}

Fault = tuple[int, str]  # A row of the block, and what is wrong from there.


def find_faults(
    header: Header, time_s: Floats, before_s: float, signals: dict[Kind, Floats], opening: bool
) -> Iterator[Fault]:
    """Yields faults in single rows or, if there are none, in the units of whole stretches."""
    if faults := list(_row_faults(header, time_s, before_s, signals)):
        yield from faults
        return
    for start in range(0, len(time_s), STRETCH_ROWS):
        stretch = slice(start, start + STRETCH_ROWS)
        enough = 2 if opening and len(time_s) <= STRETCH_ROWS else MIN_JUDGED_ROWS
        if len(time_s[stretch]) >= enough and (cause := _rate_fault(time_s[stretch])):
            yield start, cause
        if "acc" not in signals:
            continue
        rows = start + np.flatnonzero(~np.isnan(signals["acc"][stretch, 0]))
        if len(rows) < enough:
            continue
        rows = rows[:: max(1, len(rows) // MIN_JUDGED_ROWS) | 1]
        acc_mps2 = signals["acc"][rows]
        cause = _gravity_fault(acc_mps2, header.maker.for_gravity)
        if not cause and "gyr" in signals:
            cause = _turning_fault(acc_mps2, signals["gyr"][rows])
        if cause:
            yield rows[0], cause


def find_series_faults(
    header: Header, time_s: Floats, before_s: float, cells: Floats
) -> Iterator[Fault]:
    """Single wild values are left to the monitor: loose electrodes make those all the time."""
    yield from _steps_back(time_s, before_s)
    for (column, channel), values in zip(header.channels.items(), cells.T, strict=True):
        most, slip, longest_step_s = _PHYSIOLOGY[channel.signal]
        is_voltage = channel.signal == "emg_mv"
        rows = np.flatnonzero(np.isfinite(values) & ((values > 0) | is_voltage))
        if len(rows) < 3:
            continue
        name = header.names[column]
        # Electrodes add an offset to a voltage, so that is judged by its swing.
        usual = np.median(np.abs(values[rows] - is_voltage * np.median(values[rows])))
        if header.maker in (PLAIN, E4) and usual > most:
            yield rows[0], f"{name!r} is usually {usual:.4g}; if it is in {slip}, convert it"
        step_s = np.median(np.diff(time_s[rows]))
        if not header.signals and step_s > longest_step_s:
            cause = f"{name!r} has a value only every {step_s:.3g} s"
            yield rows[0], f"{cause}; check the unit of time, or record at a higher rate"


def check_jumps(header: Header, lines: Floats, ticks: Floats) -> None:
    """`ticks` holds the time of the row before these lines, and then theirs."""
    with np.errstate(invalid="ignore", over="ignore"):
        absurd = ~(np.abs(np.diff(ticks)) * header.maker.tick_s < MAX_HOLE_S)
    if absurd.any():
        cause = "the time is infinite or jumps by over a year; correct or remove the row"
        raise RecordingError(header.path, cause, int(lines[absurd.argmax()]))


def _steps_back(time_s: Floats, before_s: float) -> Iterator[Fault]:
    step_s = np.diff(time_s, prepend=before_s)
    for row in np.flatnonzero(step_s < 0)[:1]:
        cause = f"time runs backwards by {-step_s[row]:.3g} s"
        yield (
            row,
            f"{cause}; sort the rows by time, or split the file here if a new recording starts",
        )


def _row_faults(
    header: Header, time_s: Floats, before_s: float, signals: dict[Kind, Floats]
) -> Iterator[Fault]:
    yield from _steps_back(time_s, before_s)
    for first, (kind, values) in enumerate(signals.items()):
        limit, advice = (
            (MAX_GYR_RADPS, _GYR_ADVICE) if kind == "gyr" else (MAX_ACC_MPS2, _ACC_ADVICE)
        )
        for cell in np.flatnonzero(np.abs(values) > limit)[:1]:
            row, axis = divmod(int(cell), 3)
            name = header.names[header.columns[1 + 3 * first + axis]]
            value = values[row, axis] / header.signals[kind].to_si
            cause = f"{value:g} under {name!r} is beyond any wearable sensor"
            yield row, f"{cause}; empty the cell or, {advice}"


def _rate_fault(time_s: Floats) -> str | None:
    if len(time_s) > BURST_ROWS and len(time_s) > MAX_RATE_HZ * (time_s[-1] - time_s[0]):
        return (
            f"time hardly advances, or the rate is over the limit of {MAX_RATE_HZ // 1000} kHz; "
            "check the unit of time, and that no spreadsheet has rounded it"
        )
    # Spans of many rows even out bursty stamps, and their lower quartile leaves out holes.
    lag = min(BURST_ROWS, max(1, len(time_s) // 4))
    spans_s = np.sort((time_s[lag:] - time_s[:-lag])[::3])
    step_s = spans_s[len(spans_s) // 4] / lag
    if step_s * MIN_RATE_HZ * RATE_TOLERANCE > 1:
        return (
            f"the rate is {1 / step_s:.3g} Hz and {MIN_RATE_HZ:g} Hz is the least that will do; "
            "check the unit of time (milliseconds under time_s?), or record at a higher rate"
        )
    return None


def _gravity_fault(acc_mps2: Floats, for_gravity: str) -> str | None:
    size_g = np.linalg.norm(acc_mps2, axis=1) / GRAVITY_MPS2
    mean_g = size_g.mean()
    steady_g = np.linalg.norm(acc_mps2.mean(axis=0)) / GRAVITY_MPS2
    cause = f"acceleration averages {mean_g * GRAVITY_MPS2:.3g} m/s² where gravity alone gives 9.8"
    if size_g.min() > 2 or mean_g > 8:
        return f"{cause}; {_ACC_ADVICE}"
    if 0.08 < mean_g < 0.2 and steady_g > mean_g / 2:
        return f"{cause}; the values seem to be in g, so convert them to the header's unit"
    # Jogging averages 1 g even without gravity, but then it has no steady direction.
    if mean_g < 0.5 or (steady_g < 0.1 and size_g.std() > 0.3):
        return f"{cause}, so gravity has been removed or the unit is wrong; {for_gravity}"
    return None


def _turning_fault(acc_mps2: Floats, gyr_radps: Floats) -> str | None:
    """A sensor that keeps tilting fast must show it in the acceleration too."""
    up = acc_mps2 / np.linalg.norm(acc_mps2, axis=1, keepdims=True)
    tilt_radps2 = (gyr_radps**2).sum(axis=1) - (gyr_radps * up).sum(axis=1) ** 2
    possible_radps = 1.5 + 3 * np.linalg.norm(acc_mps2.std(axis=0))
    if np.mean(tilt_radps2 > possible_radps**2) > 0.4:
        return f"the gyroscope turns far faster than the acceleration allows; {_GYR_ADVICE}"
    return None
