from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.simulator import ODD_MOUNTING, morning, ordinary_day

seeds = st.integers(0, 2**32)


@given(seeds)
def test_the_morning_fills_two_minutes_and_ends_with_a_walk(seed):
    wearer = morning(seed)
    (chunk,) = wearer.record()
    assert len(chunk) == 120 * 50
    assert np.isfinite([chunk.acc_mps2, chunk.gyr_radps]).all()
    bends_s = [end_s - start_s for start_s, end_s, name in wearer.script if name == "bend"]
    assert min(bends_s[3:]) > max(bends_s[:3])
    assert [action.name for action in wearer.script[-5:]] == [
        "fall",
        "lie",
        "get_up",
        "stand",
        "walk",
    ]
    assert wearer.script[-1].start_s < 120 - 8


@given(seeds)
def test_every_ordinary_day_has_baseline_movements_and_the_same_mounting(seed):
    wearer = ordinary_day(seed, rate_hz=20)
    counts = Counter(action.name for action in wearer.script)
    assert counts["bend"] == counts["sit_down"] == counts["stand_up"] == 5
    assert 200 < wearer.duration_s < 280
    standing_mps2 = wearer.record()[0].between(0, 3).acc_mps2.mean(axis=0)
    assert np.allclose(standing_mps2 @ ODD_MOUNTING, [9.8, 0, 0], atol=0.4)
