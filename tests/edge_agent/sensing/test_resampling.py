import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.sensing.resampling import RATE_HZ, Resampler
from firmware_bridge.samples import Chunk


def chunk_of(time_s, values, gyroscope=True):
    vectors = np.outer(values, [1, 2, 3]).astype(float)
    return Chunk(
        "lower_back", np.asarray(time_s, float), vectors, vectors.copy() if gyroscope else None
    )


def jittered_times(rng, rate_hz, seconds=6):
    return np.cumsum(rng.uniform(0.3, 1.7, round(seconds * rate_hz))) / rate_hz


@given(st.floats(20, 500), st.integers(0, 99))
def test_a_slow_signal_comes_through_at_any_rate(rate_hz, seed):
    time_s = jittered_times(np.random.default_rng(seed), rate_hz)
    (run,) = Resampler().push(chunk_of(time_s, np.sin(3 * time_s)))
    middles_s = (run.first + np.arange(len(run.lag_s)) - 0.5) / RATE_HZ
    assert run.acc_mps2[1:, 0] == pytest.approx(np.sin(3 * middles_s[1:]), abs=0.01)


@given(st.floats(20, 500), st.integers(0, 99))
def test_one_sample_at_a_time_gives_the_same_rows_and_each_as_early_as_it_says(rate_hz, seed):
    rng = np.random.default_rng(seed)
    time_s = jittered_times(rng, rate_hz, seconds=1)
    chunk = chunk_of(time_s, rng.normal(size=len(time_s)))
    (whole,) = Resampler().push(chunk)
    resampler = Resampler()
    runs = [resampler.push(chunk[i : i + 1])[0] for i in range(len(chunk))]
    assert np.concatenate([r.acc_mps2 for r in runs]) == pytest.approx(whole.acc_mps2, abs=1e-6)
    arrived_s = np.repeat(time_s, [len(run.lag_s) for run in runs])
    grid_s = (whole.first + np.arange(len(arrived_s))) / RATE_HZ
    assert grid_s + whole.lag_s == pytest.approx(arrived_s, abs=1e-5)


def test_vibration_at_the_grid_rate_does_not_alias_into_tilt():
    time_s = np.arange(4000) / 1000
    (run,) = Resampler().push(chunk_of(time_s, np.cos(2 * np.pi * 50.5 * time_s)))
    assert np.abs(run.acc_mps2[1:, 0]).max() < 0.02


def test_a_short_dropout_is_bridged_and_a_long_one_is_a_gap():
    time_s = np.arange(500) / 50
    values = np.ones(500)
    values[100:110] = values[300:350] = np.nan
    first, second = Resampler().push(chunk_of(time_s, values))
    assert (len(first.lag_s), first.hole_s) == (300, None)
    assert (second.first, second.hole_s) == (350, (5.98, 7.0))


def test_empty_rows_at_either_end_are_gaps():
    values = np.ones(300)
    values[:50] = values[-50:] = np.nan
    resampler = Resampler(since_s=0)
    (run,) = resampler.push(chunk_of(np.arange(300) / 50, values))
    assert (run.hole_s, resampler.hole_until(5.98)) == ((0, 1), (4.98, 5.98))


def test_acceleration_carries_on_while_the_gyroscope_is_lost():
    chunk = chunk_of(np.arange(300) / 50, np.ones(300))
    chunk.gyr_radps[50] = chunk.gyr_radps[100:200] = np.nan
    (run,) = Resampler().push(chunk)
    assert run.acc_mps2[:, 0] == pytest.approx(1)
    assert run.has_gyro[[50, 105, 150, 250]].tolist() == [1, 1, 0, 1]
    assert run.gyr_radps[[50, 150], 0] == pytest.approx([1, 0])


def test_repeated_time_stamps_and_utc_times_are_taken():
    time_s = 1.8e9 + np.repeat(np.arange(100) / 25, 2)
    (run,) = Resampler().push(chunk_of(time_s, np.ones(200)))
    assert run.first == 90_000_000_000
    assert run.acc_mps2[:, 0] == pytest.approx(np.ones(199), abs=1e-3)
