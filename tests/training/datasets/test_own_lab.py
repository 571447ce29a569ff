import json
import shutil
from datetime import UTC, datetime, timedelta

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.errors import LissomError
from firmware_bridge.recordings.makers import PLAIN_HEADER
from firmware_bridge.simulator import Wearer
from tests.training.puppet import puppet
from training.comparison.entries import entries_of, wanted_from
from training.datasets.library import load_study
from training.datasets.own_lab.intervals import in_class_order
from training.datasets.own_lab.timecode import Standard
from training.datasets.trial import Span
from training.views.examples import examples_of

HEADER = "person,file,start,end,label"
STARTED_S = datetime(2027, 6, 4, 9, 30, tzinfo=UTC).timestamp()
EXPECTED = (Span(1.5, 5, "relaxed"), Span(6, 10, "guarded"))


def write_qualisys(path):
    """It begins at 10:30:00 on 4 June 2027, and at timecode 10:00:58:00."""
    body = puppet(12, 25)
    lines = ["FREQUENCY\t25", "TIME_STAMP\t2027-06-04, 10:30:00.000\t1.0"]
    lines.append("\t".join(["MARKER_NAMES", *body.names]))
    for frame, row in enumerate(body.positions_m.reshape(len(body), -1) * 1000 + 1, 1):
        lines.append("\t".join([str(frame), "0", "10:00:58:00", *(f"{mm:.1f}" for mm in row)]))
    path.write_text("\n".join(lines))


def write_imu(path, wearer, start_s=STARTED_S):
    [chunk] = wearer.record(start_s)
    rows = np.column_stack([chunk.time_s, chunk.acc_mps2, chunk.gyr_radps])
    np.savetxt(path, rows, "%.4f", ",", header=PLAIN_HEADER, comments="")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    (folder / "Day 1").mkdir()
    write_qualisys(folder / "Day 1/Bow.tsv")
    write_imu(folder / "walk.csv", Wearer().stand(2).bend().stand(2).walk(12))
    write_imu(folder / "still.csv", Wearer(mounting=np.eye(3)[[2, 0, 1]]).stand(2).bend().stand(9))
    return folder


def study_of(lab, *lines, header=HEADER):
    (lab / "labels.csv").write_text("\n".join([header, *lines]))
    return load_study(lab)


def spans_in(study):
    [trial] = study.trials
    return [Span(round(a, 2), round(b, 2), label) for a, b, label in trial.labels["label"]]


@pytest.mark.parametrize(
    ("file", "times", "extra"),
    [
        ("bow", "1.5|5|6|10", {}),
        ("bow", "1,5|5,0|6|10 s", {}),
        ("bow", "0:01.5|0:05|00:00:06|0:10", {}),
        ("bow", "101.5|105|106|110", {"starts_at": "100"}),
        ("bow", "10:30:01.5|10:30:05|10:30:06 AM|2027-06-04T10:30:10", {}),
        (
            "bow",
            "04/06/2027 10:30:01.5|6/4/27 10:30:05|04.06.2027 10:30:06|4 Jun 2027 10:30:10",
            {},
        ),
        ("bow", "10:00:59:12|10:01:03:00|10:01:04:00|10:01:08:00", {"timecode_fps": "24"}),
        ("bow", "10:00:59;15|10:01:03;02|10:01:04;02|10:01:08;02", {"timecode_fps": "29.97"}),
        (
            "bow",
            "23:59:59:15|0:00:03:00|0:00:04:00|0:00:08:00",
            {"starts_at": "23:59:58:00", "tc fps": "30"},
        ),
        (
            "walk",
            "10:30:01.5|10:30:05|2027-06-04 10:30:06|10:30:10",
            {"time_zone": "Europe/London"},
        ),
        ("walk", "09:30:01.5Z|2027-06-04T10:30:05+01:00|1812101406|1812101410000", {}),
    ],
)
def test_every_clock_gives_the_same_intervals(lab, file, times, extra):
    a, b, c, d = (f'"{time}"' for time in times.split("|"))
    rows = ",".join([f"P1,{file},{a},{b},relaxed", *extra.values()]), f"P1,{file},{c},{d},guarded"
    spans = spans_in(study_of(lab, *rows, header=",".join([HEADER, *extra])))
    assert [span[:2] for span in spans] == [pytest.approx(span[:2], abs=0.015) for span in EXPECTED]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsep=;\r\nMy study;;\r\n\r\nParticipant ID;File name;Start (s);End (s);Label\r\n"
        "P01;Day 1\\Bow.tsv;1,5;5;Relaxed\r\n;;;;\r\np1 ;BOW.TSV;6;10;GUARDED \r\n",
        'label\tNotes\tend_ms\tstart_ms\tfile\tperson\nguarded\t"two\nlines"\t10,000.0\t6,000\tbow\t1\n'
        "relaxed\t\t5000\t1500\tbow\t1\nrelaxed\t\t5000\t1500\tbow\t01\n\t\t12000\t11000\tbow\t1\n",
    ],
)
def test_a_table_as_people_save_it(lab, text):
    (lab / "labels.csv").write_bytes(text.encode())
    study = load_study(lab)
    assert spans_in(study) == [*EXPECTED]
    assert study.classes == ("relaxed", "guarded")
    assert len(examples_of(study, "angles")) == 4


