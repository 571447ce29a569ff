from datetime import datetime, timedelta

import numpy as np
import pytest
from openpyxl import Workbook

from tests.training.analysis.bodies import chain
from training.analysis.errors import AnalysisError
from training.analysis.series import read_series

VALUES = chain(40).round(3)
ROWS = [",".join(map(str, row)) for row in VALUES]
PLAIN = "\n".join(["x,y,z", *ROWS])


def timed(name, spell, rows=ROWS):
    return "\n".join([f"{name},x,y,z", *(f"{spell(i)},{row}" for i, row in enumerate(rows))])


def dated(spelling, step=timedelta(1)):
    return timed("When", lambda i: f"{datetime(2024, 1, 1) + i * step:{spelling}}")


def newest_first(text):
    header, *rows = text.split("\n")
    return "\n".join([header, *rows[::-1]])


SAME = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";").replace(".", ","),
    "tabs": PLAIN.replace(",", "\t"),
    "numpy": "# " + PLAIN.replace(",", " "),
    "titled": "\ufeffSubject,12,Age,30\nSquats, slow, second try\n\n" + PLAIN + "\n,,\n",
    "units": PLAIN.replace("z\n", "z\nmm,deg,m/s\n", 1),
    "seconds": timed("Time (s)", lambda i: i / 100),
    "jittery": timed("timestamp", lambda i: 10 * i + i % 3),
    "unnamed": timed("", lambda i: i),
    "counter": timed("Nr", lambda i: i + 1),
    "labels": timed("phase", lambda i: "up" if i % 2 else "down"),
    "line break first": timed("note", lambda i: "" if i else '"slow,\nthen quick"'),
    "line break last": PLAIN.replace("z\n", "z,note\nmm,mm,mm,-\n").replace(
        ROWS[0], ROWS[0] + ',"slow\nthen\nquick"'
    ),
    "line break in a name": timed('"time\n(s)"', lambda i: i / 100),
    "stray quotation mark": f'"My study\n{PLAIN}',
    "clock": dated("%H:%M:%S.%f", timedelta(milliseconds=10)),
    "two clocks": timed("PacketCounter,SampleTimeFine", lambda i: f"{i},{16667 * i + i % 2}"),
    "newest first": newest_first(timed("t", lambda i: i / 100)),
    **{
        f"{spelling} newest first": newest_first(dated(spelling))
        for spelling in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y/%m/%d")
    },
}


def read(tmp_path, text, *wanted):
    (tmp_path / "table.csv").write_text(text)
    return read_series(tmp_path / "table.csv", wanted)


@pytest.mark.parametrize("form", SAME)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    series = read(tmp_path, SAME[form])
    assert series.names == ("x", "y", "z")
    assert np.array_equal(series.values, VALUES)


def test_a_workbook_and_a_table_without_a_header(tmp_path):
    book = Workbook()
    for row in (["x", "y", "z"], *VALUES.tolist()):
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    assert np.array_equal(read_series(tmp_path / "table.xlsx").values, VALUES)
    assert np.array_equal(read(tmp_path, "\n".join(ROWS)).values, VALUES)


def test_no_lag_reaches_across_a_leap_in_time_or_a_new_trial(tmp_path):
    series = read(tmp_path, timed("time", lambda i: i % 30 + 5 * (i >= 10)))
    assert np.flatnonzero(np.isnan(series.values).all(axis=1)).tolist() == [10, 31]


def test_a_signal_that_is_named_like_a_clock_is_kept(tmp_path):
    assert read(tmp_path, PLAIN.replace("x,y,z", "s,t,reaction time")).values.shape == (40, 3)
    assert read(tmp_path, timed("t", lambda i: i), "Z", "t").names == ("z", "t")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN + "\n1,oops,3", "line 42: 'oops' under 'y' is not a number"),
        (PLAIN + "\n1,5,2,5,3,5", "line 42: 6 cells under a header of 3"),
        (PLAIN + '\n1,"1,234",3', "thousands"),
        ("a;b\n950;1,5\n1.020;2,5", "'1.020' under 'a' may have its thousands"),
        ("a,b,c\n1,2,3\n4,5,(6)\n2,1,(7)", "under 'c' is not a plain number"),
        (PLAIN.replace("x,y,z", "x,y,x"), "more than one column called 'x'"),
        (dated("%Y-%m-%d") + "\nTotal,1,2,3", "'Total' under 'When' is not a date"),
        ("time,x\n0,1\n1,5\n2,3", "two or more columns"),
        ("", "no table"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named(tmp_path, text, cause):
    with pytest.raises(AnalysisError, match=cause):
        read(tmp_path, text)
