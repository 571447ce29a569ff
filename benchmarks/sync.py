"""Delivery over a real Mosquitto on loopback: `python -m benchmarks.sync [backlog] [fleet]`."""

import heapq
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from threading import Event

import numpy as np

from benchmarks.processes import processor_s
from edge_agent.demo.history import write_history
from edge_agent.store.collected import CollectedHome
from edge_agent.store.exchange import Record, Stream
from edge_agent.store.forgetting import forget
from edge_agent.store.outbox import Outbox
from edge_agent.sync.access import Access
from edge_agent.sync.carers.messages import Status
from edge_agent.sync.delivery import protocol
from edge_agent.sync.delivery.sender import BATCH_EVERY_S, Sender
from edge_agent.sync.payloads import pack
from edge_agent.sync.session import Session
from edge_agent.sync.topics import ANY, topic
from tests.broker import open_broker
from tests.helpers import typed, wait_for

DAYS, WAKING_S = 30, 14 * 3600
# The made-up history is sparse, so this much of it stands for a busy month: about 200,000 events.
DAYS_OF_HISTORY = 180
REPEATS = 3
PIPELINE = 1000  # messages handed to the client at a time, in the baseline
HOMES, STEADY_S, OUTAGE_S = 1000, 60, 3600
STREAM = Stream("a" * 16, "simulated", number=1)


class Quiet:
    subscriptions = ()

    def connected(self, session): ...
    def receive(self, session, message): ...
    def step(self, session): ...
    def closing(self, session): ...


class PlainSender(Quiet):
    """A QoS 1 message an event, pipelined. It waits for no receipt."""

    def __init__(self, home):
        self.outbox, self.sent = Outbox(home), {}

    def step(self, session):
        if session.unacknowledged < PIPELINE:
            parts = self.outbox.missing(self.sent, limit=PIPELINE)
            for _, records in parts:
                for record in records:
                    session.publish(
                        topic(self.outbox.home_id, "plain"), json.dumps(record).encode()
                    )
            self.sent = protocol.union([self.sent, protocol.ranges_of_events(parts)])


class PlainCollector(Quiet):
    """A commit an event, with the same checks and durability, to a home that stays open."""

    subscriptions = (topic(ANY, "plain"),)

    def __init__(self, folder, events, ready, done):
        self.home = CollectedHome(folder, "0" * 16, simulated=True)
        self.left, self.ready, self.done = events, ready, done

    def connected(self, session):
        self.ready.set()

    def receive(self, session, message):
        self.left -= self.home.receive([(STREAM, [Record(*json.loads(message.payload))])])
        if not self.left:
            self.done.set()


def collect_plainly(url, *arguments):
    Session(Access.from_url(url), [PlainCollector(*arguments)]).run(Event())


@contextmanager
def collector(broker, folder):
    command = typed("lissom", "collect", "--broker", broker.url, "--into", folder)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            yield process.pid
        finally:
            process.terminate()
            process.communicate()


def drain_plainly_s(broker, home, events, folder):
    context = multiprocessing.get_context("spawn")
    ready, done = context.Event(), context.Event()
    arguments = (broker.url, folder, events, ready, done)
    process = context.Process(target=collect_plainly, args=arguments, daemon=True)
    process.start()
    ready.wait()
    began_s = time.perf_counter()
    with Session(Access.from_url(broker.url), [PlainSender(home)]).in_background():
        assert done.wait(1800)
        took_s = time.perf_counter() - began_s
    process.kill()
    return took_s


def drain_s(broker, home, events, folder):
    with collector(broker, folder):
        began_s = time.time()
        sender = Sender(home, send_signal=False, erase=partial(forget, home))
        with Session(Access.from_url(broker.url), [sender]).in_background():
            wait_for(lambda: sender.progress.complete_s, seconds=600)
    assert sender.progress.confirmed == events
    return sender.progress.last_receipt_s - began_s


def backlog(broker, home, events, scratch):
    for repeat in range(REPEATS):
        plain_s = drain_plainly_s(broker, home, events, scratch / f"plain{repeat}")
        batched_s = drain_s(broker, home, events, scratch / f"batched{repeat}")
        print(
            f"A message and a commit each: {plain_s:.1f} s, {events / plain_s:,.0f} a second. "
            f"Batched: {batched_s:.2f} s, {events / batched_s:,.0f} a second. "
            f"{plain_s / batched_s:.1f} times."
        )
    parts = Outbox(home).missing({}, limit=protocol.MOST_EVENTS)
    size = len(protocol.encode(protocol.EventBatch(id="", simulated=True, parts=parts)))
    text = sum(len(record.json) for _, records in parts for record in records)
    print(f"A batch of {protocol.count(parts)} events: {size:,} bytes, of {text:,} as JSON.")


