"""What the harnesses share. None of them needs atheris.

A harness is a module with `seeds()`, `check(data, folder)` and `IS_TEXT`. `check` returns whether
the input was taken, passes over the parser's own refusal, and lets any other exception out.
"""

import importlib
import warnings

import numpy as np

from firmware_bridge.samples import Chunk

NAMES = (
    *("devices", "recordings", "collector", "messages", "updates", "control", "files"),
    *("lab", "openpose", "c3d", "workbook"),
)


def load(name):
    return importlib.import_module(f"tests.fuzz.{name}")


def attempt(harness, data, folder):
    """An overflow or an invalid operation in numpy is a find too."""
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        return harness.check(data, folder)


def check_samples(samples, latest_s):
    """The promises of `Chunk` and `Series`. `latest_s` carries on from one call to the next."""
    if isinstance(samples, Chunk):
        key, values = samples.placement, [samples.acc_mps2, samples.gyr_radps]
    else:
        key, values = (samples.signal, samples.site), [samples.values]
    time_s = np.r_[latest_s.get(key, []), samples.time_s]
    assert np.isfinite(time_s).all(), "a time is not finite"
    assert (np.diff(time_s) >= 0).all(), "time runs backwards"
    latest_s[key] = time_s[-1:]
    for each in values:
        assert each is None or len(each) == len(samples), "values and times differ in number"
        assert each is None or not np.isinf(each).any(), "a value is infinite"
