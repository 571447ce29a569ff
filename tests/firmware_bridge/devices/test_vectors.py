"""Packets from the makers' tests and documents, and from real sensors."""

import json
from fnmatch import fnmatch

import numpy as np
import pytest

from firmware_bridge.devices import MAKES, bitalino, movella, movesense, pmd, polar, witmotion
from firmware_bridge.devices.device import Advertisement
from firmware_bridge.devices.heart_rate import read_measurement
from firmware_bridge.devices.steps import Write
from firmware_bridge.samples import GRAVITY_MPS2
from tests.conftest import DATA
from tests.firmware_bridge.devices.script import converse, feed, started, written
from tests.programs import missing

NOT_USED = {
    "polar-ecg-raw": "ECG is not streamed: the strap itself gives the intervals",
    "dot-mode22": "mode 21 is used, since this one leaves gravity out",
    "dot-get-state": "on-board recording is not used",
    "dot-stop-recording": "on-board recording is not used",
    "movesense-ecg-200-mv": "ECG is not streamed",
    "movesense-acc-52": "acceleration comes with rotation, in IMU6",
    "movesense-gyro-52": "rotation comes with acceleration, in IMU6",
    "movesense-imu9-52": "the magnetometer is not streamed",
}
CHECKS = {}


def checks(*patterns):
    return lambda check: CHECKS.update(dict.fromkeys(patterns, check))


@pytest.fixture(scope="module")
def vectors():
    path = DATA / "ble-vectors.json"
    if not path.exists():
        missing(f"real packets: {path} is missing (set LISSOM_DATA to its folder)")
    return {
        vector["id"]: vector | vector.get("computed", {}) | vector.get("stated", {})
        for vector in json.loads(path.read_text())["vectors"]
    }


@checks("hr-*")
def _heart_rate(packet, vector):
    message = read_measurement(packet)
    assert (message.rate_bpm, message.contact) == (vector["bpm"], vector["contact"])
    assert [1024 * s for s in message.intervals_s] == vector["rr_1024"]


@checks("polar-*-settings")
def _polar_settings(packet, vector):
    names = {"rate_hz": 0, "resolution_bits": 1, "range": 2, "channels": 4}
    stated = {names[name]: values for name, values in vector["stated"].items()}
    assert pmd.read_settings(packet[5:]) == stated


@checks("polar-*-start", "polar-error")
def _polar_reply(packet, vector):
    device = MAKES["polar-h10" if "h10" in vector["id"] else "polar-sense"]()
    device.measurements = {vector["type"]: device.streams[0]}
    _, (status, _) = converse(
        device._ask(vector["op"], vector["type"]), lambda _: device.decode(polar.CONTROL, packet)
    )
    assert status == vector["status"]
    if status == 0:
        assert [device._factors[pmd.ACC]] == pytest.approx(vector.get("factor", [1]), rel=1e-9)


@checks("polar-stopped")
def _polar_stopped(packet, vector):
    device = started("polar-h10")
    device.decode(polar.CONTROL, packet)
    assert device.halted == (pmd.ACC in vector["stopped_types"])


@checks("polar-*features*")
def _polar_features(packet, vector):
    numbers = {"ECG": 0, "PPG": 1, "ACC": 2, "PPI": 3, "GYRO": 5, "MAG": 6, "SDK_MODE": 9}
    assert pmd.read_features(packet) == {numbers[name] for name in vector["features"]}
    for make, feature in (("polar-h10", "ECG"), ("polar-sense", "GYRO")):
        _, confirmed = converse(MAKES[make].confirm(Advertisement()), lambda _: packet)
        assert confirmed == (feature in vector["features"])


