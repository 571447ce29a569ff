import pickle
import warnings
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_bridge.devices import MAKES, bitalino, witmotion
from firmware_bridge.link.timeline import Timeline
from tests.firmware_bridge.devices.script import (
    TRAFFIC,
    bitalino_frame,
    feed,
    rows,
    started,
    wit_frame,
)

OPENINGS = [b"", b"\x55\x61", b"\x55\x71", b"\1\x63", b"\2\x63", b"\3\x63", b"\1", b"\x10\x50"]
OPENINGS += [bytes([0xF0, operation, 2, 0, more]) for operation in (1, 2) for more in (0, 1)]
OPENINGS += [bytes([kind, *bytes(8), form]) for kind in (2, 5) for form in (0, 1, 2, 0x80, 0x81)]


def hostile(good):
    """Noise, noise behind a real header, and real packets with a piece replaced."""
    spliced = st.builds(
        lambda packet, at, noise, cut: packet[:at] + noise + packet[at + cut :],
        st.sampled_from(good),
        st.integers(0, len(good[0])),
        st.binary(max_size=4) | st.sampled_from([b"\xff" * 4, b"\0\0\x80\x7f", b"\1\0\x80\x7f"]),
        st.integers(0, 4),
    )
    return spliced | st.builds(bytes.__add__, st.sampled_from(OPENINGS), st.binary(max_size=250))


def test_every_make_is_covered():
    assert TRAFFIC.keys() == MAKES.keys()


@pytest.mark.parametrize("make", TRAFFIC)
@settings(max_examples=50)
@given(data=st.data())
def test_no_bytes_crash_a_decoder_or_stop_its_recovery(make, data):
    uuids, good = TRAFFIC[make]
    device, timeline = started(make), Timeline("chest")
    timeline.restart(device.streams)
    noise = data.draw(st.lists(st.tuples(st.sampled_from(uuids), hostile(good)), max_size=12))
    with warnings.catch_warnings(action="error"):
        for number, (uuid, packet) in enumerate(noise):
            device.is_calm(packet, 0, np.inf)
            for batch in device.decode(uuid, packet):
                assert not any((np.abs(row) > 320).any() for row in rows([batch]))
                placed = timeline.place(batch, number) + timeline.ready(number)
                assert all(np.isfinite(samples.time_s).all() for samples in placed)
    expected = rows(feed(started(make), uuids[0], good))
    recovered = rows(feed(device, uuids[0], good))
    assert expected[len(expected) // 2] in recovered
    assert len(recovered) >= len(expected) // 2


@pytest.mark.parametrize("make", TRAFFIC)
@pytest.mark.parametrize("start", [started, lambda make: MAKES[make]()])
def test_no_bytes_grow_a_decoder(make, start):
    device, rng = start(make), np.random.default_rng(0)
    for opening in OPENINGS:
        for uuid in TRAFFIC[make][0]:
            feed(device, uuid, [opening + rng.bytes(240) for _ in range(60)])
            assert len(pickle.dumps(device)) < (64_000 if "polar" in make else 4000)


@pytest.mark.parametrize(
    ("make", "packet"),
    [
        *((make, TRAFFIC[make][1][5]) for make in ("movella", "movesense", "witmotion")),
        ("witmotion", b"".join(wit_frame(100 * n) for n in range(7))),
        ("witmotion", b"".join(wit_frame(100 * n, 28) for n in range(4))),
    ],
)
def test_a_packet_is_judged_calm_by_the_forces_that_decoding_gives(make, packet):
    device = started(make)
    acc_mps2 = np.array(rows(feed(device, device.busy, [packet, b"\x55\x61"])))[:, :3]
    least, *_, most = np.sort(np.linalg.norm(acc_mps2, axis=1)).repeat(2)
    assert device.is_calm(packet, 0.999 * least, 1.001 * most)
    assert not device.is_calm(packet, 1.001 * least, np.inf)
    assert not device.is_calm(packet, 0, 0.999 * most)
    assert not any(device.is_calm(cut, 0, np.inf) for cut in (packet[:19], packet[1:21]))


STREAMS = {
    "wit-20": ("witmotion", witmotion.NOTIFICATIONS, [wit_frame(n) for n in range(30)]),
    "wit-28": ("witmotion", witmotion.NOTIFICATIONS, [wit_frame(n, 28) for n in range(30)]),
    "bitalino": ("bitalino", bitalino.FRAMES, [bitalino_frame(n) for n in range(300)]),
}


@pytest.mark.parametrize(("make", "uuid", "frames"), STREAMS.values(), ids=STREAMS)
@given(noise=st.binary(max_size=60), at=st.integers(0, 200), cuts=st.sets(st.integers(0, 1200)))
def test_any_slicing_gives_the_same_samples(make, uuid, frames, noise, at, cuts):
    whole = b"".join(frames)
    stream, flush = whole[:at] + noise + whole[at:], b"\xff" * 400
    edges = [0, *sorted(cuts), None]
    slices = [stream[start:end] for start, end in pairwise(edges)]
    expected = rows(feed(started(make), uuid, [stream, flush]))
    assert len(expected) >= len(frames) - 8
    assert rows(feed(started(make), uuid, [*slices, flush])) == expected
    bytewise = [bytes([byte]) for byte in stream]
    assert rows(feed(started(make), uuid, [*bytewise, flush])) == expected
