import tracemalloc

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from firmware_bridge.recordings import find_recordings, rows

ACC = "time_s,acc_x_mps2,acc_y_mps2,acc_z_mps2"
GYR = "time_s,gyr_x_radps,gyr_y_radps,gyr_z_radps"
reuses_desk = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@reuses_desk
@given(block_rows=st.integers(5, 400))
def test_the_gyroscope_is_interpolated_only_where_it_was_on(desk, monkeypatch, block_rows):
    monkeypatch.setattr(rows, "BLOCK_ROWS", block_rows)
    time_s = np.r_[0.51:1.5:0.025, 2.51:3.5:0.025]
    desk.write("first.csv", desk.sway()[:, :4], ACC)
    desk.write("second.csv", np.outer(time_s, [1, 0.1, 0.2, 0.3]), GYR)
    read = desk.read("second.csv", "first.csv")
    expected = np.outer(read[:, 0], [0.1, 0.2, 0.3])
    expected[np.abs(np.abs(read[:, 0] - 1.9975) - 1) > 0.4875] = np.nan
    assert_allclose(read[:, 4:], expected)
    assert_allclose(desk.read("first.csv"), desk.sway()[:, :4])


@reuses_desk
@given(block_rows=st.integers(5, 400), late_s=st.floats(-3, 3))
def test_placements_come_in_spans_that_follow_one_another(desk, monkeypatch, block_rows, late_s):
    monkeypatch.setattr(rows, "BLOCK_ROWS", block_rows)
    back, thigh = desk.sway(), desk.sway(300, rate_hz=90)
    names = (
        desk.write("lower_back.csv", back + np.eye(7)[0] * 1000),
        desk.write("left_thigh.csv", thigh + np.eye(7)[0] * (1000 + late_s)),
    )
    reached_s = -1
    for span in find_recordings(names)[0].read():
        assert len({chunk.placement for chunk in span}) == len(span) > 0
        assert min(chunk.time_s[0] for chunk in span) > reached_s
        reached_s = max(chunk.time_s[-1] for chunk in span)
    back[:, 0] += max(0, -late_s)
    thigh[:, 0] += max(0, late_s)
    assert_allclose(desk.read(*names), back, atol=1e-9)
    assert_allclose(desk.read(*names, placement="left_thigh"), thigh, atol=1e-9)


@pytest.mark.parametrize("late_s", [-100, 100, 1.7e9])
def test_files_that_share_no_time_are_refused(desk, late_s):
    desk.write("chest.csv", desk.sway() + np.eye(7)[0] * late_s)
    assert "recorded together" in desk.refusal(desk.write("waist.csv"), "chest.csv")


def test_a_fault_late_in_a_second_file_is_reported(desk):
    desk.write("chest.csv", desk.text() + "4.0,oops,0,0,0,0,0\n")
    assert desk.refusal(desk.write("waist.csv"), "chest.csv").startswith("chest.csv, line 202: ")


def test_memory_does_not_grow_with_the_file(desk, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_ROWS", 1000)
    monkeypatch.setattr(rows, "READ_CHARS", 20_000)

    def peak_bytes(length):
        sway = desk.sway(length)
        desk.write("acc.csv", sway[:, :4], ACC)
        desk.write("gyr.csv", sway[:, [0, 4, 5, 6]], GYR)
        [recording] = find_recordings(["acc.csv", "gyr.csv"])
        tracemalloc.start()
        progress = [recording.bytes_read / recording.size_bytes for _ in recording.read()]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert progress == sorted(progress)
        assert progress[0] < 0.5 < progress[-1] == 1
        return peak

    assert peak_bytes(40_000) < 1.3 * peak_bytes(5000)
