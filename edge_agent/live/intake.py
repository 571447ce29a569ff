"""From the radio into the monitor, on the wall's clock."""

import time
from collections import deque
from collections.abc import Callable, Sequence

from edge_agent.agent import Outcome
from edge_agent.live.household import Household
from edge_agent.live.inbox import CALM_MPS2, Inbox
from edge_agent.live.radio import Radio
from edge_agent.live.time_base import TimeBase, clock_trusted
from edge_agent.messages.events import Event
from edge_agent.settings import SensorSettings
from firmware_bridge.link.backlog import NEVER_CALM
from firmware_bridge.samples import TRUNK, Chunk, Samples
from firmware_bridge.sources import Source

# The sensor is not called missing until it has had this long to connect.
CONNECTING_S = 5.0
CATCHING_UP_TICKS = 20
SCAN_HELD_S = 2.0
LONGEST_WAIT_FOR_CALM_S = 20.0


class Intake:
    """Holds the sensors, and follows the settings that name them.

    Args:
        sensors: In place of the saved ones.
        wake: Called when a packet should be fed at once, and not with the next batch.
    """

    def __init__(
        self,
        household: Household,
        sensors: Sequence[SensorSettings],
        wake: Callable[[], None],
        sources: Sequence[Source] = (),
    ) -> None:
        self._sources = sources
        self._household, self._given_sensors, self._wake = household, tuple(sensors), wake
        self._clock, self._inbox = TimeBase(), Inbox()
        self._lateness_s: deque[float] = deque(maxlen=CATCHING_UP_TICKS)
        self._wanted_calm_s: float | None = None

    @property
    def is_urgent(self) -> bool:
        return self._inbox.is_urgent(time.monotonic())

    def now_s(self) -> float:
        return round(self._clock.now_s(), 3)

    def open(self) -> None:
        self._opened_s = time.monotonic()
        adapter = self._household.settings.bluetooth.adapter
        self.radio = Radio(self._sensors, adapter, self._receive, self._sources)

    async def close(self) -> list[Event]:
        await self.radio.close()
        return self.radio.last_words(self.now_s())

    def feed(self) -> Outcome | None:
        self.radio.link.collect()
        samples = self._inbox.take(self._clock.offset_s)
        outcome = self._household.agent.feed(*samples) if samples else None
        # The link may keep back any packet that `_receive` would not wake the agent for.
        exercising = self._household.monitor.is_exercising
        self.radio.link.let_wait({TRUNK: NEVER_CALM if exercising else CALM_MPS2})
        return outcome

    def tick(self, late_s: float) -> Outcome:
        monitor = self._household.monitor
        patience_s, cause = self.radio.silence()
        # If it was this program that stalled, the packets are waiting to be read, and not lost.
        self._lateness_s.append(late_s)
        if monitor.absence == "stopped" and time.monotonic() < self._opened_s + CONNECTING_S:
            cause = "stopped"
        output = monitor.tick(self.now_s(), patience_s + sum(self._lateness_s), cause)
        return self._household.agent.record(output)

    def may_interrupt(self) -> bool:
        """Whether the signal may be cut now: at a calm moment, or after asking for a while."""
        now_s = time.monotonic()
        self._wanted_calm_s = self._wanted_calm_s or now_s
        if may := self._is_calm or now_s - self._wanted_calm_s > LONGEST_WAIT_FOR_CALM_S:
            self._wanted_calm_s = None
        return may

    def follow_clock(self) -> Outcome | None:
        """The monitor hears of a step before its next sample, or time set back counts twice."""
        offset_s = self._clock.offset_s
        self._clock.follow_steps(calm=self._is_calm)
        return None if self._clock.offset_s == offset_s else self.tick(late_s=0.0)

    async def do_chores(self, *, sounding: bool) -> list[Event]:
        self._household.agent.clock_trusted = clock_trusted() and not self._clock.is_out_of_step
        if sounding:
            self.radio.link.hold_scans(SCAN_HELD_S)
        if self._household.settings.bluetooth.adapter != self.radio.adapter:
            last_words = await self.close()
            self.open()
            return last_words
        self.radio.want(self._sensors)
        return self.radio.news(self.now_s())

    @property
    def _sensors(self) -> tuple[SensorSettings, ...]:
        return self._given_sensors or self._household.settings.sensors

    @property
    def _is_calm(self) -> bool:
        situation = self._household.monitor.situation
        counting = situation.exercise or not all(fall.escalated for fall in situation.falls)
        return self._inbox.is_calm(time.monotonic()) and not counting

    def _receive(self, samples: Samples) -> None:
        from_trunk = isinstance(samples, Chunk) and samples.placement == TRUNK
        was_resting = from_trunk and not self.is_urgent
        self._inbox.put(samples, time.monotonic())
        # A first jolt cannot wait, nor sound that follows movement. Batches save the battery.
        if from_trunk and (
            self._household.monitor.is_exercising or (was_resting and self.is_urgent)
        ):
            self._wake()
