import numpy as np

from edge_agent.live.inbox import Inbox
from edge_agent.live.time_base import TimeBase
from edge_agent.monitor import Monitor
from firmware_bridge.simulator import Wearer


def test_jitter_is_ignored_and_a_step_is_followed_at_a_calm_moment_or_in_the_end():
    now = {"monotonic": 10.0, "utc": 1000.0}
    clock = TimeBase(lambda: now["monotonic"], lambda: now["utc"])

    def at(monotonic, utc, calm):
        now.update(monotonic=monotonic, utc=utc)
        clock.follow_steps(calm=calm)
        return clock.now_s(), clock.is_out_of_step

    assert at(20, 1010.3, calm=True) == (1010, False)
    assert at(21, 90_000, calm=False) == (1011, True)
    assert at(22, 90_001, calm=True) == (90_001, False)
    assert at(23, 500, calm=False) == (90_002, True)
    assert at(223, 700, calm=False) == (700, False)


def test_it_is_not_calm_from_the_start_of_a_fall_until_that_could_be_known():
    wearer, inbox, calm = Wearer().stand(5).fall().lie(8), Inbox(), []
    [chunk] = wearer.record()
    for now_s in np.arange(1.0, 15):
        inbox.put(chunk.between(now_s - 1, now_s), now_s)
        inbox.take(offset_s=1000)
        calm.append(inbox.is_calm(now_s))
    assert calm[:5] + calm[-2:] == [True] * 7
    assert not any(calm[5:9])


def test_a_fall_is_urgent_from_before_its_impact_until_it_is_raised_and_a_bend_never(models):
    [chunk] = Wearer().stand(3).bend().stand(3).fall().lie(8).record()
    monitor, inbox, urgent_s = Monitor(models), Inbox(), []
    [fall] = [event for event in monitor.feed(chunk).events if event.kind == "fall"]
    for index, now_s in enumerate(chunk.time_s):
        inbox.put(chunk[index : index + 1], now_s)
        urgent_s += [now_s] * bool(inbox.is_urgent(now_s))
    assert fall.t - 1.5 < urgent_s[0] < fall.t - 0.1
    assert fall.raised < urgent_s[-1] < fall.t + 5
