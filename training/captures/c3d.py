"""C3D, which every optical system exports."""

import re
import struct
from pathlib import Path
from typing import Any

import ezc3d
import numpy as np

from training.captures.capture import AsWritten, Capture, CaptureError, zeros_as_missing

UNITS_M = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254}
_BLOCK_BYTES = 512
_MOST_FRAMES = 0xFFFF  # that a header can count
_C3D_KEY = 0x50  # the second byte of every such file


def read_c3d(path: Path) -> AsWritten:
    with path.open("rb") as file:
        header = file.read(4096).lstrip(b"\0")
    if len(header) < 2 * _BLOCK_BYTES or header[1] != _C3D_KEY:
        raise CaptureError(f"{path} is not a C3D file.")
    try:
        c3d = ezc3d.c3d(str(path))
    except (OSError, RuntimeError, ValueError, IndexError) as error:
        raise CaptureError(f"{path} is a damaged C3D file: export it again.") from error

    def parameter(group: str, name: str) -> list[Any]:
        return list(np.ravel(c3d["parameters"].get(group, {}).get(name, {}).get("value", []), "F"))

    def words(group: str, name: str) -> list[str]:
        return [*map(str, parameter(group, name))]

    positions = zeros_as_missing(c3d["data"]["points"][:3].T)
    # A cropped file's header may promise more than it has, but it still ends on a whole block.
    first, last = struct.unpack_from("<2H", header, 6)
    if len(positions) < last - first and path.stat().st_size % _BLOCK_BYTES:
        raise CaptureError(f"{path} stops after {len(positions)} of its frames: copy it again.")
    if len(positions) == _MOST_FRAMES and "ROTATION" in c3d["parameters"]:
        # ezc3d reads past the header's count only where no rotations may follow the frames.
        raise CaptureError(f"{path} has over {_MOST_FRAMES - 1} frames: export it in parts.")
    # A parameter holds at most 255 names.
    names = [name for more in ("", *"2345") for name in words("POINT", f"LABELS{more}")]
    count = min(len(names), positions.shape[1])
    frames, timecode = c3d["header"]["points"], words("TIMECODE", "TIMECODES")[:4]
    fields = [field.removesuffix(".0").zfill(2) for field in timecode]
    # In a file that was cropped, nothing says which frame the timecode belongs to.
    timed = len(fields) == 4 and all(map(str.isdecimal, fields)) and frames["first_frame"] == 0
    points = Capture(
        tuple(names[:count]),
        positions[:, :count],
        float(frames["frame_rate"]),
        timecode=":".join(fields) if timed else None,
    )
    up = "".join(words("POINT", "Y_SCREEN")).strip().lower()
    unit = "".join(words("POINT", "UNITS")[:1]).strip().lower()
    return AsWritten(points, up if re.fullmatch("[+-][xyz]", up) else "+z", UNITS_M.get(unit))
