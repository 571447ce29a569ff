import math
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import firmware_bridge
from firmware_bridge.devices import (
    MAKES,
    advertised_make,
    bitalino,
    heart_rate,
    identify,
    movella,
    movesense,
    polar,
    witmotion,
)
from firmware_bridge.devices.device import CUT_SHORT, Advertisement
from firmware_bridge.devices.steps import DeviceError, Subscribe, UnpairedError, Write
from tests.firmware_bridge.devices.script import (
    bitalino_frame,
    converse,
    feed,
    movesense_payload,
    polar_side,
    rows,
    started,
    wit_frame,
    written,
)

HEART_SERVICE, PMD_SERVICE = MAKES["heart-rate"].service, MAKES["polar-h10"].service


@pytest.mark.parametrize(
    ("name", "make"),
    [("XSENS DOT", "movella"), ("Polar H9 1234", "heart-rate"), ("Polar H10 1", "polar-h10")],
)
def test_a_maker_is_preferred_to_the_standard_service(name, make):
    assert advertised_make(Advertisement(name, frozenset([HEART_SERVICE]))).make == make


def test_other_gadgets_are_not_offered():
    assert advertised_make(Advertisement("Newton's earbuds")) is None
    assert converse(identify(Advertisement("WT901"), []))[1] is None


@pytest.mark.parametrize(
    ("service", "features", "make"),
    [
        *((MAKES[make].service, b"", make) for make in MAKES if "polar" not in make),
        (PMD_SERVICE, b"\x0f\x05", "polar-h10"),
        (PMD_SERVICE, b"\x0f\x26", "polar-sense"),
        (PMD_SERVICE, b"\x0f\x06", "heart-rate"),
    ],
)
def test_a_nameless_device_is_told_by_its_services(service, features, make):
    advertisement = Advertisement(services=frozenset([HEART_SERVICE]))
    _, found = converse(identify(advertisement, {service, HEART_SERVICE}), lambda _: features)
    assert found.make == make


@pytest.mark.parametrize("value", [math.nan, math.inf, -1e30, 5000])
def test_what_cannot_be_real_is_nan(value):
    packet = struct.pack("<I6f", 0, 1, value, 3, 4, 5, 6)
    (batch,) = feed(started("movella"), movella.MEDIUM_PAYLOAD, [packet])
    assert np.isnan(batch.acc_mps2).all()
    assert np.isfinite(batch.gyr_radps).all()


def test_a_dot_at_another_rate_is_set_and_its_cut_packets_are_refused():
    device = MAKES["movella"]()
    steps, _ = converse(device.start(), lambda _: struct.pack("<B23xH6x", 0xFF, 30))
    assert written(steps) == [struct.pack("<B23xH6x", 0x10, 60).hex(), "010115"]
    assert device.decode(movella.MEDIUM_PAYLOAD, bytes(20)) == []
    assert device.problem == CUT_SHORT


def test_a_movesense_message_in_two_parts_is_joined():
    payload, uuid = movesense_payload(8), movesense.NOTIFICATIONS
    parts = [b"\2\x63" + payload[:150], b"\3\x63" + payload[150:]]
    (batch,) = feed(started("movesense"), uuid, [parts[1], parts[0], *parts])
    assert batch.acc_mps2.ravel().tolist() == list(range(24))


def test_a_movesense_that_refuses_says_so():
    device = MAKES["movesense"]()
    with pytest.raises(DeviceError, match="404"):
        converse(device.start(), lambda _: device.decode(movesense.NOTIFICATIONS, b"\1c\x94\1"))


def test_a_witmotion_is_saved_only_if_its_rate_differs():
    def commands(code):
        device = MAKES["witmotion"]()
        reply = struct.pack("<2sHh14x", b"\x55\x71", 3, code) + wit_frame(0)
        steps, _ = converse(device.start(), lambda _: device.decode(witmotion.NOTIFICATIONS, reply))
        return written(steps)[1:]

    assert commands(8) == []
    assert commands(6) == ["ffaa6988b5", "ffaa030800", "ffaa000000"]


def test_a_witmotion_frame_spliced_by_a_lost_packet_is_refused():
    frames = [wit_frame(number, 28) for number in range(10)]
    stream, uuid = b"".join(frames), witmotion.NOTIFICATIONS
    whole = rows(feed(started("witmotion"), uuid, [stream]))
    kept = rows(feed(started("witmotion"), uuid, [stream[:40], stream[60:]]))
    assert kept == whole[:1] + whole[3:]


@pytest.mark.parametrize("lost_bytes", [3, 20, 30])
def test_a_bitalino_realigns_and_counts_what_it_lost(lost_bytes):
    stream = b"".join(map(bitalino_frame, range(200)))
    batches = feed(started("bitalino"), bitalino.FRAMES, [stream[:400], stream[400 + lost_bytes :]])
    lost = math.ceil(lost_bytes / 4)
    assert [batch.skipped for batch in batches] == [0, lost]
    counts = [round((emg_mv * 1.009 / 3.3 + 0.5) * 1024) for emg_mv, _ in rows(batches)]
    assert counts == [*range(100), *range(100 + lost, 200)]


def test_a_bitalinos_ports_are_checked():
    with pytest.raises(DeviceError, match="A1 to A6"):
        MAKES["bitalino"]({"A7": "emg"})


def test_polar_frames_wait_for_a_factor_that_comes_in_two_replies():
    device = MAKES["polar-sense"]()
    assert device.decode(polar.DATA, struct.pack("<BQB3h", 5, 1, 0x80, 2, 4, 6)) == []
    factor = struct.pack("<BBf", 5, 1, 0.5)
    replies = [b"\xf0\2\5\0\1" + factor[:3], b"\xf0\2\5\0\0" + factor[3:]]
    (batch,) = feed(device, polar.CONTROL, replies)
    assert np.degrees(batch.gyr_radps[0]) == pytest.approx([1, 2, 3])


def test_an_h10_left_running_is_stopped_first_and_a_refusal_is_explained():
    device = MAKES["polar-h10"]()
    steps, _ = converse(device.start(), polar_side(device, statuses=[6]))
    start = "0202000164000101100002010800"
    assert written(steps) == ["0102", start, "0302", start]
    with pytest.raises(DeviceError, match="charger"):
        converse(device.start(), polar_side(device, statuses=[13]))


def test_an_h10_that_will_not_pair_falls_back_to_heart_rate():
    def refuse(step):
        if isinstance(step, Write):
            raise UnpairedError

    device = MAKES["polar-h10"]()
    steps, _ = converse(device.start(), refuse)
    assert steps[-1] == Subscribe(heart_rate.MEASUREMENT)
    assert device.streams == (heart_rate.HEART,)
    assert "heart rate only" in device.problem
    assert written(converse(device.stop(), refuse)[0]) == []


def test_no_contact_means_no_values():
    (beats,) = started("heart-rate").decode(heart_rate.MEASUREMENT, b"\x14\x3c\x00\x04")
    assert math.isnan(beats.rate_bpm)
    assert len(beats.intervals_s) == 0


def test_the_example_in_the_docs_is_a_whole_device_in_one_file(tmp_path):
    package = Path(firmware_bridge.__file__).parent
    page = (package.parent / "docs" / "devices.md").read_text()
    device, trial = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    shutil.copytree(package, tmp_path / package.name)
    (tmp_path / package.name / "devices" / "pebble.py").write_text(device)
    printed = subprocess.check_output([sys.executable, "-c", trial], cwd=tmp_path, text=True)
    assert printed.strip() == trial.split("# ")[-1].strip()
