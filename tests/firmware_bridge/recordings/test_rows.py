import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from firmware_bridge.recordings import RecordingError, rows

reuses_desk = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def quoted(line, mark="."):
    return ",".join(f'"{cell.replace(".", mark)}"' for cell in line.split(","))


SPELLINGS = {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "capitals": str.upper,
    "spaces": lambda text: text.replace(",", " , "),
    "quoted": each_line(quoted),
    "quoted decimal commas": each_line(lambda line: quoted(line, ",")),
    "blank rows": lambda text: text.replace("\n", "\n\n"),
    "rows of commas": lambda text: text.replace("\n", "\n,,,,,,\n,,,,\n"),
    "reordered": each_line(lambda line: ",".join(reversed(line.split(",")))),
    "extra columns": each_line(lambda line: f'"a, b",{line},é'),
    "trailing commas": lambda text: re.sub(r"(\d)\n", r"\1,\n", text),
    "title": lambda text: "Monday; kitchen, 2nd try\n\n" + text,
    "units row": lambda text: text.replace("\n", "\ns,m/s2,m/s2,m/s2,rad/s,rad/s,rad/s\n", 1),
    "no final newline": str.rstrip,
}


@pytest.mark.parametrize("respell", SPELLINGS.values(), ids=SPELLINGS)
def test_spelling_changes_nothing(desk, respell):
    assert_array_equal(desk.read(desk.write("a.csv", respell(desk.text()))), desk.sway())


@pytest.mark.parametrize("blank", ["", "NaN", " ", "#N/A"])
def test_empty_cells_are_missing_and_holes_stay(desk, blank):
    expected = desk.sway()
    expected[100:, 0] += 64
    cells = expected.astype(object)
    cells[0, 2] = cells[10, 6] = cells[20, 0] = blank
    expected[0, 1:4] = expected[10, 4:] = np.nan
    assert_array_equal(desk.read(desk.write("a.csv", cells)), np.delete(expected, 20, axis=0))


@pytest.mark.parametrize("tail", ["4", "4.0,9.1,0.", "4.0,9.1,0,0,0,0,", "4.0,9,0,0,0,0,-", "\0\0"])
def test_a_cut_off_last_line_loses_only_itself(desk, tail):
    assert_array_equal(desk.read(desk.write("a.csv", desk.text() + tail)), desk.sway())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1.0,1.012.598.156,0,0,0,0,0", "'1.012.598.156' under 'acc_x_mps2'.*spreadsheet"),
        ("1.0,9_8,0,0,0,0,0", "not a number"),
        ("1.0,9,8,0,0,0,0,0", "8 cells"),
        ("1.0,9.8,inf,0,0,0,0", "inf under 'acc_y_mps2'"),
        ("1.0,9.8,0,0,0,0,1e300", "under 'gyr_z_radps' is beyond"),
        ("inf,9.8,0,0,0,0,0", "time is infinite"),
        ("0.5,9.8,0,0,0,0,0", "backwards by 0.48 s"),
        pytest.param("1.0,9.8,0,0,0,0," + "0" * 100_000, "characters long", id="long"),
    ],
)
@pytest.mark.parametrize(("read_chars", "block_rows"), [(1, 50), (700, 7), (1 << 18, 1 << 15)])
def test_a_bad_line_is_named(desk, monkeypatch, line, cause, read_chars, block_rows):
    monkeypatch.setattr(rows, "READ_CHARS", read_chars)
    monkeypatch.setattr(rows, "BLOCK_ROWS", block_rows)
    lines = desk.text().splitlines()
    lines[51] = line
    lines.insert(30, "")
    desk.write("a.csv", "\n".join(["title", *lines]))
    assert re.match(f"a.csv, line 54: .*{cause}", desk.refusal("a.csv"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("time_s,acc_x_mps2,acc_y_mps2,acc_z_mps2\n\n", "line 1: no samples"),
        ("time_s,acc_x_mps2,acc_y_mps2,acc_z_mps2\n0,,,\n0.02,0,0,0\n", "empty or zero"),
        ("0,9.8,0,0\n", "no header"),
        ("time_s,acc_x_mps2,acc_y_mps2\n0,9.8,0\n", "line 1: a sensor's z column is missing"),
        ("time_s,time_s,acc_x_mps2,acc_y_mps2,acc_z_mps2\n", "more than one column"),
        ("time_s,acc_x_mps2,acc_y_mps2,acc_z_mps2,gyr_x_dps\n", "'gyr_x_dps' is in no known unit"),
        pytest.param("x" * 100_000, "line 1: the line is over", id="long"),
    ],
)
def test_a_file_with_nothing_to_read(desk, text, cause):
    assert cause in desk.refusal(desk.write("a.csv", text))


def test_missing_and_binary_files(desk):
    with zipfile.ZipFile("a.xlsx", "w") as archive:
        archive.writestr("a.csv", desk.text())
    Path("folder").mkdir()
    assert "save it as CSV" in desk.refusal("a.xlsx")
    assert desk.refusal("gone.csv").startswith("gone.csv: cannot be read (No such file")
    assert "no recording" in desk.refusal("folder")
    assert "left_thigh" in desk.refusal("knee=a.csv")


@reuses_desk
@given(
    st.lists(st.tuples(st.integers(80, 1500), st.text(',;."\n\t -e19x\0', max_size=3)), max_size=4),
    st.integers(1, 400),
)
def test_damage_reads_the_same_by_either_path(desk, damage, read_chars):
    text = desk.text(desk.sway(40))
    for at, junk in damage:
        text = text[:at] + junk + text[at + 1 :]
    desk.write("a.csv", text)

    def outcome():
        try:
            return (desk.read("a.csv") + 0.0).tobytes()
        except RecordingError as error:
            return str(error)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "READ_CHARS", read_chars)
        fast = outcome()
        patch.setattr(rows, "READ_CHARS", 10_000)
        patch.setattr(rows, "_parse_at_once", lambda *_: None)
        assert outcome() == fast