@checks("polar-acc-*", "polar-gyro-*", "polar-*-prefix", "polar-delta-nine-blocks")
def _polar_frame(packet, vector):
    device = started("polar-sense", factor := vector.get("factor", 1.0))
    if vector["id"] == "polar-delta-nine-blocks":
        packet = b"\2" + bytes(8) + b"\x81" + packet
    if vector["id"] == "polar-verity-acc-prefix":
        assert device.decode(polar.DATA, packet) == []
        packet = packet[:17] + b"\2" + packet[18:]  # Its block now claims only what is there.
    (batch,) = device.decode(polar.DATA, packet)
    if batch.acc_mps2 is None:
        values = np.degrees(batch.gyr_radps)
    else:
        values = batch.acc_mps2 / GRAVITY_MPS2 * (1 if factor < 1 else 1000)
    np.testing.assert_allclose(values / factor, vector["all_samples_unscaled"], rtol=1e-6)
    assert len(values) == vector["count"]
    assert batch.stamp == vector.get("last_sample_ns", 0)


@checks("dot-mode21")
def _movella(packet, vector):
    (batch,) = feed(started("movella"), movella.MEDIUM_PAYLOAD, [packet])
    assert batch.stamp == vector["timestamp_us"]
    assert batch.acc_mps2[0] == pytest.approx(vector["acc_ms2"])
    assert np.degrees(batch.gyr_radps[0]) == pytest.approx(vector["gyro_dps"])


@checks("wit-*")
def _witmotion(packet, vector):
    device = started("witmotion")
    batches = feed(device, witmotion.NOTIFICATIONS, [packet + b"\x55\x61"])
    for frame in vector.get("frames", [vector]):
        if "register" in frame:
            assert device.registers[frame["register"]] == frame["first_three"][0]
        else:
            batch = batches.pop()
            assert batch.acc_mps2[0] / GRAVITY_MPS2 == pytest.approx(frame["acc_g"], abs=0.001)
            assert np.degrees(batch.gyr_radps[0]) == pytest.approx(frame["gyro_dps"], abs=0.02)
    assert batches == []
    assert device.battery_percent == (100 if vector["id"] == "wit-battery" else None)


@checks("movesense-imu6-52")
def _movesense(packet, vector):
    (batch,) = feed(started("movesense"), movesense.NOTIFICATIONS, [b"\2\x63" + packet])
    assert batch.stamp == vector["Timestamp"]
    np.testing.assert_allclose(batch.acc_mps2, vector["ArrayAcc"])
    np.testing.assert_allclose(np.degrees(batch.gyr_radps), vector["ArrayGyro"])


@checks("bitalino-*")
def _bitalino(packet, vector):
    ports = dict.fromkeys(bitalino.PORTS[: len(vector["analog"])], "emg")
    # One frame is too few to align on: vary its count, and find each CRC by trying them all.
    frames = [packet[:-1] + bytes([last]) for last in range(256)]
    good = [frame for frame in frames if bitalino._remainder(int.from_bytes(frame)) == 0]
    assert good[vector["sequence"]] == packet
    (batch,) = started("bitalino", ports=ports).decode(bitalino.FRAMES, b"".join(good * 4))
    shares = np.array([values[0] for values in batch.values.values()]) * 1.009 / 3.3 + 0.5
    assert shares * ([1024] * 4 + [64] * 2)[: len(ports)] == pytest.approx(vector["analog"])


@pytest.mark.parametrize("pattern", CHECKS)
def test_decoders_reproduce(vectors, pattern):
    matching = [vector for name, vector in vectors.items() if fnmatch(name, pattern)]
    assert matching
    for vector in matching:
        CHECKS[pattern](bytes.fromhex(vector["hex"]), vector)


def test_every_vector_is_checked_or_excused(vectors):
    unchecked = {name for name in vectors if not any(fnmatch(name, p) for p in CHECKS)}
    assert unchecked == NOT_USED.keys()


def test_a_verity_sense_is_started_as_in_the_makers_document(vectors):
    device = MAKES["polar-sense"]()
    exchanges = [vectors[f"polar-verity-acc-{name}"] for name in ("settings", "start")]
    replies = {vector["request_hex"]: bytes.fromhex(vector["hex"]) for vector in exchanges}

    def respond(step):
        if isinstance(step, Write):
            success = bytes([0xF0, *step.data[:2], 0])
            device.decode(polar.CONTROL, replies.get(step.data.hex(), success))

    steps, _ = converse(device.start(), respond)
    assert written(steps)[:2] == list(replies)
