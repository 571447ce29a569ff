"""What is known of one wanted sensor, from one connection to the next."""

import logging
import time

from firmware_bridge.devices.device import Device
from firmware_bridge.link.sensors import LinkState, SensorStatus, Wanted
from firmware_bridge.link.timeline import Timeline
from firmware_bridge.link.watchdog import Watchdog

log = logging.getLogger(__name__)

FLAT_PERCENT = 5
FLAT = "Its battery is flat. Charge it, or change the cell."
LOSSY = "Many of its samples are being lost. Bring it nearer, or use a USB adapter."
LOSSY_SHARE, LOSS_WINDOW_S = 0.2, 10.0


class SensorRecord:
    """Logs each trouble once until the sensor streams again, however often it is retried."""

    def __init__(self, wanted: Wanted) -> None:
        self.wanted = wanted
        self.timeline = Timeline(wanted.placement)
        self.watchdog = Watchdog()
        self.state: LinkState = "searching"
        self.last_sample_s = time.monotonic()
        self._device: Device | None = None
        self._earlier_battery_percent: int | None = None
        self._problem = self._firmware = ""
        self._logged: set[str] = set()
        self._newly_connected = self._lossy = False
        self._connections = 0
        self._window = (0.0, 0, 0)  # When it began, and the samples received and lost by then.

    def connected(self, device: Device) -> None:
        self._earlier_battery_percent = self._battery_percent
        self._device, self._newly_connected = device, True

    def flowing(self, now_s: float) -> None:
        """Samples have arrived."""
        self.last_sample_s = now_s
        if self.state != "streaming":
            self._connections += self._newly_connected
            self.state, self._problem, self._newly_connected = "streaming", "", False
            self._lossy, self._window = False, (now_s, self.timeline.received, self.timeline.lost)
            self._logged.clear()
            log.info("%s: streaming", self._label)

    def interrupted(self, state: LinkState, problem: str = "") -> None:
        """Samples have stopped, or have yet to start. No `problem` keeps the last one."""
        self.state, self._problem = state, problem or self._problem
        self._log_once(FLAT if self._flat else self._problem)

    def check(self, now_s: float) -> None:
        """Look at a connected sensor for what no packet announces."""
        if self._device is None:
            return
        quiet_s = now_s - self.last_sample_s
        # With a known cause, such as no skin contact, there is no need to wait for the watchdog.
        patience_s = self._device.streams[0].silence_s / (3 if self._device.problem else 1)
        if self.state != "streaming" or quiet_s > patience_s:
            self.interrupted("connecting", self._device.problem)
            return
        began_s, received, lost = self._window
        if now_s - began_s >= LOSS_WINDOW_S:
            received, lost = self.timeline.received - received, self.timeline.lost - lost
            self._lossy = lost > LOSSY_SHARE * (received + lost)
            self._window = now_s, self.timeline.received, self.timeline.lost
        self._log_once(self._streaming_problem)

    def note_firmware(self, revision: str) -> None:
        if revision != self._firmware:
            self._firmware = revision
            log.info("%s: firmware %s", self._label, revision)

    def status(self, radio_problem: str) -> SensorStatus:
        if self.state == "streaming":
            problem = self._streaming_problem
        else:
            problem = radio_problem or (FLAT if self._flat else self._problem)
        return SensorStatus(
            self.wanted.address,
            self.wanted.placement,
            make=self._device.make if self._device else self.wanted.make,
            state=self.state,
            battery_percent=self._battery_percent,
            flat=self._flat,
            received=self.timeline.received,
            lost=self.timeline.lost,
            reconnections=max(self._connections - 1, 0),
            longest_batch_s=self.timeline.longest_batch_s,
            problem=problem,
        )

    @property
    def _streaming_problem(self) -> str:
        return (self._device.problem if self._device else "") or (LOSSY if self._lossy else "")

    @property
    def _battery_percent(self) -> int | None:
        percent = self._device.battery_percent if self._device else None
        return self._earlier_battery_percent if percent is None else percent

    @property
    def _flat(self) -> bool:
        percent = self._battery_percent
        silent = self.state != "streaming" and bool(self._problem)
        return silent and percent is not None and percent <= FLAT_PERCENT

    @property
    def _label(self) -> str:
        return f"{self.wanted.placement} ({self.wanted.address})"

    def _log_once(self, problem: str) -> None:
        if problem and problem not in self._logged:
            self._logged.add(problem)
            log.warning("%s: %s", self._label, problem)
