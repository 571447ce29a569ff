"""What `lissom run` costs: `python -m benchmarks.live DATA [start] [one] [busy] [full]`.

It is the real command on virtual sensors, counting the agent's process alone.
"""

import argparse
import json
import os
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.endurance.usage import Usage
from benchmarks.link import FULL_KIT
from benchmarks.processes import BIN, processor_s, running
from edge_agent.home_folder import SIMULATED_HOME
from edge_agent.live.control import ask_status
from edge_agent.settings import settings_path
from firmware_bridge.samples import PLACEMENTS
from firmware_bridge.simulator import Wearer
from firmware_bridge.virtual import VirtualRadio, VirtualSensor
from tests.broker import open_broker
from tests.helpers import wait_for, write_plain
from tests.sound_server import PulseAudio, no_sound_system
from training.datasets import hapt
from training.datasets.library import unpacked

LISSOM = BIN / "lissom"
ROUNDS = 3
SETTLING_S = 5
FILLING_S = 60  # the full kit grows for its first two minutes


class Home:
    """A new home with these makes in range, headphones, and `lissom run` ready to start."""

    def __init__(self, stack, makes, recording=None):
        self.folder = stack.enter_context(no_sound_system())
        self.pulse = stack.enter_context(PulseAudio(self.folder))
        self.pulse.plug("buds", "headset")
        self._sensors = [
            VirtualSensor(make, f"AA:BB:CC:00:00:{number:02X}", PLACEMENTS[number], recording)
            for number, make in enumerate(makes)
        ]
        radio = stack.enter_context(VirtualRadio(self._sensors))
        (home := self.folder / "home").mkdir(0o700)
        settings_path(home).write_text("[sound]\nquiet_hours = []\n")
        self._environment = os.environ | radio.environment | {SIMULATED_HOME: str(home)}

    @contextmanager
    def run(self, *arguments, **options):
        sensors = [f"--sensor={sensor.placement}={sensor.address}" for sensor in self._sensors]
        with running("run", *sensors, *arguments, env=self._environment, **options) as (agent, _):
            yield agent

    def ask(self, *arguments):
        subprocess.run([LISSOM, *arguments], env=self._environment, capture_output=True, check=True)

    def status(self):
        return ask_status(self.folder / "home") or {}

    def is_streaming(self):
        states = [sensor["state"] for sensor in self.status().get("sensors", ())]
        return states == ["streaming"] * len(self._sensors)

    def measure(self, title, agent, seconds):
        wait_for(self.is_streaming)
        time.sleep(SETTLING_S)
        began_s, used_s = time.monotonic(), processor_s(agent.pid)
        time.sleep(seconds)
        share = (processor_s(agent.pid) - used_s) / (time.monotonic() - began_s)
        peak_mb = Usage.of(agent.pid).peak_mb
        assert self.is_streaming()
        assert self.status()["monitoring"]
        print(f"{title}: {share:.2%} of a core, at most {peak_mb:.0f} MB")


def one(options):
    for make in options.makes:
        with ExitStack() as stack:
            home = Home(stack, [make])
            home.ask("mute")
            home.measure(f"one {make}, silent", stack.enter_context(home.run()), options.seconds)
            assert not home.pulse.streams()


def busy(options):
    """The simulated wearer is gentle. This one, from HAPT, walks briskly and takes stairs."""
    with ExitStack() as stack:
        trial = hapt.load(stack.enter_context(unpacked(options.data, "hapt")))[0]
        walks_s = min(span.start_s for span in trial.activities if span.label == "walking")
        path = Path(stack.enter_context(TemporaryDirectory()), "walk.csv")
        home = Home(stack, ["movesense"], write_plain(path, trial.trunk.between(walks_s, np.inf)))
        home.ask("mute")
        agent = stack.enter_context(home.run())
        home.measure("one movesense on a real walker, silent", agent, options.seconds)


def full(options):
    with ExitStack() as stack:
        home = Home(stack, FULL_KIT)
        url = stack.enter_context(open_broker(home.folder / "broker")).url
        collected = home.folder / "collected"
        stack.enter_context(running("collect", "--broker", url, "--into", collected, stderr=None))
        agent = stack.enter_context(home.run("--broker", url))
        time.sleep(FILLING_S)
        home.measure("six IMUs, heart rate, sEMG, cues and sync", agent, options.seconds)
        home.ask("music", "60")
        home.measure("the same, with music throughout", agent, options.seconds)
        assert home.pulse.streams()
        assert home.status()["sync"]["connected"]
        assert any(collected.rglob("*.db")), "nothing reached the collector"


def first_events_s():
    """Wall and CPU time until `monitoring`, and the wait from a window's end to its event."""
    with ExitStack() as stack:
        (chunk,) = Wearer().walk(3).fall().lie(5).record(placements=PLACEMENTS[:1])
        fall = write_plain(Path(stack.enter_context(TemporaryDirectory()), "fall.csv"), chunk)
        home, starting_s = Home(stack, ["movella"], fall), ()
        began_s = time.time()
        agent = stack.enter_context(home.run("--json", "--seconds=20", stdout=subprocess.PIPE))
        for line in agent.stdout:
            now_s, event = time.time(), json.loads(line)
            if event["kind"] == "monitoring" and event["active"] and not starting_s:
                starting_s = now_s - began_s, processor_s(agent.pid)
            elif "raised" in event:
                return *starting_s, now_s - event["raised"]
    raise AssertionError("the fall was missed")


def help_s():
    """Wall and CPU time."""
    began_s, used_s = time.perf_counter(), sum(getrusage(RUSAGE_CHILDREN)[:2])
    subprocess.run([LISSOM, "--help"], check=True, capture_output=True)
    return time.perf_counter() - began_s, sum(getrusage(RUSAGE_CHILDREN)[:2]) - used_s


def start(_):
    wall_s, used_s = np.median([help_s() for _ in range(11)], axis=0)
    print(f"lissom --help: {wall_s:.3f} s, CPU {used_s:.3f} s")
    wall_s, used_s, late_s = np.median([first_events_s() for _ in range(ROUNDS)], axis=0)
    print(f"lissom run: monitoring after {wall_s:.2f} s, CPU {used_s:.2f} s")
    print(f"first event of a model: {late_s:.2f} s after the last sample of its window")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, one, busy, full)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help="default: all")
    parser.add_argument("--seconds", type=float, default=60, help="of each run of the agent")
    parser.add_argument("--makes", nargs="+", default=["witmotion", "movesense", "movella"])
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
    print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
