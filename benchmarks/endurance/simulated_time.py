"""Clocks that move only when the event loop has nothing left to do."""

import asyncio
import math
import selectors
import time
from concurrent.futures import ThreadPoolExecutor, wait
from importlib import import_module
from types import SimpleNamespace

# These wait for a broker and a collector, which cannot be hurried.
ON_REAL_TIME = (
    "edge_agent.sync.connection",
    "edge_agent.sync.session",
    "edge_agent.sync.delivery.sender",
)
_real_time = SimpleNamespace(**vars(time))


class SimulatedTime(selectors.DefaultSelector):
    """It takes over the process. Make it before importing the agent, whose defaults bind clocks.

    Attributes:
        grain_s: Every wait ends on a multiple of this. With 0, it ends when it was meant to.
        wall_error_s: How far the wall clock is out.
    """

    def __init__(self, steady_s, utc_s):
        super().__init__()
        self.steady_s, self.grain_s, self.wall_error_s = steady_s, 0, 0
        self.before_moving = lambda until_s: None
        self._offset_s, self._jobs = utc_s - steady_s, []
        import_module("paho.mqtt.client")  # it keeps the clock that it finds
        time.monotonic = lambda: self.steady_s
        time.time = lambda: self.steady_s + self._offset_s + self.wall_error_s
        for name in ON_REAL_TIME:
            import_module(name).time = _real_time
        submit = ThreadPoolExecutor.submit

        def noted(*arguments, **options):
            self._jobs.append(job := submit(*arguments, **options))
            return job

        ThreadPoolExecutor.submit = noted

    def run(self, coroutine):
        with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(self)) as runner:
            return runner.run(coroutine)

    def select(self, timeout=None):
        if timeout != 0 and self._jobs:  # a commit takes no time, and its end may bring more work
            wait([self._jobs.pop()])
            timeout = 0
        if (ready := super().select(timeout and 0)) or not timeout:
            return ready
        until_s = self.steady_s + timeout
        if self.grain_s:
            until_s = math.ceil(until_s / self.grain_s) * self.grain_s
        self.before_moving(until_s)
        self.steady_s = until_s
        return []
