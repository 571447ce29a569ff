import numpy as np
import pytest

from firmware_bridge.recordings import RecordingError, find_recordings

BACK = "lower_back"


def grouped(*arguments):
    """Each recording's source, with its placements or the word `refused`."""

    def placements(recording):
        try:
            return " ".join(chunk.placement for chunk in next(recording.read()))
        except RecordingError:
            return "refused"

    return [(recording.source, placements(recording)) for recording in find_recordings(arguments)]


@pytest.mark.parametrize(
    ("back", "other", "placement"),
    [
        ("anna_lower_back.csv", "anna_right_thigh.csv", "right_thigh"),
        ("lower_back.csv", "left_thigh.csv", "left_thigh"),
        ("anna.csv", "anna_sternum.csv", "chest"),
        ("S01_back.csv", "S01_thigh.csv", "right_thigh"),
        ("Lumbar-2.csv", "Shank_L-2.csv", "left_shank"),
        ("sacrum day1.csv", "RUpperArm day1.csv", "right_upper_arm"),
        ("back_pain_waist.csv", "back_pain_lwrist.csv", "left_wrist"),
        ("anna/pelvis/data.csv", "anna/left lower leg/data.csv", "left_shank"),
        ("waist_anna/data.csv", "chest_anna/data.csv", "chest"),
    ],
)
def test_placements_of_one_wearer(desk, back, other, placement):
    assert grouped(desk.write(other), desk.write(back)) == [(back, f"{BACK} {placement}")]


def test_ordinary_names_are_separate_recordings_in_the_order_typed(desk):
    names = ["./walk_right.csv", "walk_left.csv", "fall_back_01.csv", "fall_chest_01.csv"]
    names += ["chest_pain_patient.csv", "back_pain_patient.csv", "wrist_study/a.csv"]
    names += ["acc.csv", "accel.csv", "a=b.csv", "waist.csv", "pelvis.csv", "washing.csv"]
    assert grouped(*map(desk.write, names)) == [(name, BACK) for name in names]


def test_wearers_and_days_are_kept_apart(desk):
    for name in ["anna_waist", "anna_chest", "bo_waist", "cy_chest"]:
        desk.write(f"d/{name}.csv")
    for name in ["Pelvis_20240101_090000_000", "Thigh_20240102_090000_000"]:
        desk.write(f"d/{name}.csv")
    assert [placements for _, placements in grouped("d")] == [
        BACK,
        "refused",
        f"{BACK} chest",
        BACK,
        "refused",
    ]


def test_stated_placements(desk):
    a, b, thigh = map(desk.write, ["a.csv", "b.csv", "anna_thigh.csv"])
    assert "lower_back=FILE" in desk.refusal(thigh)
    assert grouped(f"lower_back={thigh}") == [(thigh, BACK)]
    assert grouped(f"chest={b}", f"lower_back={a}") == [(a, f"{BACK} chest")]
    assert grouped(a, f"chest={b}") == [(a, f"{BACK} chest")]
    assert grouped(f"waist={a}", f"waist={b}", f"chest={thigh}") == [
        (a, BACK),
        (b, f"{BACK} chest"),
    ]


def test_a_folder_is_the_source_of_its_only_recording(desk):
    desk.write("d/below/a.csv")
    desk.write("d/LICENSE", "Some terms")
    desk.write("d/below/._a.csv", "\0")
    assert grouped("d/") == [("d/", BACK)]


def test_bad_files_are_reported_and_stop_no_others(desk):
    desk.write("d/day1.csv")
    desk.write("d/day1_thigh.csv", "")
    desk.write("d/day2.csv", "tim,ax,ay,az\n")
    desk.write("d/people.csv", "name,age\n")
    assert grouped("gone.csv", "d") == [
        ("gone.csv", "refused"),
        ("d/day1.csv", BACK),
        ("d/day1_thigh.csv", "refused"),
        ("d/day2.csv", "refused"),
    ]


def test_two_sessions_in_a_folder_pair_up(desk):
    time_s = desk.sway()[:, :1]
    for dps, acc_stamp, gyr_stamp in [(1, "090000", "090001"), (2, "090008", "090009")]:
        for name, unit, row in [
            (f"{acc_stamp}_ACC", "mg", [1000, dps, 0]),
            (f"{gyr_stamp}_GYRO", "dps", [dps, 0, 0]),
        ]:
            header = f"sensor timestamp [ns],X [{unit}],Y [{unit}],Z [{unit}]"
            rows = np.column_stack([time_s * 1e9, [row] * 200])
            desk.write(f"d/Polar_20240101_{name}.txt", rows, header)
    chunks = [next(recording.read())[0] for recording in find_recordings(["d"])]
    assert [np.degrees(chunk.gyr_radps[0, 0]) for chunk in chunks] == pytest.approx([1, 2])
    assert chunks[0].acc_mps2[0, 1] < chunks[1].acc_mps2[0, 1]
