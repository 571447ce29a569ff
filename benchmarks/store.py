"""The agent's commits, and the store's side of sync: `python -m benchmarks.store`."""

import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import get_args

from edge_agent.coaching.baseline import DAYS_KEPT, MOST_A_DAY, Baseline
from edge_agent.messages.events import (
    Activity,
    Event,
    Markers,
    Movement,
    MovementLabel,
    Physiology,
    Vitals,
)
from edge_agent.store import Store
from edge_agent.store.collected import CollectedHome
from edge_agent.store.forgetting import forget, new_tombstone
from edge_agent.store.outbox import Outbox
from firmware_bridge.simulator.routines import pottering

EVENTS, DAYS, BATCH, REPEATS = 200_000, 30, 2000, 200
START_S, DAY_S, SIGNAL_S = 1.7e9, 86_400, 150


def event(number: int) -> Event:
    t = START_S + number * DAYS * DAY_S / EVENTS
    markers, vitals = Markers(2.5, 61.2, 80.4, -1.52, 0.1), Vitals(71.5, 32.1)
    return (
        Activity(t, t + 12, "sitting"),
        Movement(t, t + 3, "bend", 0.21, False, markers, {"lower_back": 1.0}, "model", vitals),
        Physiology(t, t + 60, vitals),
    )[number % 3]


@contextmanager
def timed(what: str, repeats: int = 1) -> Iterator[None]:
    wall_s, processor_s = time.perf_counter(), time.process_time()
    yield
    wall_s, processor_s = time.perf_counter() - wall_s, time.process_time() - processor_s
    print(f"{what}: {1e3 * wall_s / repeats:.2f} ms, {1e3 * processor_s / repeats:.2f} ms of CPU")


def commit_signal(home: Path) -> None:
    """As the agent does, twice a second, with a month's baseline in its state."""
    baseline, rng, [signal] = Baseline(None, "model"), random.Random(0), pottering().record()
    for label, day, _ in product(get_args(MovementLabel), range(DAYS_KEPT), range(MOST_A_DAY)):
        baseline.remember(label, rng.uniform(0.01, 0.99), day, False)
    chunks = [signal.between(step / 2, (step + 1) / 2) for step in range(2 * SIGNAL_S)]
    with Store(home, origin="live") as store, timed("Commit a second of one sensor", SIGNAL_S):
        for step, chunk in enumerate(chunks):
            store.add([], [chunk], clock_trusted=True)
            store.commit({"baseline": baseline.state(), "heard_s": step / 2})


def main(home: Path, copy: Path) -> None:
    with Store(home, origin="live") as store:
        store.add(map(event, range(EVENTS + REPEATS)), clock_trusted=True)
    outbox = Outbox(home)

    def batch(after: int, limit: int) -> list:
        return outbox.missing({store.stream: [(1, after)]}, limit=limit)

    with timed(f"Read and check {EVENTS:,} events at the home"):
        batches = [batch(after, BATCH) for after in range(0, EVENTS, BATCH)]
    singles = [batch(EVENTS + number, 1) for number in range(REPEATS)]
    with timed("Check and commit them at the collector"), CollectedHome(copy, store.home_id) as c:
        for parts in batches:
            c.receive(parts)
    with CollectedHome(copy, store.home_id) as c, timed("Commit one event", REPEATS // 2):
        for parts in singles[::2]:
            c.receive(parts)
    with timed("Open, commit one event, list holdings and close", REPEATS // 2):
        for parts in singles[1::2]:
            with CollectedHome(copy, store.home_id) as c:
                c.receive(parts)
                held = c.holdings()
    with timed("Find that nothing is missing", REPEATS):
        for _ in range(REPEATS):
            assert not outbox.missing(held, limit=BATCH)
    with timed("Erase one day"):
        assert forget(home, new_tombstone(home, START_S, START_S + DAY_S))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        commit_signal(Path(folder, "worn"))
        main(Path(folder, "home"), Path(folder, "copy"))