class Fleet(Quiet):
    """Many homes' messages over one connection. Delays run from sending to the receipt."""

    subscriptions = (topic(ANY, "receipt"),)

    def __init__(self, records):
        self.homes = [f"{number:016x}" for number in range(HOMES)]
        self.delays_s, self.sent_s = defaultdict(list), {}
        self._due, self._ids, self._records = [], count(), cycle(records)
        self._sequences = {home: count(1) for home in self.homes}
        self._replies = {}

    def hello(self, home):
        request = protocol.Hello(
            id=str(next(self._ids)), simulated=True, erasures=protocol.Erasures()
        )
        return "hello", request.id, topic(home, "hello"), protocol.encode(request)

    def batch(self, home, events, label="batch"):
        numbered = zip(islice(self._records, events), self._sequences[home], strict=False)
        parts = [(STREAM, [record._replace(sequence=number) for record, number in numbered])]
        request = protocol.EventBatch(id=str(next(self._ids)), simulated=True, parts=parts)
        return label, request.id, topic(home, "events"), protocol.encode(request)

    def play(self, session, timed, replies=()):
        """Sends each message at its time, or a reply once its request has a receipt."""
        self.delays_s.clear()
        self._replies, began_s = dict(replies), time.monotonic()
        expected = len(timed) + len(self._replies)
        self._due = sorted((began_s + at_s, message) for at_s, message in timed)
        while sum(map(len, list(self.delays_s.values()))) < expected:
            assert time.monotonic() < began_s + 600, "a message was lost"
            session.wake()
            time.sleep(0.01)
        return time.monotonic() - began_s

    def step(self, session):
        while self._due and self._due[0][0] <= time.monotonic():
            self._send(session, heapq.heappop(self._due)[1])

    def receive(self, session, message):
        receipt = protocol.decode(message.payload, protocol.Receipt)
        assert not receipt.trouble
        if receipt.id:
            label, sent_s = self.sent_s.pop(receipt.id)
            if reply := self._replies.get(receipt.id):
                self._send(session, reply)
            self.delays_s[label].append(time.monotonic() - sent_s)

    def _send(self, session, message):
        label, request_id, where, payload = message
        self.sent_s[request_id] = label, time.monotonic()
        session.publish(where, payload)
        if label == "batch":
            status = pack(Status(link="online", monitoring=True, batteries={"lower_back": 80}))
            session.publish(where.replace("events", "status"), status, retain=True)


def fleet(broker, home, events, scratch):
    [(_, records)] = Outbox(home).missing({}, limit=20_000)
    homes, luck, rate_hz = Fleet(records), random.Random(0), events / DAYS / WAKING_S
    a_batch, an_outage = max(1, round(rate_hz * BATCH_EVERY_S)), round(rate_hz * OUTAGE_S)
    print(f"{HOMES} homes: {a_batch} events every {BATCH_EVERY_S:g} s, {an_outage} in an outage")
    with (
        collector(broker, scratch / "fleet") as pid,
        Session(Access.from_url(broker.url), [homes]).in_background() as session,
    ):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), [max(os.sched_getaffinity(0))])
        wait_for(lambda: session.connected)

        def measure(what, timed, replies=()):
            before_s = processor_s(pid)
            took_s = homes.play(session, timed, replies)
            print(f"{what}: {took_s:.1f} s, {(processor_s(pid) - before_s) / took_s:.0%} of a core")
            for label, delays_s in homes.delays_s.items():
                median, high, most = 1e3 * np.percentile(delays_s, [50, 99, 100])
                print(f"  {label}: median {median:.0f} ms, 99% {high:.0f} ms, most {most:.0f} ms")

        measure("All new at once", [(0, homes.hello(each)) for each in homes.homes])
        measure(
            "Ordinary running",
            [
                (at_s, homes.batch(each, a_batch))
                for each in homes.homes
                for at_s in np.arange(luck.uniform(0, BATCH_EVERY_S), STEADY_S, BATCH_EVERY_S)
            ],
        )
        hellos = [(0, homes.hello(each)) for each in homes.homes]
        backlogs = [
            (hello[1], homes.batch(each, an_outage))
            for each, (_, hello) in zip(homes.homes, hellos, strict=True)
        ]
        falls = [(n / 4, homes.batch(homes.homes[n], 1, "lone event")) for n in range(1, 21)]
        measure("All back at once from an outage", hellos + falls, backlogs)
        status = dict(
            line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines()
        )
        files = len(list(Path(f"/proc/{pid}/fd").iterdir()))
        print(f"Peak memory {int(status['VmHWM'].split()[0]) / 1024:.0f} MiB, {files} open files")


def main(scratch, chosen):
    events = write_history(home := scratch / "home", DAYS_OF_HISTORY)
    print(f"A month: {events:,} events")
    # With no limit on its queue, the broker drops nothing of the baseline's.
    with open_broker(scratch / "broker", "max_queued_messages 0") as broker:
        for benchmark in (backlog, fleet):
            if benchmark.__name__ in chosen or not chosen:
                benchmark(broker, home, events, scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), sys.argv[1:])
