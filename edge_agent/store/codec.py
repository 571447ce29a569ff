"""Samples as bytes. Part of the stored format, which docs/storage.md spells out."""

import zlib

import numpy as np

from firmware_bridge.samples import Chunk, Floats, Placement

# Steps of 10 µs, 0.01 m/s² (1 mg) and 0.001 rad/s (0.06°/s).
STEPS_PER_UNIT = np.array([100_000, 100, 100, 100, 1000, 1000, 1000])
MISSING = -(2**62)


def to_table(*chunks: Chunk) -> Floats:
    """A row a sample, rounded as it will be stored: time, acceleration and any rotation."""
    table = np.empty((sum(map(len, chunks)), 4 if chunks[0].gyr_radps is None else 7))
    end = 0
    for chunk in chunks:
        rows = table[end : (end := end + len(chunk))]
        rows[:, 0], rows[:, 1:4] = chunk.time_s, chunk.acc_mps2
        if chunk.gyr_radps is not None:
            rows[:, 4:] = chunk.gyr_radps
    scale = STEPS_PER_UNIT[: table.shape[1]]
    return np.asarray(np.rint(table * scale) / scale)


def to_chunk(placement: Placement, table: Floats) -> Chunk:
    gyr_radps = table[:, 4:] if table.shape[1] > 4 else None
    return Chunk(placement, table[:, 0], table[:, 1:4], gyr_radps)


def encode(table: Floats) -> bytes:
    steps = np.rint(table * STEPS_PER_UNIT[: table.shape[1]])
    changes = np.where(np.abs(steps) < -MISSING, steps, MISSING).astype(np.int64)
    changes[1:] = changes[1:] - changes[:-1]
    # With the sign in the lowest bit, small changes leave the upper bytes zero.
    zigzag = ((changes << 1) ^ (changes >> 63)).astype("<i8", order="C")
    planes = zigzag.view(np.uint8).reshape(*table.shape, 8).transpose()
    return zlib.compress(planes.tobytes())


def decode(samples: bytes, columns: int) -> Floats:
    planes = np.frombuffer(zlib.decompress(samples), np.uint8).reshape(8, columns, -1)
    zigzag = np.ascontiguousarray(planes.transpose()).view("<u8")[..., 0]
    changes = (zigzag >> 1).astype(np.int64) ^ -(zigzag & 1).astype(np.int64)
    whole = np.cumsum(changes, axis=0)
    return np.where(whole == MISSING, np.nan, whole / STEPS_PER_UNIT[:columns])
