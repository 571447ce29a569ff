import numpy as np
import pytest
from numpy.testing import assert_allclose

from firmware_bridge.samples import GRAVITY_MPS2

DOT = "PacketCounter,SampleTimeFine,Acc_X,Acc_Y,Acc_Z,Gyr_X,Gyr_Y,Gyr_Z,"
PHONE = "time,seconds_elapsed,z,y,x"


@pytest.fixture
def sway(desk):
    rows = desk.sway()
    return rows[:, 0], rows[:, 1:4], rows[:, 4:]


def stamped(time_s, ticks_per_s, first, *columns):
    ticks = np.array([first + round(t * ticks_per_s) for t in time_s.tolist()], object)
    return np.column_stack([ticks, *columns])


def write_dot(desk, name, first_tick, sync="Synced"):
    rows = desk.sway()
    cells = stamped(rows[:, 0], 10**6, first_tick, rows[:, 1:4], np.degrees(rows[:, 4:]))
    cells[:, 0] %= 2**32
    cells[0, 1:] = 0
    cells = np.column_stack([range(200), cells, [""] * 200])
    return desk.write(name, cells, f"sep=,\nSyncStatus:,{sync}\n\n{DOT}", ", ")


def write_phone(desk, name, values):
    time_s = desk.sway()[:, 0]
    cells = stamped(time_s, 10**9, 1_700_000_000_123_456_789, time_s, values[:, ::-1])
    desk.write(f"phone/{name}.csv", cells, PHONE)


def assert_sway(desk, *arguments):
    assert_allclose(desk.read(*arguments), desk.sway(), atol=1e-6)


def test_movella_dot_across_a_wrap_of_its_clock(desk):
    expected = desk.sway()
    expected[0, 1:] = np.nan
    assert_allclose(desk.read(write_dot(desk, "dot.csv", 2**32 - 10**6)), expected, atol=1e-9)


def test_movella_dots_that_start_either_side_of_a_wrap(desk):
    back = write_dot(desk, "Pelvis_20210820_202159_836.csv", 2**32 - 200_000)
    thigh = write_dot(desk, "LeftThigh_20210820_202200_012.csv", 300_000)
    assert desk.read(back, thigh, placement="left_thigh")[0, 0] == pytest.approx(0.5)
    write_dot(desk, thigh, 300_000, sync="Un-synced")
    assert "not synchronised" in desk.refusal(back, thigh)


@pytest.mark.parametrize("epoch", ["epoch", "epoc"])
def test_metawear(desk, sway, epoch):
    time_s, acc, gyr = sway
    for sensor, unit, values in [
        ("Accelerometer_50.000Hz", "g", acc / GRAVITY_MPS2),
        ("Gravity_100.000Hz", "g", acc[::-1] / GRAVITY_MPS2),
        ("Gyroscope_100.000Hz", "deg/s", np.degrees(gyr)),
    ]:
        header = f"{epoch} (ms),time (01:00),x-axis ({unit}),y-axis ({unit}),z-axis ({unit})"
        cells = stamped(time_s, 1000, 1_600_000_000_000, ["2020-09-13T13:26:40"] * 200, values)
        desk.write(f"m/MetaWear_2020-09-13T13.26.40.000_C0FFEE_{sensor}_1.5.csv", cells, header)
    assert_sway(desk, "m")


def test_polar(desk, sway):
    time_s, acc, gyr = sway
    for name, unit, values in [
        ("Polar_Sense_20240101_090000_ACC.txt", "mg", acc / GRAVITY_MPS2 * 1000),
        ("Polar_Sense_20240101_090002_GYRO.txt", "dps", np.degrees(gyr)),
    ]:
        header = f"sensor timestamp [ns];X [{unit}];Y [{unit}];Z [{unit}]"
        desk.write(f"p/{name}", stamped(time_s, 10**9, 7 * 10**17, values), header, ";")
    desk.write("p/MARKER.txt", "Phone timestamp;Marker start/stop\n")
    assert_sway(desk, "p")


