"""Times for a stream whose packets carry a reading of the device's clock."""

import math
from dataclasses import dataclass, field

from firmware_bridge.clocks.fit import STEP_S, HostFit
from firmware_bridge.clocks.spacing import MAX_AHEAD_S, Spacer, clamp

# Corrections stretch time by at most this share, and so an integrated angle too.
MAX_SLEW = 0.02
MAX_SLEWED_S = 0.1
MAX_RATE_ERROR = 0.06
PERIOD_MEMORY_PACKETS = 32
STAMP_JITTER_S = 0.005
# The fit may be this wrong, so a packet may seem this early without the clock having jumped.
FIT_ERROR_S = 0.015
# A jump that comes this late followed a silence, as when the device restarts.
SILENCE_S = 1.5
# For this long, a gap counted as loss may yet turn out to have been a jump.
GAP_DOUBTED_S = 10.0
# Any step this long is a jump, and a far longer one would overflow a float.
MAX_TICKS = 2**80

# A stamp, and what it means in seconds on a device time that neither wraps nor jumps.
Mark = tuple[int, float]


@dataclass(slots=True)
class _Device:
    fit: HostFit = field(default_factory=HostFit)
    latest: Mark | None = None


class StampedClock:
    """Follows the stamps through wrap-around and jumps, and slews towards their fit to the host."""

    def __init__(self, rate_hz: float, tick_s: float, wraps_at_ticks: int | None = None) -> None:
        self._nominal_s = self._period_s = 1 / rate_hz
        self._tick_s = tick_s
        self._wraps_at_ticks = wraps_at_ticks
        self._device = _Device()
        self._spacer = Spacer()
        self._periods_seen = 0
        self._missing = 0
        self._doubted_gap = (0, -math.inf)  # samples, and when
        self._mark: Mark | None = None
        self._mark_before: Mark | None = None
        # Of the last packet, and its last sample:
        self._count = 0
        self._device_s = self._host_s = self._arrival_s = 0.0

    def sibling(self, rate_hz: float) -> "StampedClock":
        """A clock for another stream of the same device, which shares this fit to the host."""
        clock = StampedClock(rate_hz, self._tick_s, self._wraps_at_ticks)
        clock._device = self._device
        return clock

    @property
    def lost(self) -> int:
        """Samples missing or dropped. It falls again if a gap turns out to have been a jump."""
        return self._missing + self._spacer.dropped

    def place(
        self, count: int, stamp: int, arrival_s: float, *, stamp_is_last: bool = True
    ) -> list[float]:
        """A time for each sample of a packet, whose stamp is that of its last or first sample."""
        if count <= 0:
            return []
        after_stamp = 0 if stamp_is_last else count - 1
        due_by_s = arrival_s - after_stamp * self._period_s
        if self._mark is None:
            stamp_s, missing = self._begin(stamp, due_by_s), 0
        elif stamp == self._mark[0]:
            self._device.fit.doubt(arrival_s, count * self._period_s / 2)
            return [math.nan] * count
        else:
            stride = count if stamp_is_last else self._count
            stamp_s, missing = self._follow(self._mark, stamp, stride, due_by_s)

        device_s = stamp_s + after_stamp * self._period_s
        end_s, spacing_s = self._steer(device_s, arrival_s, count, missing)
        self._mark_before = self._mark
        self._mark = self._device.latest = (stamp, stamp_s)
        self._count, self._device_s = count, device_s
        self._host_s, self._arrival_s = end_s, arrival_s
        return self._spacer.ending_at(end_s, count, spacing_s)

    def _read(self, stamp: int, mark: Mark) -> float:
        # Integers until the difference is taken: a float cannot hold 64 bits of nanoseconds.
        ticks = stamp - mark[0]
        if wrap := self._wraps_at_ticks:
            ticks = (ticks + wrap // 2) % wrap - wrap // 2
        return mark[1] + clamp(ticks, MAX_TICKS) * self._tick_s

    def _begin(self, stamp: int, due_by_s: float) -> float:
        fit, sibling = self._device.fit, self._device.latest
        if sibling is None:
            fit.add(0.0, due_by_s)
            return 0.0
        stamp_s = self._read(stamp, sibling)
        if abs(due_by_s - fit.host_s(stamp_s)) < SILENCE_S:
            return stamp_s
        return sibling[1] + due_by_s - fit.host_s(sibling[1])

    def _follow(self, mark: Mark, stamp: int, stride: int, due_by_s: float) -> tuple[float, int]:
        """The device time of a stamp `stride` samples on if none is lost, and how many were."""
        span_s = stride * self._period_s
        expected_s = mark[1] + span_s
        stamp_s = self._read(stamp, mark)
        excess_s = stamp_s - expected_s
        if abs(excess_s) <= min(span_s / 2, MAX_RATE_ERROR * span_s + 3 * STAMP_JITTER_S):
            self._measure_period((stamp_s - mark[1]) / stride)
            # Only now is the last stamp known not to have been too high.
            if excess_s > -STAMP_JITTER_S:
                self._fit_last_packet()
            return stamp_s, 0
        if self._is_loss(stamp_s, excess_s, span_s, due_by_s):
            self._fit_last_packet()
            if not _is_whole(excess_s / span_s):  # a jump back may hide in the gap
                self._device.fit.doubt(due_by_s, MAX_SLEWED_S / 2)
        else:
            stamp_s = self._bridge_jump(stamp, expected_s, span_s, due_by_s)
        missing = round((stamp_s - expected_s) / self._period_s)
        # Negative when a corrupt stamp had passed for a gap.
        self._missing = max(self._missing + missing, 0)
        self._doubted_gap = (max(missing, 0), due_by_s)
        return stamp_s, missing

    def _is_loss(self, stamp_s: float, excess_s: float, span_s: float, due_by_s: float) -> bool:
        """Packets are lost whole, and the host's clock runs on while they are."""
        early_s = self._device.fit.host_s(stamp_s) - due_by_s
        shortest_s = min(span_s, self._count * self._period_s)
        return excess_s > shortest_s / 2 and early_s < FIT_ERROR_S + excess_s / 10

    def _bridge_jump(self, stamp: int, expected_s: float, span_s: float, due_by_s: float) -> float:
        fit = self._device.fit
        late_s = due_by_s - fit.host_s(expected_s)
        fit.doubt(due_by_s, span_s / 2)
        # The last stamp may have been corrupt, or a sibling may have crossed this jump already.
        for mark, own in (
            (self._mark_before, self._mark_before),
            (self._device.latest, self._mark),
        ):
            if mark is None or own is None or mark is self._mark:
                continue
            stamp_s = self._read(stamp, mark)
            packets = (stamp_s - own[1]) / span_s
            if packets > 0.5 and _is_whole(packets) and stamp_s - expected_s < late_s + FIT_ERROR_S:
                return stamp_s
        return expected_s + late_s if late_s > SILENCE_S else expected_s

    def _measure_period(self, period_s: float) -> None:
        if abs(period_s / self._nominal_s - 1) < 2 * MAX_RATE_ERROR:
            if self._periods_seen < PERIOD_MEMORY_PACKETS:
                self._periods_seen += 1
            self._period_s += (period_s - self._period_s) / self._periods_seen

    def _fit_last_packet(self) -> None:
        step_s = self._device.fit.add(self._device_s, self._arrival_s)
        if step_s > 0:
            self._missing += round(step_s / self._period_s)
        elif step_s < 0 and self._arrival_s - self._doubted_gap[1] < GAP_DOUBTED_S:
            # A jump that arrived in a burst looked like a gap until the delays fell.
            gap, since_s = self._doubted_gap
            found = round(-step_s / self._period_s)
            if (gap - found) * self._period_s < 2 * STEP_S:
                found = gap
            self._missing = max(self._missing - found, 0)
            self._doubted_gap = (gap - found, since_s)

    def _steer(
        self, device_s: float, arrival_s: float, count: int, missing: int
    ) -> tuple[float, float]:
        """The last sample's time, and the spacing of those before it."""
        target_s = min(self._device.fit.host_s(device_s), arrival_s)
        step_s = device_s - self._device_s
        if self._mark is None or step_s <= 0:
            return target_s, self._period_s
        error_s = target_s - self._host_s - step_s
        step_s += clamp(error_s, MAX_SLEW * step_s)
        end_s = self._host_s + step_s
        if error_s > MAX_SLEWED_S or end_s > arrival_s + MAX_AHEAD_S:
            return target_s, self._period_s
        return end_s, self._period_s if missing else step_s / count


def _is_whole(packets: float) -> bool:
    return abs(packets - round(packets)) < 0.05