def test_a_workbook_keeps_its_own_kinds_of_time(lab, tmp_path):
    shutil.copy(lab / "Day 1/Bow.tsv", tmp_path)
    workbook, wall = openpyxl.Workbook(), datetime(2027, 6, 4, 10, 30, 6)
    sheet = workbook.create_sheet("Second")
    sheet.append(HEADER.split(","))
    sheet.append([1, "Bow.tsv", 1.5, timedelta(seconds=5), "relaxed"])
    sheet.append([1, "Bow.tsv", wall, wall.time().replace(second=10), "guarded"])
    workbook.save(tmp_path / "Labels.xlsx")
    assert spans_in(load_study(tmp_path)) == [*EXPECTED]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["P1,bow,1,50,a"], r"line 2: '50' is 50.0 s into a recording that lasts 12.0 s"),
        (["P1,bow,5,1,a"], "cannot end at 1"),
        (["P1,bow,0.43751,0.43756,a"], "made days of the times"),
        (["P1,bow,1,,a"], "both start and end"),
        (["P1,bow,N/A,N/A,a"], "both start and end"),
        (["P1,bow,1,5,5,a"], "more cells than columns"),
        (['P1,bow,"1,500",5,a'], "decimals or thousands"),
        (["P1,bow,1.5.2027,5,a"], "made a date of it"),
        (["P1,bow,04/06/2027 10:30,5,a"], "not a time to the second"),
        (["P1,bow,10:00:59:12,5,a"], "needs a timecode_fps column"),
        (["P1,walk,10:00:59:12,5,a"], "no timecode: give its first frame's in a starts_at"),
        (["P1,walk,2027-06-04 09:30:01,5,a"], "add a time_zone column"),
        (["P1,bow,1,5,a", "P1,bow,4,6,b"], "line 3: this overlaps line 2"),
        (["P1,bow,1,5,a", "P2,bow,6,7,b"], "person is 'P2', and on line 2 it is 'P1'"),
        (["P1,bow,1,5,a", ",bow,6,7,b"], "line 3: there is no person"),
        (['P1,bow,1,5,"a', "P1,bow,6,7,b"], "line 2: a quotation mark"),
        (["P1,gone.c3d,1,5,a"], "line 2: there is no 'gone.c3d'"),
        (["P1,still,1,5,a"], "add columns up and forward"),
        ([], "no intervals"),
    ],
)
def test_what_is_unclear_is_refused_by_its_line(lab, rows, message):
    with pytest.raises(LissomError, match=message):
        study_of(lab, *rows)


def test_raters_decide_by_majority_and_other_columns_are_conditions(lab):
    rows = ["P1,bow,0,6,guarded,A,Leeds,bow", "P1,bow,6,12,no,A,,", "P1,bow,0,8,guarded,B,,"]
    rows += ["P1,bow,8,12,no,B,,", "P1,bow,0,7,no,C,,"]
    study = study_of(lab, *rows, header=f"{HEADER},rater,Site,exercise")
    # From 7 s to 8 s, only A and B speak, and they differ.
    assert spans_in(study) == [(0, 6, "guarded"), (6, 7, "no"), (8, 12, "no")]
    assert study.trials[0].ratings["label"].keys() == {"A", "B", "C"}
    assert study.trials[0].conditions == {"site": "Leeds"}


def test_names_that_look_alike_are_one(lab):
    rows = ["P1,bow,0,2,Sit to stand,Ren\u00e9", "P 01,bow,2,4,sit-to-stand.,Rene\u0301\u200b"]
    study = study_of(
        lab, *rows, "P1,bow,5,6,walk,\uff32en\u00e9", "Total,,7,12", header=f"{HEADER},rater"
    )
    assert study.classes == ("sit_to_stand", "walk")
    assert not study.trials[0].ratings


