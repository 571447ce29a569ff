"""A coach on an injected clock, told what the detectors would have told it."""

import json
from datetime import datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from edge_agent.coaching.coach import Coach
from edge_agent.coaching.plan import Plan
from edge_agent.coaching.routine import Routine
from edge_agent.detection.found import Doing, Stirring
from edge_agent.messages.events import Markers, Monitoring, Movement
from tests.helpers import of_kind

LONDON, NEW_YORK = ZoneInfo("Europe/London"), ZoneInfo("America/New_York")
MINUTE, HOUR, DAY = 60, 3600, 86400
NIGHT = (time(22), time(7))
USUAL, CAREFUL = 0.05, 0.95
NO_RANDOM = {"at_random": 0}


def bend(t, protective):
    return Movement(t, t + 3, "bend", protective, None, Markers(3, 60, 80, -1.5, 0), {}, "model")


class Home:
    def __init__(self, start="2026-06-01 09:00", zone=LONDON, quiet=None, seed=0, state=(), **plan):
        self.zone, self.seed, self.events, self._ids = zone, seed, [], count()
        self.routine = Routine(Plan(**plan), quiet)
        self.now = datetime.fromisoformat(start).replace(tzinfo=zone).timestamp()
        self._doing = Doing.SETTLED
        self._start(dict(state))

    def _start(self, state):
        self.coach = Coach(state, self.zone, "model", seed=self.seed, monitored=False)
        self.coach.follow(self.routine)
        self.tell(Monitoring(self.now, True)).do(self._doing)

    def restart(self, after_s=0):
        state = json.loads(json.dumps(self.coach.state(), allow_nan=False))
        self.now += after_s
        self._start(state)
        return self

    def set_clock(self, by_s):
        self.tell(self._doing).now += by_s
        return self.tell(self._doing)

    def tell(self, *news):
        for item in news:
            self.events += self.coach.advance(self.now) + self.coach.notice(item, self.now)
        return self

    def obey(self, command, *arguments, **fields):
        command = command(str(next(self._ids)), *arguments, **fields)
        self.events += self.coach.advance(self.now) + self.coach.obey(command, self.now)
        return self

    def wait(self, seconds, tick_s=MINUTE):
        end = self.now + seconds
        while self.now < end:
            self.now = min(end, self.now + tick_s)
            self.events += self.coach.advance(self.now)
        return self

    def until(self, clock):
        now = self.local(self.now)
        then = datetime.combine(now.date(), time.fromisoformat(clock), self.zone)
        if then <= now:
            then += timedelta(days=1)
        return self.wait(then.timestamp() - self.now)

    def do(self, doing, seconds=0):
        self._doing = doing
        return self.tell(doing, Stirring(doing is Doing.ACTIVE)).wait(seconds)

    def sit(self, seconds=0):
        return self.do(Doing.SETTLED, seconds)

    def walk(self, seconds=0):
        return self.do(Doing.ACTIVE, seconds)

    def lie(self, seconds=0):
        return self.do(Doing.LYING, seconds)

    def away(self, seconds, reason="link_lost"):
        self.tell(Monitoring(self.now, False, reason)).wait(seconds)
        return self.tell(Monitoring(self.now, True))

    def bends(self, times, protective=CAREFUL):
        for _ in range(times):
            self.wait(10).tell(bend(self.now - 8, protective))
        return self

    def knowing_the_usual(self):
        return self.bends(12, USUAL)

    def local(self, time_s):
        return datetime.fromtimestamp(time_s, self.zone)

    def seen(self, kind, **fields):
        return of_kind(self.events, kind, **fields)

    @property
    def situation(self):
        return self.coach.situation
