"""The live agent's loop."""

import asyncio
import logging
import math
import signal
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from edge_agent.agent import Outcome
from edge_agent.desk.desk import Desk
from edge_agent.live import systemd
from edge_agent.live.control import Message
from edge_agent.live.control_server import ControlServer
from edge_agent.live.earpiece import Earpiece
from edge_agent.live.household import Household, started
from edge_agent.live.intake import Intake
from edge_agent.live.model_swap import ModelSwap
from edge_agent.live.noticeboard import Noticeboard
from edge_agent.live.reception import Reception
from edge_agent.live.spare_memory import SpareMemory
from edge_agent.messages.commands import Command, new_id
from edge_agent.messages.events import Event
from edge_agent.messages.frames import Situation
from edge_agent.monitor import Output
from edge_agent.settings import SensorSettings
from edge_agent.sound import Outputs
from edge_agent.store.exchange import Tombstone
from edge_agent.store.forgetting import begin_forgetting
from edge_agent.sync.access import choose_access
from firmware_bridge.errors import LissomError
from firmware_bridge.sources import Source

if TYPE_CHECKING:
    from edge_agent.live.outside import Outside

STEP_S = 0.1
# A step costs much the same whatever it holds. Each of these ends in a commit.
RESTING_STEP_S = 0.5
MUSIC_STEP_S = 0.2  # as often as it has anything new to follow
CHORES_EVERY_S = 1.0
SAVED_WITHIN_S = 2.0

log = logging.getLogger(__name__)


