"""What Lissom makes of a C3D file once ezc3d has read it. An input is that, as JSON."""

import json
from unittest.mock import patch

import numpy as np

from tests.fuzz.lab import check_capture

IS_TEXT = True
HEADER = b"\2\x50".ljust(1024, b"\0")
HEIGHTS_MM = {"C7": 1400, "LPSI": 950, "RPSI": 950, "LKNE": 500, "LANK": 80, "RANK": 80}


def seeds():
    frames = [[[n, 9 * at, z] for at, z in enumerate(HEIGHTS_MM.values())] for n in range(2)]
    point = {"LABELS": list(HEIGHTS_MM), "LABELS2": ["a"], "UNITS": ["mm"], "Y_SCREEN": ["+Z"]}
    groups = {"POINT": point, "TIMECODE": {"TIMECODES": [9, 30, 5, 12]}}
    yield json.dumps([100, 0, groups, frames], separators=",:").encode()


def check(data, folder):
    try:
        read = _as_the_library_gives(*json.loads(data))
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return False
    (path := folder / "a.c3d").write_bytes(HEADER)
    with patch("ezc3d.c3d", lambda _: read):
        return check_capture(path)


def _as_the_library_gives(rate_hz, first_frame, groups, frames):
    """The format's numbers are of 32 bits, and a parameter is all text or all numbers."""

    def numbers(values):
        with np.errstate(over="ignore"):
            return np.array(values, np.float32).astype(float)

    def parameter(values):
        is_text = isinstance(values, list) and all(isinstance(each, str) for each in values)
        return {"value": values if is_text else numbers(values)}

    points = numbers(frames).reshape(len(frames), -1, 3)
    header = {"frame_rate": float(numbers(float(rate_hz))), "first_frame": int(first_frame)}
    return {
        "header": {"points": header},
        "parameters": {
            group: {name: parameter(values) for name, values in named.items()}
            for group, named in groups.items()
        },
        "data": {"points": np.dstack([points, np.ones(points.shape[:2])]).T},
    }
