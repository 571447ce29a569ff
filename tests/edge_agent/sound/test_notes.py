import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge_agent.sound import RATE_HZ, motifs
from edge_agent.sound.ensemble import VOICES

NOTES = [*motifs.SCALE, *(note for voice in VOICES for note in voice.notes)]


def sine_by_sine(note, frames):
    timbre, time_s = note.timbre, np.arange(len(note))[frames] / RATE_HZ
    phase = 2 * np.pi * 440 * 2 ** ((note.pitch - 69) / 12) * time_s
    wave = sum(
        share * amplitude * np.exp(-n * time_s / timbre.decay_s) * np.sin(n * detuning * phase)
        for detuning, share in ((1, 1), (1.003, timbre.shimmer))
        for n, amplitude in enumerate(timbre.harmonics, start=1)
    )
    for ramp in (time_s / timbre.attack_s, (note.length_s - time_s) / (0.4 * note.length_s)):
        wave *= np.sin(np.pi / 2 * np.minimum(ramp, 1)) ** 2
    return wave / (sum(timbre.harmonics) * (1 + timbre.shimmer))


@given(st.sampled_from(NOTES), st.floats(0, 1), st.integers(0, 10_000))
def test_any_stretch_of_a_note_is_its_sum_of_sines(note, begun, frame_count):
    frames = slice(first := round(begun * len(note)), first + frame_count)
    np.testing.assert_allclose(note[frames], sine_by_sine(note, frames), atol=1e-4)
