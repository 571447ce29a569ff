"""The seeds get through, a planted fault does not, and what fuzzing has found stays mended."""

import re
from tempfile import mkdtemp

import numpy as np
import pytest

from edge_agent.sync.companion import client
from firmware_bridge.devices import batches
from firmware_bridge.recordings import track
from tests.fuzz import lab, recordings
from tests.fuzz.collector import event
from tests.fuzz.harness import NAMES, attempt, load
from tests.fuzz.messages import STAMP
from tests.fuzz.mqtt import line


@pytest.fixture
def taken(tmp_path):
    return lambda name, data: attempt(load(name), data, tmp_path / mkdtemp(dir=tmp_path))


def edited(name, old, new):
    return f"{name}\n{lab.FILES[name].replace(old, new, 1)}".encode()


def altered(name, old, new):
    """The first of a harness's seeds that has the text, with that replaced once."""
    seed = next(seed for seed in load(name).seeds() if old.encode() in seed)
    return seed.replace(old.encode(), new.encode(), 1)


def news(plain):
    return line("live", {"stamp": STAMP, "events": [plain]})


def overflowing(data):
    return data.replace(b"123", b"1e999")


def with_a_misnamed_zip():
    zipped = recordings.zipped({"é.csv": b"1"}).replace("é".encode(), b"\xff\xff")
    return next(recordings.seeds()) + recordings.BETWEEN + b"e4.zip\n" + zipped


IN_G = recordings.table("epoch (ms),x-axis (g),y-axis (g),z-axis (g)", [1e308, 0, 1], 20, 16e11)
MISTYPED = news({"kind": "plan_changed", "t": 1, "version": "x"})
# The harness, the input, and whether it is taken.
FINDS = {
    "frame time of NaN": ("lab", edited("a.bvh", "0.008333", "NaN"), False),
    "endless frame time": ("lab", edited("a.bvh", "0.008333", "1e999"), False),
    "vanishing frame time": ("lab", edited("a.bvh", "0.008333", "1e-320"), False),
    "infinite bone": ("lab", edited("a.bvh", "OFFSET 9", "OFFSET inf"), False),
    "vast bone": ("lab", edited("a.bvh", "OFFSET 9", "OFFSET 1e308"), False),
    "vanishing body": (
        "lab",
        re.sub(rb"(9|-42) 0\n", rb"1e-320 0\n", edited("a.bvh", "9 0 0", "0 0 0")),
        True,
    ),
    "vast marker": ("lab", edited("a.tsv", "1400", "1e308"), True),
    "frames past any date": (
        "lab",
        b"a.tsv\n" + re.sub(r"\n(\d)", r"\n100000000000000\1", lab.QUALISYS).encode(),
        False,
    ),
    "name in a zip that is not UTF-8": ("recordings", with_a_misnamed_zip(), True),
    "vast acceleration": ("recordings", recordings.joined({"M_Accelerometer.csv": IN_G}), False),
    "quoted model": ("collector", line("event", event("movement", model='a",b')), True),
    "frame of NaN": (
        "messages",
        line("live", {"stamp": STAMP, "frames": {"breath": {"t": 1, "depth": "NaN"}}}),
        True,
    ),
    "mistyped event": ("messages", MISTYPED, True),
    "infinite event": (
        "messages",
        overflowing(news({"kind": "muted", "t": 123, "until": 1})),
        False,
    ),
    "infinite status": (
        "messages",
        overflowing(line("status", {"link": "online", "updates": {"plan": 123}})),
        False,
    ),
}
DEEP, LONG = "[" * 2000 + "]" * 2000, "9" * 5000
# The harness, what is replaced in a seed and by what, and whether it is taken.
ALTERATIONS = {
    "deep lists in a plan": ("files", '["pain"]', DEEP, False),
    "endless number in a plan": ("files", "at_random=3", f"at_random={LONG}", False),
    "endless number in a study's plan": ("updates", '"plan":""', f'"plan":"a={LONG}"', False),
    "waking for seconds": ("files", "21:00:00", "08:00:10", False),
    "card with a rate of NaN": ("updates", '"rate_hz":50.0', '"rate_hz":NaN', False),
    "erasure with a malformed id": ("control", "d" * 16, "NaN", False),
    "number for an axis": ("c3d", '"+Z"', "1", True),
    "number for a unit": ("c3d", '"mm"', "0", True),
    "timecode of NaN": ("c3d", "5,12]", "5,NaN]", True),
    "endless timecode": ("c3d", "5,12]", "5,1e308]", True),
    "endless rate": ("c3d", "[100,", "[1e999,", False),
    "vast keypoint": ("openpose", "[301,", "[1e308,", True),
    "infinite keypoint": ("openpose", "[301,", "[1e999,", True),
    "keypoint past any float": ("openpose", "[301,", f"[{LONG[:400]},", False),
    "deep keypoint": ("openpose", "[301,", f"[{DEEP},", False),
}


@pytest.mark.parametrize("name", NAMES)
def test_the_seeds_get_through(name, taken):
    refused = [seed for seed in load(name).seeds() if not taken(name, seed)]
    assert refused == []


@pytest.mark.parametrize(("name", "data", "is_taken"), FINDS.values(), ids=FINDS)
def test_a_find_stays_mended(name, data, is_taken, taken):
    assert taken(name, data) == is_taken


@pytest.mark.parametrize(("name", "old", "new", "is_taken"), ALTERATIONS.values(), ids=ALTERATIONS)
def test_a_find_in_a_seed_stays_mended(name, old, new, is_taken, taken):
    assert taken(name, altered(name, old, new)) == is_taken


def test_a_codec_that_lets_infinity_through_is_found(monkeypatch, taken):
    monkeypatch.setattr(batches, "acceleration", lambda *_: np.full((1, 3), np.inf))
    with pytest.raises(AssertionError, match="infinite"):
        [taken("devices", seed) for seed in load("devices").seeds()]


def test_a_reader_that_reverses_time_is_found(monkeypatch, taken):
    monkeypatch.setattr(track, "spread_packets", lambda time_s, _: time_s[::-1])
    with pytest.raises(AssertionError, match="backwards"):
        taken("recordings", next(load("recordings").seeds()))


def test_a_companion_that_trusts_events_is_found(monkeypatch, taken):
    monkeypatch.setattr(client, "_is_sound", lambda _: True)
    with pytest.raises(ValueError, match="a field is not"):
        taken("messages", MISTYPED)
