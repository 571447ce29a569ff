"""The lab's text files: BVH, Qualisys TSV and the table of labels. A first line names the file."""

import math

import numpy as np

from firmware_bridge.errors import LissomError
from training.captures.reading import read_capture
from training.datasets.own_lab.table import read_table

IS_TEXT = True
BVH = """HIERARCHY
ROOT Hips
{
OFFSET 0 0 0
CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
JOINT LeftUpLeg
{
OFFSET 9 0 0
CHANNELS 1 Zrotation
JOINT LeftLeg
{
OFFSET 0 -42 0
End Site
{
OFFSET 0 -42 0
}
}
}
}
MOTION
Frames: 3
Frame Time: 0.008333
0 90 0 0 0 0 1
1 90 0 0 5 0 2
2 90 0 0 9 0 3
"""
QUALISYS = """FREQUENCY\t100
TIME_STAMP\t2024-03-01, 10:00:00.250
DATA_INCLUDED\t3D
MARKER_NAMES\tC7\tLANK
Frame\tTime\tC7 X\tC7 Y\tC7 Z\tLANK X\tLANK Y\tLANK Z
1\t0.00\t1.5\t2\t1400\t3\t4\t80
2\t0.01\t1.5\t3\t1401\t0\t0\t0
4\t0.03\t1.5\t4\t1402\t3\t4\t81
"""
LABELS = """A title
person,file,start (s),end (s),label,rater,pain
P01,a.bvh,1.5,3,guarding,A,4
p1,"b.tsv",00:01.5,00:03,none,B,n/a
P02,c.csv,,,guarding,A,2
"""
FILES = {"a.bvh": BVH, "a.tsv": QUALISYS, "labels.csv": LABELS}


def seeds():
    for name, text in FILES.items():
        yield f"{name}\n{text}".encode()
    yield b"a.tsv\n" + QUALISYS.replace("Frame\t", "").replace("\t", ";").encode()


def check(data, folder):
    title, _, content = data.partition(b"\n")
    if (name := title.decode("latin-1")) not in FILES:
        return False
    (path := folder / name).write_bytes(content)
    if name != "labels.csv":
        return check_capture(path)
    try:
        return bool(read_table(path).entries)
    except LissomError:
        return False


def check_capture(path, **options):
    try:
        capture = read_capture(path, **options)
    except LissomError:
        return False
    assert 0 < capture.rate_hz < math.inf, "the rate is not finite"
    assert np.isfinite(capture.time_s).all(), "a time is not finite"
    assert not np.isinf(capture.positions_m).any(), "a position is infinite"
    assert capture.positions_m.shape[1:] == (len(capture.names), 3), "names and points differ"
    return True