class LiveAgent:
    """Monitors one home from its sensors.

    Args:
        sensors: In place of the saved ones.
        sources: Sensors that are not on Bluetooth. Each runs while it is among the saved ones.
        needs_sensors: If not, it starts with none saved, and waits for some.
        broker_url: In place of the pairing's.
        simulated: Whether the sensors are virtual.
        on_outcome: Called on the event loop with all that happens.
    """

    def __init__(
        self,
        home: Path,
        *,
        sensors: Sequence[SensorSettings] = (),
        sources: Sequence[Source] = (),
        needs_sensors: bool = True,
        broker_url: str | None = None,
        simulated: bool = False,
        on_outcome: Callable[[Outcome], None] = lambda _: None,
    ) -> None:
        self._writer = ThreadPoolExecutor(1, "store")
        self._household = Household(home, simulated=simulated, writer=self._writer)
        if needs_sensors and not (sensors or self._household.settings.sensors):
            raise LissomError("No sensor has been added yet. Run `lissom setup`.")
        choose_access(broker_url, None)  # a bad URL is refused before anything is opened
        self._broker_url, self._on_outcome, self._sources = broker_url, on_outcome, sources
        self._cannot_wait = asyncio.Event()
        self.intake = Intake(self._household, sensors, self._cannot_wait.set, sources)
        self._commands: deque[Command] = deque()
        self._erasures: dict[str, Tombstone] = {}
        self._being_erased: list[str] = []  # the ids of those that the store is at work on
        self._catching_up: list[str] = []  # tokens, until the next chores
        self._being_saved: dict[str, asyncio.Event] = {}
        self._noticeboard, self._model_swap = Noticeboard(), ModelSwap(self._household.home)
        self._outside: Outside | None = None
        self._spare_memory = SpareMemory()

    @asynccontextmanager
    async def started(self) -> AsyncIterator[None]:
        """Holds the home, the sensors, the sound and the broker. Call `run_until` within it."""
        async with AsyncExitStack() as stack:
            stack.enter_context(self._writer)
            sound = stack.enter_context(self._household).settings.sound
            self.outputs = stack.enter_context(Outputs(sound.volume, sound.earbuds))
            self._earpiece = Earpiece(self.outputs, self.obey)
            self._open_desk()
            self.intake.open()
            stack.push_async_callback(self._stop)
            stack.callback(self._desk.close)
            await self._follow_pairing()
            self._record([started(self.intake.now_s())])
            await stack.enter_async_context(self._earpiece.listening())
            await stack.enter_async_context(self._control.serving(self._household.home))
            systemd.notify("READY=1")
            yield

    async def run_until(self, stop: asyncio.Event) -> None:
        tick_due_s = chores_due_s = time.monotonic()
        while not stop.is_set() or self._household.store.is_erasing:
            if stop.is_set():  # a kill would lose all that came since the erasure began
                systemd.notify("EXTEND_TIMEOUT_USEC=20000000")
            self._cannot_wait.clear()
            self._take_in()
            self._acknowledge_erasures()
            if (now_s := time.monotonic()) >= tick_due_s:
                self._publish(self.intake.tick(late_s=now_s - tick_due_s))
                tick_due_s = math.inf
            if now_s >= chores_due_s or self._catching_up:
                chores_due_s = now_s + CHORES_EVERY_S
                tokens, self._catching_up = self._catching_up, []
                await self._do_chores()
                for token in tokens:
                    self._publish(self._household.agent.save(token))
            tick_due_s = min(tick_due_s, now_s + self._step_s)
            with suppress(TimeoutError):
                async with asyncio.timeout(tick_due_s - time.monotonic()):
                    await self._cannot_wait.wait()
        self._acknowledge_erasures()  # while the socket is still open

    def obey(self, command: Command) -> None:
        """Call it on the event loop. The command is obeyed at the loop's next turn."""
        self._commands.append(command)
        self._cannot_wait.set()

    def erase(self, tombstone: Tombstone) -> None:
        """Call it on the event loop. It is done at a calm moment, with the next chores."""
        self._erasures[tombstone.id] = tombstone

    def status(self) -> Message:
        status = self._noticeboard.status(self._household, self.intake, self.outputs)
        status["problems"] += self._model_swap.problems
        return status | (self._outside.status if self._outside else {"sync": None, "updates": {}})

    @property
    def _step_s(self) -> float:
        """Short while the wearer may be falling, or anybody is listening, looking or waiting."""
        if (
            self.intake.is_urgent
            or self._earpiece.is_in_use
            or self._control.has_watchers
            or self._household.agent.owes_acknowledgement
            or (self._outside and self._outside.wants_frames)
        ):
            return STEP_S
        return MUSIC_STEP_S if self._earpiece.plays_music else RESTING_STEP_S

    def _open_desk(self) -> None:
        reception = Reception(
            self._household,
            self._sources,
            self._earpiece,
            status=self.status,
            catch_up=self._catch_up,
            erase=self._erased,
        )
        self._desk = Desk(reception)
        answer = partial(self._desk.take, afar=False)
        self._control = ControlServer(self.obey, self.erase, self.status, answer)

    async def _catch_up(self) -> None:
        """Brings the chores forward, and waits a little for a commit."""
        token, saved = new_id(), asyncio.Event()
        self._being_saved[token] = saved
        self._catching_up.append(token)
        self._cannot_wait.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(saved.wait(), SAVED_WITHIN_S)
        del self._being_saved[token]

    async def _erased(self, tombstone: Tombstone) -> None:
        self.erase(tombstone)
        while tombstone.id in self._erasures:
            await asyncio.sleep(STEP_S)

    def _take_in(self) -> None:
        if outcome := self.intake.feed():
            self._publish(outcome)
        while self._commands:
            self._publish(self._household.agent.obey(self._commands.popleft(), self.intake.now_s()))

    async def _do_chores(self) -> None:
        systemd.notify("WATCHDOG=1")
        self._spare_memory.give_back(time.monotonic())
        household = self._household
        household.refresh(alerts_someone=bool(self._outside and self._outside.someone_is_watching))
        if stepped := self.intake.follow_clock():
            self._publish(stepped)
        news = await self.intake.do_chores(sounding=self.outputs.sounding)
        now_s = self.intake.now_s()
        news += (self._outside.news(now_s) if self._outside else []) + household.news(now_s)
        swap = self._model_swap.step(household.monitor, now_s)
        self._publish(household.agent.record(Output(news + swap.events, swap.frames)))
        sound = household.settings.sound
        self.outputs.volume, self.outputs.earbuds = sound.volume, sound.earbuds
        is_busy = self._being_erased or household.store.is_erasing
        wants_reopening = (self._erasures or household.awaits_new_id) and not is_busy
        if wants_reopening and self.intake.may_interrupt():
            await self._reopen()
        await self._follow_pairing()
        self._tell_status()

    async def _reopen(self) -> None:
        """Samples wait meanwhile. The new monitor starts at once from what erasing will leave."""
        household = self._household
        self._publish(household.agent.finish())
        household.close()
        being_erased = list(self._erasures)
        for tombstone_id in being_erased:
            try:
                await asyncio.to_thread(
                    begin_forgetting, household.home, self._erasures[tombstone_id]
                )
            except Exception as error:
                log.warning("An erasure failed: %s", error)
        household.open()
        if self._outside:
            self._outside.follow_store()
        self._noticeboard, self._model_swap = Noticeboard(), ModelSwap(household.home)
        self._record([started(self.intake.now_s())])
        self._tell_status()
        self._being_erased = being_erased

    def _acknowledge_erasures(self) -> None:
        while self._being_erased and not self._household.store.is_erasing:
            self._control.tell({"acknowledged": self._erasures.pop(self._being_erased.pop()).id})

    async def _follow_pairing(self) -> None:
        household = self._household
        access = choose_access(self._broker_url, household.pairing, simulated=household.simulated)
        wanted = access and (access, household.store.home_id)
        if wanted != (self._outside and (self._outside.access, self._outside.home_id)):
            await self._disconnect()
        if access and not self._outside:
            from edge_agent.live.outside import Outside  # an unpaired home never loads MQTT

            answer = partial(self._desk.take, afar=True)
            self._outside = Outside(household, access, self.obey, self.erase, answer)

    async def _disconnect(self) -> None:
        outside, self._outside = self._outside, None
        if outside:
            await outside.close()

    async def _stop(self) -> None:
        systemd.notify("STOPPING=1")
        try:
            last_words = await self.intake.close()
            self._take_in()
            self._record(last_words)
        finally:
            self._publish(self._household.agent.finish(self.intake.now_s()))
            if self._outside:
                await self._outside.send_the_rest()
            await self._disconnect()

    def _record(self, events: list[Event]) -> None:
        self._publish(self._household.agent.record(Output(events)))

    def _publish(self, outcome: Outcome) -> None:
        self._earpiece.hear(outcome)
        self._noticeboard.hear(outcome)
        if self._outside:
            self._outside.hear(outcome)
        self._control.pass_on(outcome)
        # The status goes before an acknowledgement, so that a command sees what it did.
        if outcome.acknowledged or any(isinstance(frame, Situation) for frame in outcome.frames):
            self._tell_status()
        for command_id in outcome.acknowledged:
            if command_id in self._being_saved:
                self._being_saved[command_id].set()
            else:
                self._control.tell({"acknowledged": command_id})
        self._on_outcome(outcome)

    def _tell_status(self) -> None:
        if self._outside or self._control.has_clients:
            status = self.status()
            self._control.tell({"status": status})
            if self._outside:
                self._outside.update(status)


async def run_until_signalled(agent: LiveAgent, seconds: float | None = None) -> None:
    """Ctrl-C, SIGTERM and a closed terminal all stop the sensors and save what is waiting."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            loop.add_signal_handler(number, stop.set)
    async with agent.started():
        if seconds:
            loop.call_later(seconds, stop.set)
        await agent.run_until(stop)
