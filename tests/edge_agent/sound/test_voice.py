import re

import miniaudio
import numpy as np
import pytest

from edge_agent.sound.blocks import RATE_HZ
from edge_agent.sound.script import LINES
from edge_agent.sound.voice import CLIPS, INDEX, Speech, length_s, packed
from tests.edge_agent.sound.ears import clip


def speaking_level_db(samples):
    window = RATE_HZ // 50
    power = (samples[: len(samples) // window * window].reshape(-1, window) ** 2).mean(axis=1)
    return 10 * np.log10(power[power > power.max() / 100].mean())


def test_every_line_has_a_clip_of_its_present_words():
    assert {name: entry["text"] for name, entry in INDEX.items()} == LINES, "scripts/render-voice"
    assert {path.stem for path in CLIPS.glob("*.ogg")} == set(LINES)


def test_the_clips_are_small():
    assert sum(path.stat().st_size for path in CLIPS.iterdir()) < 1.5e6


def test_clips_are_trimmed_faded_and_as_long_as_the_index_says():
    for name in LINES:
        samples, edge = np.abs(clip(name)), RATE_HZ // 10
        assert samples.dtype == np.float32
        whole = miniaudio.decode(packed(name), miniaudio.SampleFormat.FLOAT32, 1, RATE_HZ).samples
        assert 0 <= len(samples) - len(whole) <= RATE_HZ // 100, name
        assert np.array_equal(clip(name)[: len(whole)], np.clip(whole, -1, 1)), name
        assert 0.4 < samples.max() <= 1, name
        assert max(samples[0], samples[-1]) < 0.01, name
        assert min(samples[:edge].max(), samples[-edge:].max()) > 0.005, name


def test_clips_are_evenly_loud():
    assert np.ptp([speaking_level_db(clip(name)) for name in LINES]) < 2


def test_the_voice_is_unhurried():
    sentences = [name for name, text in LINES.items() if len(text.split()) > 3]
    words = sum(len(LINES[name].split()) for name in sentences)
    assert words / sum(map(length_s, sentences)) * 60 < 190


@pytest.mark.parametrize("size", [7, 480, 50_000])
def test_a_line_is_the_same_in_slices_of_any_size(size):
    line = Speech("glad")
    slices = [line[first : first + size] for first in range(0, len(line), size)]
    assert np.array_equal(np.concatenate(slices), clip("glad"))


def test_no_line_frightens():
    assert not re.search("danger|damage|wrong|injur", " ".join(LINES.values()), re.IGNORECASE)
