"""Telling a capture from the tables and recordings that share its suffixes."""

from pathlib import Path

HEADER_BYTES = 65_536


def is_capture_file(path: Path) -> bool:
    """Whether it is `read_capture`'s to read, or to explain."""
    if path.suffix.lower() in (".c3d", ".bvh", ".json") or path.match(
        "m[0-9][0-9]_*_positions*.txt"
    ):
        return True
    with path.open("rb") as file:
        return b"MARKER_NAMES" in file.read(HEADER_BYTES).upper()