def test_a_file_that_does_not_count_from_zero_needs_saying_which_the_table_does(tmp_path):
    write_imu(tmp_path / "S001.csv", Wearer().walk(12), start_s=3)
    with pytest.raises(LissomError, match=r"times begin at 3\.00 s"):
        study_of(tmp_path, "P1,S001.csv,4,8,a")
    study = study_of(tmp_path, "P1,S001.csv,4,8,a,3", header=f"{HEADER},starts_at")
    assert (1, 5, "a") in spans_in(study)


def test_with_one_label_the_rest_is_its_absence(lab):
    spans = spans_in(study_of(lab, "P1,bow,3,6,guarded"))
    assert spans == [(0, 3, "not_guarded"), (3, 6, "guarded"), (6, 12, "not_guarded")]


@pytest.mark.parametrize("row", ["P1,walk,0,7,bend,,", "P1,still,0,7,bend,y,+x"])
def test_an_imu_is_turned_to_the_body_by_walking_or_as_told(lab, row):
    study = study_of(lab, row, header=f"{HEADER},up,forward")
    up_x, up_y, up_z = examples_of(study, "wearable").signals[:, 6:9].swapaxes(0, 1)
    assert up_x.max() > 0.97
    assert up_z.min() < -0.5 < -0.25 < -abs(up_y).max()


def test_real_exports_and_openpose_make_one_study(real_data, tmp_path):
    for kind in ("c3d", "bvh", "qualisys", "metawear"):
        shutil.copytree(real_data("exports") / kind, tmp_path / kind)
    (tmp_path / "video").mkdir()
    points = np.column_stack([np.arange(25) % 3 * 40, np.arange(25) * 20 + 1, np.ones(25)])
    for frame in range(20):
        people = [{"pose_keypoints_2d": points.ravel().tolist()}]
        (tmp_path / f"video/a_{frame:03}_keypoints.json").write_text(json.dumps({"people": people}))
    rows = ["A,kinematics_tennis_serve,,,x", "B,AV_8Walk_Meredith_HVHA_Rep1.bvh,0,2,y"]
    rows += ["C,metawear,0,9,x,,y,z", "D,video,,,y,10"]
    study = study_of(tmp_path, *rows, header=f"{HEADER},rate_hz,up,forward")
    trials = {trial.person: trial for trial in study.trials}
    assert len(trials["A"].skeleton.names) == len(trials["B"].skeleton.names) == 22
    assert trials["C"].trunk.gyr_radps is not None
    assert trials["D"].labels["label"] == (Span(0, 2, "y"),)


def test_drop_frame_keeps_time_with_the_clock():
    drop, plain = Standard.called("29.97 DF"), Standard.called("29.97")
    assert drop.seconds_between("00:00:00;00", "01:00:00;00") == pytest.approx(3599.9964)
    assert plain.seconds_between("00:00:00:00", "01:00:00:00") == pytest.approx(3603.6)
    with pytest.raises(ValueError, match="there is no 00:01:00;01"):
        drop.seconds_between("00:00:00;00", "00:01:00;01")
    with pytest.raises(ValueError, match="never 25"):
        Standard.called("25", "00:00:00;00")


@given(st.sampled_from([30, 60]), st.integers(0, 24 * 60 - 1))
def test_one_frame_passes_at_the_turn_of_every_minute(fps, minute):
    standard, after = Standard.called(f"{fps} DF"), (minute + 1) % (24 * 60)
    last = f"{minute // 60:02}:{minute % 60:02}:59;{fps - 1}"
    first = f"{after // 60:02}:{after % 60:02}:00;{fps // 15 if after % 10 else 0:02}"
    assert standard.seconds_between(last, first) == pytest.approx(1.001 / fps)


@pytest.mark.parametrize("classes", [("smooth", "guarded"), ("normal", "brace"), ("a", "b")])
def test_the_class_that_is_looked_for_comes_second(classes):
    assert in_class_order(reversed(classes)) == classes


def test_a_study_of_captures_and_imus_is_compared_on_both(lab):
    def compared(*lines):
        study = study_of(lab, "P1,bow,1,5,relaxed", "P1,bow,6,10,guarded", *lines)
        [entry] = entries_of(study, wanted_from(["forest"]), None, lambda _: None, ())
        return entry.examples.layout.view, len(set(entry.examples.people))

    assert compared() == ("angles", 1)
    assert compared("P2,walk,1,8,relaxed") == ("wearable", 2)
