import numpy as np
import pytest

from edge_agent.messages.events import Answer, Fall
from edge_agent.store import Store, read_signal
from firmware_bridge.samples import Chunk

DAY_S = 86_400
YEAR_S = 365 * DAY_S
START_S = 1.8e9


@pytest.fixture
def start(home, clock, wall_clock):
    return lambda origin="live", **options: Store(
        home, origin=origin, clock=clock, wall_clock=wall_clock, **options
    )


@pytest.fixture
def wear(clock, wall_clock, noise):
    def minutes(store, count, *, trusted=True):
        for _ in range(count * 2):
            chunk = noise(wall_clock.now_s, 30)
            clock.now_s += 30
            wall_clock.now_s += 30
            store.add([], [chunk], clock_trusted=trusted)
            store.commit({})

    return minutes


@pytest.fixture
def idle(clock, wall_clock):
    def days(store, count, *, trusted=True):
        clock.now_s += count * DAY_S
        wall_clock.now_s += count * DAY_S
        store.add([], clock_trusted=trusted)
        for _ in range(3):
            store.commit({})

    return days


def seconds_stored(home, *interval, **options):
    return sum(map(len, read_signal(home, "lower_back", *interval, **options))) / 20


@pytest.mark.parametrize("trusted", [True, False])
def test_signal_lasts_seven_days_across_restarts(home, start, wear, idle, trusted):
    with start() as store:
        wear(store, 5, trusted=trusted)
        idle(store, 4, trusted=trusted)
    with start() as store:
        idle(store, 2.9, trusted=trusted)
        assert seconds_stored(home) == 300
        idle(store, 0.2, trusted=trusted)
        assert seconds_stored(home) == 0


@pytest.mark.parametrize(("trusted", "left_s"), [(True, 0), (False, 300)])
def test_time_switched_off_counts_by_a_trusted_clock(
    home, start, wear, idle, wall_clock, trusted, left_s
):
    with start() as store:
        wear(store, 5)
    wall_clock.now_s += 20 * DAY_S
    with start() as store:
        idle(store, 0, trusted=trusted)
    assert seconds_stored(home) == left_s


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize("jump_s", [-10 * YEAR_S, YEAR_S, 10 * YEAR_S])
def test_a_jump_of_years_neither_deletes_nor_preserves(
    home, start, wear, idle, wall_clock, jump_s, trusted
):
    with start() as store:
        wear(store, 5)
        wall_clock.now_s += jump_s
        wear(store, 5, trusted=trusted)
        assert seconds_stored(home) == 600
        idle(store, 7.1, trusted=trusted)
        assert seconds_stored(home) == 0


@pytest.mark.parametrize("origin", ["live", "recording"])
@pytest.mark.parametrize("days", [0, 7])
@pytest.mark.parametrize(
    "event",
    [Fall(START_S + 595, START_S + 598, 0.9, "m"), Answer(START_S + 595, None, 1, 2, 3, "")],
)
def test_signal_around_falls_and_answers_stays(home, start, wear, idle, origin, days, event):
    with start(origin, keep_signal_days=days) as store:
        wear(store, 10)
        store.add([event], clock_trusted=True)
        wear(store, 10)
        idle(store, 8)
    assert seconds_stored(home, event.t - 60, event.t + 60) == 120
    assert seconds_stored(home) <= 240


@pytest.mark.parametrize("jump_s", [0, -3600, YEAR_S])
def test_signal_after_a_fall_stays_across_a_restart(home, start, wear, idle, wall_clock, jump_s):
    with start() as store:
        wear(store, 5, trusted=False)
        store.add([Fall(wall_clock.now_s - 2, wall_clock.now_s, 0.9, "m")])
    wall_clock.now_s += jump_s
    restart_s = wall_clock.now_s
    with start() as store:
        wear(store, 10, trusted=False)
        idle(store, 8)
    assert seconds_stored(home, restart_s, restart_s + 60, stream=store.stream) == 60
    assert seconds_stored(home) <= 240


def test_a_recording_ages_only_recordings_and_its_falls_keep_only_its_own(home, start, wear, noise):
    with start() as live:
        wear(live, 2)
    with start("recording") as fell:
        fell.add([Fall(30.0, 32.0, 0.9, "m")], [noise(0, 60)])
    with start("recording", keep_signal_days=600 / DAY_S) as long:
        for minute in range(30):
            long.add([], [noise(60 * minute, 60)])
            long.commit({})
    assert seconds_stored(home, stream=live.stream) == 120
    assert seconds_stored(home, stream=fell.stream) == 60
    assert seconds_stored(home, 0, 900, stream=long.stream) == 0
    assert seconds_stored(home, 1200, stream=long.stream) == 600


def test_pruning_is_spread_over_commits(home, start, clock):
    with start() as store:
        store.add([], [Chunk("lower_back", np.arange(200) * 60.0, np.ones((200, 3)))])
        store.commit({})
        clock.now_s += 8 * DAY_S
        left = []
        for _ in range(10):
            store.commit({})
            left.append(len(list(read_signal(home, "lower_back"))))
    assert left[0] > 100
    assert left[-1] == 0


def test_the_file_stops_growing(home, start, wear):
    sizes = []
    for _ in range(3):
        with start(keep_signal_days=600 / DAY_S) as store:
            wear(store, 40)
        sizes.append((home / "lissom.db").stat().st_size)
    assert sizes[2] < 1.1 * sizes[0]
