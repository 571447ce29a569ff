import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge_agent.store import Store, read_signal
from firmware_bridge.samples import GRAVITY_MPS2, Chunk

values = st.floats(-2000, 2000) | st.just(np.nan)


@given(
    table=arrays(float, (40, 6), elements=values),
    steps_s=arrays(float, 40, elements=st.floats(0, 0.05) | st.floats(0, 100)),
    start_s=st.sampled_from([0.0, 1.8e9]),
    cuts=st.lists(st.integers(0, 40), max_size=5),
)
def test_signal_comes_back_within_half_a_step(table, steps_s, start_s, cuts):
    whole = Chunk("chest", start_s + np.cumsum(steps_s), table[:, :3], table[:, 3:])
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        with Store(home, origin="live") as store:
            for first, last in pairwise([0, *sorted(cuts), 40]):
                store.add([], [whole[first:last]])
                store.commit({})
        fresh = list(read_signal(home, "chest"))
        with Store(home, origin="live"):
            pass
        merged = list(read_signal(home, "chest"))
    assert len(merged) == len({chunk.time_s[0] // 60 for chunk in fresh})
    for chunks in (fresh, merged):
        for name, error in (("time_s", 5.5e-6), ("acc_mps2", 0.00501), ("gyr_radps", 0.000501)):
            found = np.concatenate([getattr(chunk, name) for chunk in chunks])
            np.testing.assert_allclose(found, getattr(whole, name), rtol=0, atol=error)


def test_small_commits_become_minutes_and_sensors_stay_apart(home, clock, noise):
    with Store(home, origin="live", clock=clock) as store:
        for clock.now_s in np.arange(0, 200, 0.5):
            t = clock.now_s
            store.add([], [noise(t, 0.5), noise(t, 0.5, "chest", gyroscope=t < 30)])
            store.commit({})
    assert [len(chunk) for chunk in read_signal(home, "lower_back", 0, 120)] == [1200, 1200]
    assert [c.gyr_radps is None for c in read_signal(home, "chest", 0, 60)] == [False, True]
    times = np.concatenate([chunk.time_s for chunk in read_signal(home, "lower_back", 59, 190)])
    np.testing.assert_allclose(times, np.arange(59 * 20, 190 * 20) / 20)


def test_streams_with_the_same_times_can_be_told_apart(home, noise):
    for seconds in (1, 2):
        with Store(home, origin="recording") as store:
            store.add([], [noise(0, seconds)])
    assert [len(chunk) for chunk in read_signal(home, "lower_back")] == [20, 40]
    assert [len(chunk) for chunk in read_signal(home, "lower_back", stream=store.stream)] == [40]


def test_real_signal_takes_under_seven_bytes_a_sample(home, real_data):
    folder = real_data("hapt") / "RawData"
    acc, gyr = (np.loadtxt(folder / f"{name}_exp01_user01.txt") for name in ("acc", "gyro"))
    whole = Chunk("lower_back", np.arange(len(acc)) / 50, acc * GRAVITY_MPS2, gyr)
    with Store(home, origin="recording") as store:
        for first in range(0, len(whole), 25):
            store.add([], [whole[first : first + 25]])
            store.commit({})
        query = "SELECT sum(length(samples)) / sum(end_s - start_s) / 50 FROM signal"
        [(bytes_a_sample,)] = store._access.connection().execute(query)
    assert bytes_a_sample < 7
