"""Commands and the app's requests on a small input and on a very large one.

    python -m benchmarks.scale [FOLDER [GROUP...]]

Commands are whole processes, and requests go over the socket of a real `lissom run` with a
virtual sensor. Times are of the processor. The inputs take 3 GB, and stay if a FOLDER is named.
"""

import os

os.environ.update(ORT_DISABLE_TELEMETRY="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import shutil
import sys
import time
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import scale_inputs, scale_study
from benchmarks.processes import command, running, spent_s
from benchmarks.scale_inputs import kept
from edge_agent.desk import requests, wire
from edge_agent.home_folder import SIMULATED_HOME
from edge_agent.live.control import ask_status, connect
from edge_agent.messages.commands import new_id
from edge_agent.sync.companion.messages import Enquiry
from firmware_bridge.virtual import VirtualRadio, VirtualSensor

ADDRESS = "D4:22:CD:00:00:01"
ROUNDS = 3


def daily(home):
    for line in ("status", "answer --pain 4", "ok", "exercise", "plan", "sensors"):
        words = line.split()
        yield words[0], command(*words, "--home", home, rounds=ROUNDS)


def occasional(home):
    yield "doctor", command("doctor", "--home", home, statuses=(0, 1))
    yield "report", command("report", "--home", home)
    yield "personalise", command("personalise", "--dry-run", "--home", home, program="lissom-lab")


def export(home):
    yield "export", command("export", "--home", home)
    with TemporaryDirectory(dir=home.parent) as tables:
        yield "export CSV", command("export", "--format", "csv", "--output", tables, "--home", home)


def forget(home):
    yield "forget a day", command(*_forget_a_day(home))
    yield "forget --all", command("forget", "--all", "--yes", "--home", home)


def _forget_a_day(home):
    day = str(date.today() - timedelta(10))
    return "forget", "--from", day, "--to", day, "--yes", "--home", home


def desk(home):
    with running("run", "--sensor", f"lower_back={ADDRESS}", "--home", home) as (agent, threads):
        yield from _asked_of(agent, threads, home)
        yield "forget a day, longest pause in monitoring", _longest_pause(home)


def _longest_pause(home):
    """By the clock."""
    monitored_s = [time.monotonic()]
    with running(*_forget_a_day(home)) as (forgetting, _):
        while not (monitoring := ask_status(home)["monitoring"]) or forgetting.poll() is None:
            monitored_s += [time.monotonic()] * monitoring
            time.sleep(0.05)
    assert forgetting.returncode == 0
    monitored_s.append(time.monotonic())
    return f"{max(after_s - before_s for before_s, after_s in pairwise(monitored_s)):.1f} s"


def _asked_of(agent, threads, home):
    while not ((status := ask_status(home)) and status["monitoring"]):
        assert agent.poll() is None
        time.sleep(0.05)
    yield "run, until it is monitoring", f"{spent_s([threads / str(agent.pid)]):.2f} s"
    monitoring = set(threads.iterdir())
    with connect(home) as connection:
        [latest, *_] = _ask(connection, requests.GetMovements()).movements  # and the imports
        answering = set(threads.iterdir()) - monitoring
        for name, request in {
            "Today": requests.GetToday(),
            "Trends, a week": requests.GetTrends(7),
            "Trends, a year": requests.GetTrends(366),
            "Movements": requests.GetMovements(),
            "A replay": requests.GetReplay(latest),
            "Settings": requests.GetSettings(),
        }.items():
            times_s = []
            for _ in range(ROUNDS):
                began_s = spent_s(answering)
                _ask(connection, request)
                times_s.append(spent_s(answering) - began_s)
            yield name, f"{1000 * median(times_s):.0f} ms"


def _ask(connection, request):
    connection.ask(Enquiry(id=new_id(), request=wire.request_to_json(request)), time.monotonic())
    while "answered" not in (message := connection.receive()):
        pass
    return wire.parse_answer(request, message["answer"])


def caseload(folder):
    yield "report on a caseload", command("report", "--home", folder)


def analyse(file):
    yield "analyse", command("analyse", file)


def listen(file):
    with TemporaryDirectory(dir=file.parent) as folder:
        minute = ("--from", "0", "--to", "60", "--wav", Path(folder, "music.wav"))
        yield "listen, the first minute", command("listen", file, *minute)


HOMES = ("home-{}", scale_inputs.home, (14, 1826))
CASELOADS = ("caseload-{}", scale_inputs.caseload, (50, 500))
CHANGING = (daily, desk, forget, scale_study.study)  # these add to their input, or erase it
GROUPS = {
    **dict.fromkeys((daily, desk, occasional, export, forget, scale_study.sync), HOMES),
    scale_study.study: ("study-{}", scale_study.enrolled, (50, 500)),
    **dict.fromkeys((caseload, scale_study.collect), CASELOADS),
    **dict.fromkeys((analyse, listen), ("days-{}.csv", scale_inputs.recording, (1, 10))),
}


def main(folder, names):
    for group, (pattern, make, sizes) in GROUPS.items():
        for size in sizes if not names or group.__name__ in names else ():
            given = kept(folder / pattern.format(size), make, size)
            with TemporaryDirectory(dir=folder) as scratch:
                path = shutil.copytree(given, Path(scratch, "home")) if group in CHANGING else given
                for name, figure in group(path):
                    print(name, given.name, figure, sep=" | ", flush=True)


if __name__ == "__main__":
    with (
        TemporaryDirectory() as scratch,
        VirtualRadio([VirtualSensor("movella", ADDRESS)]) as radio,
    ):
        # No sound server listens there, so nothing is played.
        silence = {"XDG_RUNTIME_DIR": scratch, "PULSE_SERVER": f"unix:{scratch}/none"}
        os.environ.update(radio.environment | silence | {SIMULATED_HOME: scratch})
        main(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute(), sys.argv[2:])
