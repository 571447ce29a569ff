"""The real `lissom run` through every Bluetooth fault, round after round, in real time.

`python -m benchmarks.endurance.soak [--rounds N]`. A round takes about five minutes.
"""

import argparse
import os
import subprocess
import time
from contextlib import ExitStack

from benchmarks.endurance.usage import Usage
from edge_agent.home_folder import SIMULATED_HOME
from edge_agent.live.control import ask_status
from edge_agent.settings import settings_path
from firmware_bridge.virtual import VirtualRadio, VirtualSensor
from firmware_bridge.virtual.faults import FAULTS
from tests.broker import open_broker
from tests.edge_agent.sync.delivery.ends import Process, copy_of, rows
from tests.helpers import run, typed, wait_for
from tests.sound_server import PulseAudio, no_sound_system

SENSORS = [
    VirtualSensor("movella", "AA:BB:CC:00:00:01", "lower_back"),
    VirtualSensor("witmotion", "AA:BB:CC:00:00:02", "right_thigh"),
    VirtualSensor("polar-h10", "AA:BB:CC:00:00:03", "chest"),
]
FAULT_S = 12
MENDED_WITHIN_S = 300
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def soak(stack, rounds):
    folder = stack.enter_context(no_sound_system())
    pulse = stack.enter_context(PulseAudio(folder))
    radio = stack.enter_context(VirtualRadio(SENSORS))
    broker = stack.enter_context(open_broker(folder / "broker"))
    home, study = folder / "home", folder / "collected"
    home.mkdir(0o700)
    settings_path(home).write_text("[sound]\nquiet_hours = []\n")
    environment = os.environ | radio.environment | {SIMULATED_HOME: str(home)}
    collect = typed("lissom", "collect", "--broker", broker.url, "--into", study)
    stack.enter_context(Process(collect, **QUIET))
    sensors = [f"--sensor={sensor.placement}={sensor.address}" for sensor in SENSORS]
    command = typed("lissom", "run", "--broker", broker.url, *sensors)
    agent = stack.enter_context(Process(command, env=environment, **QUIET)).process

    def mended():
        assert agent.poll() is None, "the agent has ended"
        time.sleep(1)
        status = ask_status(home) or {"sensors": []}
        streaming = [sensor["state"] for sensor in status["sensors"]].count("streaming")
        return streaming == len(SENSORS) and status["sync"]["connected"] and status

    began_s = time.monotonic()
    print("round minutes memory_mb private_mb open_files threads reconnections")
    for number in range(1, rounds + 1):
        pulse.plug("buds", "headset")
        wait_for(mended, MENDED_WITHIN_S)
        run("lissom", "music", 1, env=environment, check=True)
        broker.kill()
        for fault in FAULTS:
            radio.inject(fault)
            time.sleep(FAULT_S)
            radio.inject("mend")
            if fault == "forget":
                broker.start()
        pulse.unplug("buds")
        status, usage = wait_for(mended, MENDED_WITHIN_S), Usage.of(agent.pid)
        print(
            f"{number:5} {(time.monotonic() - began_s) / 60:7.1f} {usage.memory_mb:9.2f}",
            f"{usage.private_mb:10.2f} {usage.open_files:10} {usage.threads:7}",
            f"{sum(sensor['reconnections'] for sensor in status['sensors']):13}",
            flush=True,
        )
    stored = rows(home)
    wait_for(lambda: set(stored) <= set(rows(copy_of(home, study))), MENDED_WITHIN_S)
    print(f"All {len(stored)} events are at the collector.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    with ExitStack() as running:
        soak(running, parser.parse_args().rounds)
