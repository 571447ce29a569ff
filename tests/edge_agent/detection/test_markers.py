import numpy as np
import pytest

from edge_agent.detection.markers import measure


def smooth_turn_deg(degrees, seconds):
    share = np.linspace(0, 1, round(seconds * 50))
    return degrees * (10 * share**3 - 15 * share**4 + 6 * share**5)


def up_at(flexion_deg):
    angle = np.radians(flexion_deg)
    return np.array([np.cos(angle), 0 * angle, -np.sin(angle)])


def test_a_minimum_jerk_bend_has_its_known_range_and_speed():
    down = smooth_turn_deg(60, 2)
    markers = measure([up_at(down), up_at(down[::-1])], duration_s=9)
    assert (markers.duration_s, markers.range_deg, markers.hesitation_s) == (9, 60, 0)
    assert markers.peak_speed_dps == pytest.approx(1.875 * 60 / 2, rel=0.02)
    assert markers.smoothness == pytest.approx(-1.4, abs=0.05)


def test_stopping_halfway_is_hesitant_and_less_smooth():
    half = smooth_turn_deg(30, 1)
    markers = measure([up_at(np.concatenate([half, np.full(50, 30), 30 + half]))], duration_s=3)
    assert markers.hesitation_s == pytest.approx(1.2, abs=0.1)
    assert markers.smoothness < -2


def test_stillness_has_markers_too():
    markers = measure([up_at(np.zeros(50))], duration_s=1)
    assert (markers.range_deg, markers.peak_speed_dps) == (0, 0)
    assert np.isfinite(markers.smoothness)
