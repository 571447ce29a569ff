"""A workbook of labels once openpyxl has read it, through to seconds into a recording.

An input is its sheets as JSON. A cell that is a list is a date, a time of day or a duration.
"""

import json
import math
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from types import SimpleNamespace
from unittest.mock import patch

from firmware_bridge.errors import LissomError
from training.datasets.own_lab.table import read_table
from training.datasets.own_lab.times import Clock

IS_TEXT = True
TYPES = {"date": datetime, "time": time, "lasting": timedelta}
STARTED = datetime(2027, 1, 4, 10, 30, tzinfo=UTC)
HEADER = ["Person", "File", "Start (s)", "End", "Label", "Time zone", "Timecode fps"]
TIMES = [
    (1.5, "3,5"),
    (["time", 10, 30, 5], ["date", 2027, 1, 4, 10, 30, 9]),
    (["lasting", 0, 12], "1:02.5"),
    ("10:30:01:05", "2027-01-04T10:30:12.5+01:00"),
]


def seeds():
    for start, end in TIMES:
        rows = [["A title"], HEADER, ["P01", "a.bvh", start, end, 1.0, "Europe/London", 25]]
        yield json.dumps({"Labels": rows, "Notes": [[None, True]]}, separators=",:").encode()


def check(data, folder):
    try:
        sheets = [
            SimpleNamespace(title=title, values=[[*map(_cell, row)] for row in rows])
            for title, rows in json.loads(data).items()
        ]
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        return False
    (path := folder / "labels.xlsx").touch()
    try:
        with patch("openpyxl.load_workbook", lambda *_, **__: SimpleNamespace(worksheets=sheets)):
            table = read_table(path)
    except LissomError:
        return False
    for entry in table.entries:
        clock = Clock(100.0, STARTED, "10:30:00:00", entry["timecode_fps"], entry["time_zone"])
        for key in ("start", "end"):
            with suppress(LissomError), table.blaming(entry):
                at_s = clock.seconds_into(entry[key], table.units_s[key], table.decimal_mark)
                assert math.isfinite(at_s), "a time is not finite"
    return True


def _cell(value):
    if isinstance(value, list | dict):
        return TYPES[value[0]](*value[1:])
    return value
