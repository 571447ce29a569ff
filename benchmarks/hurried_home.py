"""The agent's parts, joined as `LiveAgent` joins them, on clocks that the caller moves."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from datetime import time
from functools import partial

from edge_agent.agent import Agent
from edge_agent.coaching.routine import Routine
from edge_agent.hands_free import Dialogue
from edge_agent.live.inbox import Inbox
from edge_agent.live.time_base import TimeBase
from edge_agent.monitor import Monitor
from edge_agent.sound import Soundscape
from edge_agent.sound.blocks import frames_in
from edge_agent.store import Store
from edge_agent.store.forgetting import forget
from edge_agent.sync.access import Access
from edge_agent.sync.carers.presence import Presence
from edge_agent.sync.companion.channel import CompanionChannel
from edge_agent.sync.delivery.sender import Sender
from edge_agent.sync.session import Session
from models_onnx.loader import Models

SOUND_BLOCK_S = 0.5


class HurriedHome(ExitStack):
    """Samples are timed by `steady_s`. The wall clock is `wall_error_s` out."""

    def __init__(self, folder, broker_url, *, start_utc_s, keep_signal_days):
        super().__init__()
        self.steady_s = self.wall_error_s = self.sounded_s = 0.0
        self.told = Counter()  # events, by kind
        self.falls, self.unacknowledged = [], set()

        def steady():
            return self.steady_s

        def wall():
            return start_utc_s + self.steady_s + self.wall_error_s

        self.clock, self._inbox = TimeBase(steady, wall), Inbox()
        self.store = self.enter_context(
            Store(
                folder,
                origin="live",
                keep_signal_days=keep_signal_days,
                clock=steady,
                wall_clock=wall,
            )
        )
        self.monitor = Monitor(Models.load(), absence="stopped")
        self.monitor.follow(Routine(quiet_hours=(time(22), time(7))))
        self._agent = Agent(self.monitor, self.store)
        self._soundscape, self._dialogue = Soundscape(), Dialogue()

        home_id = self.store.home_id
        self.sender = Sender(folder, send_signal=False, erase=partial(forget, folder))
        self.store.on_urgent = self.sender.urgent
        self._presence = Presence(
            home_id, simulated=False, obey=self.obey, home=folder, clock=steady
        )
        self._companion = CompanionChannel(home_id, obey=self.obey, clock=steady)
        services = [self._presence, self.sender, self._companion]
        session = Session(Access.from_url(broker_url), services, self._presence.will)
        self.session = self.enter_context(session.in_background())

    def live(self, span_s, samples, *, clock_trusted):
        """Lets this long pass, in which these samples came."""
        self._sound(span_s)
        self.steady_s += span_s
        for some in filter(len, samples):
            self._inbox.put(some, self.steady_s)
        if samples := self._inbox.take(self.clock.offset_s):
            self._publish(self._agent.feed(*samples))
        self._publish(self._agent.tick(self.clock.now_s()))
        situation = self.monitor.situation
        self.clock.follow_steps(calm=self._inbox.is_calm(self.steady_s) and not situation.falls)
        self._agent.clock_trusted = clock_trusted and not self.clock.is_out_of_step
        status = {
            "t": self.clock.now_s(),
            "monitoring": self.monitor.absence is None,
            "reason": "link_lost" if self.monitor.absence == "stopped" else self.monitor.absence,
            "situation": asdict(situation),
            "sensors": [],
            "problems": [],
        }
        self._presence.update(status)
        self._companion.update(status)

    def obey(self, command):
        self.unacknowledged.add(command.id)
        self._publish(self._agent.obey(command, self.clock.now_s()))

    def press(self):
        self._act(self._dialogue.press("press", self.steady_s))

    def finish(self):
        self._publish(self._agent.finish(self.clock.now_s()))

    def _publish(self, outcome):
        events, frames = outcome.events, outcome.frames
        self.told.update(event.kind for event in events)
        self.falls += [event for event in events if event.kind == "fall"]
        self.unacknowledged -= set(outcome.acknowledged)
        self._soundscape.hear(events, frames)
        self._presence.hear(events)
        self._companion.publish(outcome)
        self._act(self._dialogue.hear(events, frames, self.steady_s, private=True))

    def _act(self, reply):
        if reply.frames:
            self._soundscape.hear([], reply.frames)
        for command in reply.commands:
            self.obey(command)

    def _sound(self, longest_s):
        for _ in range(round(longest_s / SOUND_BLOCK_S)):
            if not self._soundscape.sounding:
                break
            self._soundscape.render(frames_in(SOUND_BLOCK_S))
            self.sounded_s += SOUND_BLOCK_S
