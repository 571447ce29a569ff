"""The real monitor and store behind the services for carers and a companion, with no radio."""

import threading
import time
from contextlib import contextmanager
from dataclasses import asdict, replace

from edge_agent.agent import Agent
from edge_agent.messages.commands import new_id
from edge_agent.monitor import Monitor
from edge_agent.store import Store, read_events
from edge_agent.sync.carers import Presence
from edge_agent.sync.companion.channel import CompanionChannel
from edge_agent.sync.session import Session
from firmware_bridge.simulator import Wearer


class House:
    def __init__(self, home, home_id, monitor, store, simulated):
        self.home, self.id, self.monitor = home, home_id, monitor
        self.ahead_s, self.skipped_s = 0.0, 0.0
        self.obeyed = []
        self._agent, self._lock = Agent(monitor, store), threading.RLock()
        self.presence = Presence(
            home_id, simulated=simulated, obey=self.obey, home=home, clock=self._steady_s
        )
        self.channel = CompanionChannel(home_id, obey=self.obey, clock=self._steady_s)

    @property
    def now_s(self):
        return time.time() + self.ahead_s

    def _steady_s(self):
        return time.monotonic() + self.skipped_s

    def obey(self, command):
        with self._lock:
            self.obeyed.append(command)
            self.tell(self._agent.obey(command, self.now_s))

    def say(self, command, *fields):
        self.obey(command(new_id(), *fields))

    def tick(self, seconds=0.0):
        with self._lock:
            self.ahead_s += seconds
            self.tell(self._agent.tick(self.now_s))

    def move(self, wearer):
        with self._lock:
            chunk = wearer.record()[0]
            chunk = replace(chunk, time_s=chunk.time_s + self.now_s)
            self.ahead_s += chunk.time_s[-1] - chunk.time_s[0]
            self.tell(self._agent.feed(chunk))

    def fall(self):
        self.move(Wearer().stand(4).fall().lie(4))
        return self.monitor.situation.falls[-1].fall_id

    def tell(self, outcome):
        self.presence.hear(outcome.events)
        self.channel.publish(outcome)
        status = {
            "t": self.now_s,
            "monitoring": self.monitor.absence is None,
            "reason": self.monitor.absence,
            "activity": "sitting",
            "situation": asdict(self.monitor.situation),
            "sensors": [{"placement": "lower_back", "battery_percent": 81}],
            "sync": {"last_receipt_s": self.now_s - 300},
            "updates": {"plan": 3},
        }
        self.presence.update(status)
        self.channel.update(status)

    def stored(self, kind):
        return [each.event for each in read_events(self.home, [kind])]

    @contextmanager
    def online(self, access):
        stop = threading.Event()

        def keep_time():
            while not stop.wait(0.2):
                self.tick()

        ticking = threading.Thread(target=keep_time)
        ticking.start()
        self.session = Session(access, [self.presence, self.channel], self.presence.will)
        try:
            with self.session.in_background():
                yield self
        finally:
            stop.set()
            ticking.join()


@contextmanager
def house(home, home_id, models, *, simulated=False):
    with Store(home, origin="simulated" if simulated else "live") as store:
        monitor = Monitor(models, state=store.saved_state(), absence="stopped")
        made = House(home, home_id, monitor, store, simulated)
        made.tick()
        yield made
        made._agent.finish()
