"""Measuring rendered sound."""

from functools import cache

import numpy as np
from scipy.signal import butter, oaconvolve, sosfilt

from edge_agent.sound.blocks import RATE_HZ
from edge_agent.sound.voice import Speech

TICK = RATE_HZ // 10


@cache
def clip(name):
    return Speech(name)[:]


def listen(soundscape, seconds, *messages):
    events = [message for message in messages if hasattr(message, "kind")]
    soundscape.hear(events, [message for message in messages if message not in events])
    return soundscape.render(round(seconds * RATE_HZ))


def during(sound, start_s, end_s=None):
    return sound[round(start_s * RATE_HZ) : end_s and round(end_s * RATE_HZ)]


def peak_dbfs(sound):
    return 20 * np.log10(max(np.abs(sound).max(), 1e-9))


def rms(sound):
    return np.sqrt(np.mean(np.square(sound, dtype=float)))


def power_by_hz(sound):
    """Of at most a second."""
    return np.abs(np.fft.rfft(sound * np.hanning(len(sound)), RATE_HZ)) ** 2


def pitch_of(sound):
    """The strongest, as a MIDI number with a fraction."""
    return 69 + 12 * np.log2(power_by_hz(sound).argmax() / 440)


def centre_hz(sound):
    power = np.abs(np.fft.rfft(sound)) ** 2
    return np.average(np.fft.rfftfreq(len(sound), 1 / RATE_HZ), weights=power)


def click_dbfs(sound):
    """A click is a burst at every frequency, and neither notes nor speech reach this high."""
    return peak_dbfs(sosfilt(butter(10, 18_000, "high", fs=RATE_HZ, output="sos"), sound))


def lines_in(sound, names):
    """Which of these lines are spoken to their end, in order, found by matching their clips."""
    found = []
    heard = sound[::6].astype(float)
    for name in names:
        for phase in range(6):
            line = clip(name)[phase::6].astype(float)
            if len(line) > len(heard):
                continue
            energy = oaconvolve(heard**2, np.ones(len(line)), "valid").clip(1e-6)
            match = oaconvolve(heard, line[::-1], "valid") / np.sqrt(energy * (line @ line))
            found += [(at * 6, name) for at in np.flatnonzero(match > 0.97)]
    found.sort()
    before = [(-RATE_HZ, ""), *found]
    return [name for (at, name), (last, _) in zip(found, before, strict=False) if at - last > TICK]
