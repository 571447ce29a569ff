"""Parses a grid of short plain decimals, such as `-9.8066`, far faster than floats are parsed."""

import numpy as np

from firmware_bridge.samples import Floats

# Fifteen digits fit a float exactly, so one division gives the very float that the text would.
_MAX_CELL_CHARS = 16
_POWERS = np.array([float(10**power) for power in range(_MAX_CELL_CHARS + 1)])


def parse_decimals(text: str, delimiter: str, width: int) -> Floats | None:
    """Reads each cell as an integer, then puts its point back. None for any other kind of text."""
    raw = text.encode()
    if raw.translate(None, f"0123456789-.\n{delimiter}".encode()) or not raw.endswith(b"\n"):
        return None
    chars = np.frombuffer(raw, np.uint8)
    ends = np.flatnonzero((chars == ord(delimiter)) | (chars == ord("\n")))
    points = np.flatnonzero(chars == ord("."))
    if len(ends) % width or np.diff(ends, prepend=-1).max() > _MAX_CELL_CHARS + 1:
        return None
    cells = np.s_[:] if len(points) == len(ends) else ends.searchsorted(points)
    places = np.zeros(len(ends), int)
    places[cells] = ends[cells] - points - 1
    # Each point must be alone in its cell, with a digit after it.
    if np.any(ends[cells][:-1] > points[1:]) or np.any(places[cells] < 1):
        return None
    if np.any(chars[points + 1] == ord("-")) or np.any(
        chars[ends[width - 1 :: width]] != ord("\n")
    ):
        return None
    # A lone minus would be read as zero.
    if raw.count(b"\n") * width != len(ends) or np.any(chars[ends - 1] == ord("-")):
        return None
    integers = raw.translate(bytes.maketrans(f"\n{delimiter}".encode(), b",,"), b".")
    try:
        digits = np.fromstring(integers, np.int64, sep=",")
    except ValueError:
        return None
    grid: Floats = (digits / _POWERS[places]).reshape(-1, width)
    return grid
