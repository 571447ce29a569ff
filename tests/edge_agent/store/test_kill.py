import random
import subprocess
import sys
import time

import numpy as np
import pytest

from edge_agent.store import Store, StoreError, read_events, read_signal

# An agent whose clock runs flat out, so that kills land in commits, merges and checkpoints.
AGENT = """
import itertools, pathlib, sys
import numpy as np
from edge_agent.messages.events import Answer, Cue
from edge_agent.store import Store
from firmware_bridge.samples import Chunk

tick = 0
print("starting", flush=True)
with Store(pathlib.Path(sys.argv[1]), origin="live", clock=lambda: tick / 4) as store:
    for tick in itertools.count():
        t = tick / 4
        event = Cue(t, "guarded") if tick % 7 else Answer(t, None, 1, 2, 3, "")
        store.add([event], [Chunk("chest", t + np.arange(5) / 20, np.ones((5, 3)))])
        if store.commit_due:
            store.commit({"last": [store.stream, tick]})
        acknowledged = event.kind == "answer" and store.all_saved
        sys.stdout.write(f"{store.stream} {tick} {acknowledged}\\n")
        sys.stdout.flush()
"""


def start_agent(home):
    agent = subprocess.Popen([sys.executable, "-c", AGENT, home], stdout=subprocess.PIPE, text=True)
    assert agent.stdout.readline() == "starting\n"
    return agent


def test_a_kill_loses_at_most_a_second_and_no_acknowledged_answer(home):
    rng = random.Random(1)
    for _ in range(8):
        with start_agent(home) as agent:
            lines = [agent.stdout.readline() for _ in range(rng.randrange(1, 900))]
            time.sleep(rng.uniform(0, 0.01))
            agent.kill()
            said = [line.split() for line in [*lines, *agent.stdout]]
        stream = said[0][0]
        ticks = [round(s.event.t * 4) for s in read_events(home) if s.stream == stream]
        assert ticks == list(range(len(ticks)))
        assert int(said[-1][1]) - ticks[-1] <= 4
        assert ticks[-1] >= max(int(tick) for _, tick, saved in said if saved == "True")

        # Events, signal and state all stop at the same commit.
        times = np.concatenate([c.time_s for c in read_signal(home, "chest", stream=stream)])
        np.testing.assert_allclose(times, np.arange(5 * len(ticks)) / 20)
        if rng.random() < 0.5:  # otherwise the next agent recovers the log itself
            with Store(home, origin="live") as store:
                assert store.saved_state() == {"last": [stream, ticks[-1]]}


def test_a_kill_while_a_home_is_made_leaves_it_usable(tmp_path):
    rng = random.Random(2)
    for attempt in range(6):
        home = tmp_path / str(attempt)
        with start_agent(home) as agent:
            time.sleep(rng.uniform(0, 0.015))
            agent.kill()
        with Store(home, origin="live") as store:
            assert store.commit({"part": 1}) == []
            assert store.all_saved


def test_another_process_is_locked_out(home):
    with start_agent(home) as agent:
        try:
            agent.stdout.readline()
            with pytest.raises(StoreError, match="already writing"):
                Store(home, origin="live")
        finally:
            agent.kill()
