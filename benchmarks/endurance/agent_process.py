"""The real `LiveAgent` on simulated time, with stand-ins for its hardware and nothing else.

The simulator is in another process, so all the memory here is the agent's.
"""

import asyncio
import ctypes
import gc
import sys
import threading
import time
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

from benchmarks.endurance import steps
from benchmarks.endurance.simulated_time import SimulatedTime
from benchmarks.endurance.usage import MB
from edge_agent.lean_process import lean_process
from firmware_bridge.link.sensors import SensorStatus
from firmware_bridge.samples import in_pieces

PACKET_S, SOUND_BLOCK_S = 0.1, 0.5
OPENS_WITHIN_S = 60
EARLY_S = 0.01  # a wait that ends this much before a multiple of the grain never overshoots it


class Sensor:
    """A `Source`, which streams in any step that has samples for it."""

    title = "Simulated sensor"

    def __init__(self, number, placement, make):
        self.address, self.placement, self.make = f"02:00:00:00:00:{number:02}", placement, make
        self.streaming = False

    async def run(self, placement, on_samples):
        self.send = on_samples
        await asyncio.Event().wait()

    def status(self, placement):
        state = "streaming" if self.streaming else "searching"
        return SensorStatus(self.address, placement, self.make, state, battery_percent=80)


class Earbuds:
    """In place of the sound device and the input device. Sound is rendered and thrown away."""

    def __init__(self):
        self.sounded_s, self._opened = 0.0, threading.Event()

    @contextmanager
    def playing(self, sink_name, pull, period_ms):
        self._pull = pull
        self._opened.set()
        yield

    async def watch_buttons(self, on_press):
        self.press = on_press

    def play(self, outputs, clock, until_s):
        from edge_agent.sound.synth import frames_in

        while outputs.sounding and (block_s := min(SOUND_BLOCK_S, until_s - clock.steady_s)) > 0:
            assert self._opened.wait(OPENS_WITHIN_S), "the player never opened its device"
            self._pull(max(1, frames_in(block_s)))
            self.sounded_s += block_s
            clock.steady_s += block_s


class Surroundings:
    def __init__(self, home):
        self.clock = SimulatedTime(steps.BOOTED_S, steps.FIRST_MORNING_S)
        self._earbuds, self._clock_trusted = Earbuds(), True
        patch("edge_agent.live.time_base.clock_trusted", lambda: self._clock_trusted).start()
        patch("edge_agent.live.earpiece.watch_buttons", self._earbuds.watch_buttons).start()
        patch("edge_agent.sound.outputs.player.playing", self._earbuds.playing).start()
        from edge_agent.live import runner
        from edge_agent.settings import SensorSettings

        self._runner, self._own_steps_s = runner, (runner.STEP_S, runner.RESTING_STEP_S)
        self._sensors = {gives: Sensor(n, *steps.KIT[gives]) for n, gives in enumerate(steps.KIT)}
        sources = list(self._sensors.values())
        kit = [SensorSettings(address=s.address, placement=s.placement) for s in sources]
        self._agent = runner.LiveAgent(home, sensors=kit, sources=sources, on_outcome=self._hear)
        self._events, self._acknowledged, self._turns = [], [], 0
        tick = self._agent.intake.tick

        def counted(*arguments, **options):
            self._turns += 1
            return tick(*arguments, **options)

        self._agent.intake.tick = counted

    async def serve(self, pipe):
        agent, stop = self._agent, asyncio.Event()
        async with agent.started(), asyncio.TaskGroup() as tasks:
            assert agent.outputs.wait_until_known(), "there is no sound output"
            self.clock.before_moving = lambda s: self._earbuds.play(agent.outputs, self.clock, s)
            tasks.create_task(agent.run_until(stop))
            await asyncio.sleep(0)  # the sensors start
            end_s = steps.BOOTED_S
            pipe.send(self._news())
            while (order := pipe.recv()) != steps.STOP:
                if order == steps.TAKE_CENSUS:
                    pipe.send(self._census())
                    continue
                self._begin(order)
                end_s += order.length_s
                await asyncio.sleep(end_s - 2 * EARLY_S - time.monotonic())
                pipe.send(self._news())
            stop.set()

    def _begin(self, step):
        self.clock.wall_error_s, self._clock_trusted = step.wall_error_s, step.clock_trusted
        self.clock.grain_s = step.length_s * step.coarse
        steps_s = [step.length_s - EARLY_S] * 2 if step.coarse else self._own_steps_s
        self._runner.STEP_S, self._runner.RESTING_STEP_S = steps_s
        for gives, sensor in self._sensors.items():
            sensor.streaming = gives in map(steps.sensor_of, step.samples)
        for samples in step.samples:
            send = self._sensors[steps.sensor_of(samples)].send
            for (packet,) in in_pieces([samples], step.length_s if step.coarse else PACKET_S):
                asyncio.get_running_loop().call_at(float(packet.time_s[-1]), send, packet)
        for _ in range(step.presses):
            self._earbuds.press("press")

    def _hear(self, outcome):
        self._events += outcome.events
        self._acknowledged += outcome.acknowledged

    def _news(self):
        news = steps.News(self._events, self._acknowledged, self._agent.status())
        self._events, self._acknowledged = [], []
        return news

    def _census(self):
        sys._clear_type_cache()  # it holds on to as many as 4,096 names of attributes
        gc.collect()
        return steps.Census(
            sys.getallocatedblocks(),
            _heap_mb(),
            self._turns,
            self._earbuds.sounded_s,
            time.process_time(),
        )


_MALLOC_FIELDS = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"


class _MallocInfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in _MALLOC_FIELDS.split()]


_mallinfo2 = ctypes.CFUNCTYPE(_MallocInfo)(("mallinfo2", ctypes.CDLL(None)))


def _heap_mb():
    info = _mallinfo2()
    return (info.uordblks + info.hblkhd) / MB


if __name__ == "__main__":
    with lean_process():
        surroundings = Surroundings(Path(sys.argv[1]))
        surroundings.clock.run(surroundings.serve(Connection(int(sys.argv[2]))))