@pytest.mark.parametrize("spelt_out", [True, False])
def test_phyphox(desk, sway, spelt_out):
    time_s, acc, gyr = sway
    for name, title, unit, values in [
        ("Accelerometer", "Acceleration", "m/s^2", acc),
        ("Linear Acceleration", "Linear Acceleration", "m/s^2", acc / 50),
        ("Gyroscope", "Gyroscope", "rad/s", gyr),
    ]:
        axes = [f"{title} {axis}" if spelt_out else axis.upper() for axis in "xyz"]
        header = '"Time (s)",' + ",".join(f'"{axis} ({unit})"' for axis in axes)
        desk.write(f"p/{name}.csv", np.column_stack([time_s, values]), header)
    desk.write("p/meta/device.csv", '"property","value"\n')
    assert_sway(desk, "p")
    assert "line 1: gravity has been removed" in desk.refusal("p/Linear Acceleration.csv")
    assert "no accelerometer" in desk.refusal("p/Gyroscope.csv")


@pytest.mark.parametrize(
    ("name", "factor"),
    [
        ("TotalAcceleration", 1),
        ("AccelerometerUncalibrated", 1),
        ("AccelerometerUncalibrated", -1 / GRAVITY_MPS2),
    ],
)
def test_sensor_logger(desk, sway, name, factor):
    _, acc, gyr = sway
    write_phone(desk, name, acc * factor)
    write_phone(desk, "Accelerometer", acc / 50)
    write_phone(desk, "Magnetometer", acc * 4)
    write_phone(desk, "Gyroscope", gyr)
    write_phone(desk, "GyroscopeUncalibrated", gyr + 0.1)
    desk.write("phone/Annotation.csv", "")
    assert_sway(desk, "phone")
    assert "gravity has been removed" in desk.refusal("phone/Accelerometer.csv")


@pytest.mark.parametrize(
    ("platform", "standardised", "sign"),
    [("ios", "false", -1), ("ios", "true", 1), ("android", "false", 1)],
)
def test_sensor_logger_with_gravity_apart(desk, sway, platform, standardised, sign):
    _, acc, gyr = sway
    write_phone(desk, "Accelerometer", sign * acc * 0.1)
    write_phone(desk, "Gravity", sign * acc * 0.9)
    write_phone(desk, "Gyroscope", gyr)
    facts = f"platform,sensors,standardisation\n{platform},Accelerometer|Gravity,{standardised}"
    desk.write("phone/Metadata.csv", facts)
    assert_sway(desk, "phone")


def test_shimmer_prefers_the_wide_range(desk, sway):
    time_s, acc, gyr = sway
    axes = [f"{sensor}_{axis}" for sensor in ("Accel_LN", "Accel_WR", "Gyro") for axis in "XYZ"]
    names = "".join(f"Shimmer_1A2B_{name}_CAL\t" for name in ["Timestamp_Unix", *axes])
    header = f'"sep=\t"\n{names}\nms\t' + "m/(s^2)\t" * 6 + "deg/s\t" * 3
    cells = stamped(time_s, 1000, 1_600_000_000_000, acc + 1, acc, np.degrees(gyr), [""] * 200)
    assert_sway(desk, desk.write("s.csv", cells, header, "\t"))


@pytest.mark.parametrize("maker", ["metawear", "polar", "sensor_logger"])
def test_real_gyroscopes_predict_how_gravity_turns(desk, real_data, maker):
    rows = desk.read(str(real_data("exports") / maker))
    rows = rows[~np.isnan(rows).any(axis=1)]
    time_s, acc, gyr = rows[:, :1], rows[:, 1:4], rows[:, 4:] - np.median(rows[:, 4:], axis=0)
    predicted = np.cumsum(np.cross(acc, gyr) * np.gradient(time_s, axis=0), axis=0)

    def changes(signal):
        return np.diff(
            [part.mean(axis=0) for part in np.array_split(signal, len(rows) // 50)], axis=0
        )

    slope = np.polyfit(changes(predicted).ravel(), changes(acc).ravel(), 1)[0]
    assert slope == pytest.approx(1, abs=0.3)
    assert np.median(np.linalg.norm(acc, axis=1)) == pytest.approx(GRAVITY_MPS2, rel=0.1)


def test_other_real_exports(desk, real_data):
    exports = real_data("exports")
    assert desk.read(str(exports / "shimmer")).shape == (90, 7)
    assert "line 12: gravity has been removed" in desk.refusal(str(exports / "xsens"))
    assert "line 1: gravity has been removed" in desk.refusal(str(exports / "phyphox"))
