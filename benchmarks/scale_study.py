"""A study's commands, for `benchmarks.scale`, over a real Mosquitto on loopback."""

import math
import os
import pty
import subprocess
import termios
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import command, running, share_of_a_core, spent_s
from edge_agent.demo.history import PLAN
from edge_agent.study.folder import create_study, open_study
from edge_agent.study.roles import Member
from edge_agent.sync.access import Access
from edge_agent.sync.carers.messages import HEARTBEAT_S, Status
from edge_agent.sync.payloads import pack
from edge_agent.sync.session import Session
from edge_agent.sync.topics import topic
from tests.broker import HERE, open_broker
from tests.helpers import wait_for

SETTLING_S = 5


def enrolled(path, homes):
    members = (
        Member(role="home", name=name, homes=(name,), issued="2026-01-01", password_hash="none")
        for name in (f"{number + 1:016x}" for number in range(homes))
    )
    create_study(path, [HERE], 8883, HERE).change(members=tuple(members))


class Homes:
    """A service that says, for each home, that it is monitoring."""

    subscriptions = ()

    def __init__(self, ids):
        self.ids, self.due_s = ids, -math.inf

    def step(self, session):
        if time.monotonic() > self.due_s:
            status = Status(link="online", monitoring=True, batteries={"lower_back": 80})
            for home_id in self.ids:
                session.publish(topic(home_id, "status"), pack(status), retain=True)
            self.due_s = time.monotonic() + HEARTBEAT_S

    def connected(self, session): ...
    def receive(self, session, message): ...
    def closing(self, session): ...


def study(folder):
    with open_study(folder) as opened:
        homes = Homes([member.name for member in opened.roll.members])
    office, plan, carer = (folder.with_name(name) for name in ("office", "plan.toml", "carer"))
    plan.write_text(PLAN)
    yield "enrol one more", command("enrol", folder, "study", "--out", office)
    yield "enrol --list", command("enrol", folder, "--list")
    with (
        open_broker(folder.with_name("broker")) as broker,
        Session(Access.from_url(broker.url), [homes]).in_background() as session,
    ):
        wait_for(lambda: homes.due_s > 0 and not session.unacknowledged)
        to_all = ("--all", "--wait", "0", "--pairing", office, "--broker", broker.url)
        yield "publish a plan to all", command("publish", "plan", plan, *to_all)
        watch = ("watch", "--broker", broker.url, "--home", carer)
        yield "watch --once", command(*watch, "--once")
        with _terminal() as terminal:
            for name, streams in {"as lines": {}, "in a terminal": terminal}.items():
                with running(*watch, **streams) as (_, threads):
                    wait_for(lambda threads=threads: len(list(threads.iterdir())) > 2)
                    homes.due_s = -math.inf
                    time.sleep(SETTLING_S)
                    yield f"watch, {name}", share_of_a_core(threads)


def sync(home):
    with TemporaryDirectory(dir=home.parent) as homes, _collecting(homes) as (url, _):
        for name in ("sync --once, of everything", "sync --once, with nothing new"):
            yield name, command("sync", "--once", "--broker", url, "--home", home)


def collect(homes):
    with _collecting(homes) as (_, threads):
        yield "collect, until it is listening", f"{spent_s(threads.iterdir()):.2f} s"


@contextmanager
def _collecting(homes):
    with TemporaryDirectory() as scratch, open_broker(Path(scratch)) as broker:
        line = ("collect", "--broker", broker.url, "--into", homes)
        with running(*line, stdout=subprocess.PIPE) as (collector, threads):
            collector.stdout.readline()
            yield broker.url, threads


@contextmanager
def _terminal():
    """Of 50 lines by 120, whose output is thrown away."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 120))

    def drain():
        with suppress(OSError):
            while os.read(ours, 2**16):
                pass
        os.close(ours)

    threading.Thread(target=drain, daemon=True).start()
    try:
        yield {"stdin": theirs, "stdout": theirs, "env": os.environ | {"TERM": "xterm"}}
    finally:
        os.close(theirs)
