import numpy as np
import pytest

from firmware_bridge.samples import GRAVITY_MPS2

ACC, GYR = np.s_[1:4], np.s_[4:]


@pytest.mark.parametrize(
    ("columns", "factor", "cause"),
    [
        (ACC, 1 / GRAVITY_MPS2, "seem to be in g"),
        (ACC, 1000 / GRAVITY_MPS2, "mg or raw counts"),
        (ACC, 256 / GRAVITY_MPS2, "mg or raw counts"),
        (ACC, 16384 / GRAVITY_MPS2, "mg or raw counts"),
        (GYR, 180 / np.pi, "deg/s"),
        (0, 1000, "rate is 0.05 Hz"),
        (0, 5, "rate is 10 Hz"),
        (0, 0, "hardly advances"),
    ],
)
def test_impossible_units(desk, columns, factor, cause):
    rows = desk.sway(500)
    rows[:, columns] *= factor
    message = desk.refusal(desk.write("a.csv", rows))
    assert message.startswith("a.csv, line 2: ")
    assert cause in message


@pytest.mark.parametrize("shaking_mps2", [0.05, 1.0, 7.0])
def test_gravity_removed(desk, shaking_mps2):
    rows = desk.sway(1000)
    rows[:, ACC] = np.random.default_rng(0).normal(0, shaking_mps2, (1000, 3))
    assert "gravity has been removed" in desk.refusal(desk.write("a.csv", rows))


def test_units_are_judged_after_a_missing_start(desk):
    rows = desk.sway(6000)
    rows[:5000, 1:] = np.nan
    assert len(desk.read(desk.write("a.csv", rows))) == 6000
    rows[:, ACC] /= GRAVITY_MPS2
    assert desk.refusal(desk.write("a.csv", rows)).startswith("a.csv, line 5002: ")


@pytest.mark.parametrize(
    "restamp",
    [
        lambda n: (n + np.random.default_rng(0).uniform(0, 0.9, len(n))) / 19.5,
        lambda n: n // 10 * 0.5,
        lambda n: n // 25 * 1.25 + n % 25 * 0.001,
        lambda n: n / 20 + n // 100 * 600,
    ],
    ids=["jitter", "equal stamps", "bursts", "holes"],
)
def test_an_untidy_20_hz_passes(desk, restamp):
    rows = desk.sway(600)
    rows[:, 0] = restamp(np.arange(600))
    assert desk.read(desk.write("a.csv", rows))[:, 0] == pytest.approx(rows[:, 0] - rows[0, 0])


@pytest.mark.parametrize("trial", ["F01_SA01_R01", "F05_SA02_R01", "D04_SA01_R01", "D19_SA01_R01"])
def test_real_falls_and_jogging_pass_even_short_and_clipped(desk, real_data, trial):
    path = next((real_data("sisfall") / "SisFall_dataset").rglob(f"{trial}.txt"))
    counts = np.loadtxt(path.read_text().replace(";", "").splitlines(), delimiter=",")
    acc_g, gyr_radps = counts[:, :3] / 256, np.radians(counts[:, 3:6] / 14.375)
    rows = np.column_stack([np.arange(len(counts)) / 200, acc_g * GRAVITY_MPS2, gyr_radps])
    assert len(desk.read(desk.write("whole.csv", rows))) == len(rows)
    peak = max(200, np.linalg.norm(acc_g, axis=1).argmax())
    short = rows[peak - 200 : peak + 200].copy()
    short[:, ACC] = short[:, ACC].clip(-2 * GRAVITY_MPS2, 2 * GRAVITY_MPS2)
    assert len(desk.read(desk.write("short.csv", short))) == len(short)


def test_seconds_under_a_header_of_milliseconds(desk):
    header = "epoch (ms),x-axis (g),y-axis (g),z-axis (g)"
    rows = desk.sway(60)[:, :4] / [1, GRAVITY_MPS2, GRAVITY_MPS2, GRAVITY_MPS2]
    assert "hardly advances" in desk.refusal(desk.write("a.csv", rows, header))
