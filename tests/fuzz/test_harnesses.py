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


@pytest.mark.parametrize("name", NAMES)
def test_the_seeds_get_through(name, taken):
    refused = [seed for seed in load(name).seeds() if not taken(name, seed)]
    assert refused == []


@pytest.mark.parametrize(("name", "data", "is_taken"), FINDS.values(), ids=FINDS)
def test_a_find_stays_mended(name, data, is_taken, taken):
    assert taken(name, data) == is_taken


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
