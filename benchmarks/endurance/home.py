"""The simulator's hold on the agent's process."""

import json
import os
import resource
import socket
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from multiprocessing import Pipe

from benchmarks.endurance import steps
from edge_agent.command_json import command_to_json
from edge_agent.store.folder import SOCKET

DAY_S = 86_400
ENVIRONMENT = {"TZ": "UTC", "ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1"}


class Home(ExitStack):
    """Its time passes only in `live`. Samples are timed by `steady_s`."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.steady_s, self.wall_error_s = folder, steps.BOOTED_S, 0
        self.told = Counter()  # events, by kind
        self.falls, self.loads, self.unacknowledged = [], [], set()
        self._clients, self._presses = ExitStack(), 0

    def __enter__(self):
        self._pipe, theirs = Pipe()
        with theirs:
            module = "benchmarks.endurance.agent_process"
            self.process = subprocess.Popen(
                [sys.executable, "-m", module, self.folder, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | ENVIRONMENT,
            )
        self.enter_context(self.process)
        self.callback(self.process.kill)
        self._hear(self._pipe.recv())
        return self

    def live(self, length_s, samples=(), *, coarse=True):
        """Lets this long pass, in which these samples come."""
        # The small errors are a time server's, so they are believed.
        error_s, trusted = self.wall_error_s, abs(self.wall_error_s) < DAY_S
        samples = [some for some in samples if len(some)]
        self._pipe.send(steps.Step(length_s, coarse, samples, error_s, trusted, self._presses))
        self._hear(self._pipe.recv())
        self.steady_s, self._presses = self.steady_s + length_s, 0
        self._clients.close()

    def command(self, command):
        """Over a connection of its own, as from `lissom answer`."""
        self.unacknowledged.add(command.id)
        client = self._clients.enter_context(socket.socket(socket.AF_UNIX))
        client.connect(str(self.folder / SOCKET))
        client.sendall(json.dumps(command_to_json(command)).encode() + b"\n")

    def press(self, times):
        self._presses = times

    def fill_disk(self, full):
        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (0 if full else most, most))

    def census(self):
        self._pipe.send(steps.TAKE_CENSUS)
        return self._pipe.recv()

    def stop(self):
        self._pipe.send(steps.STOP)
        return self.process.wait()

    def _hear(self, news):
        self.status = news.status
        self.told.update(event.kind for event in news.events)
        self.falls += [event for event in news.events if event.kind == "fall"]
        self.loads += [event for event in news.events if event.kind == "daily_load"]
        self.unacknowledged -= set(news.acknowledged)
