from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt, spectrogram

from edge_agent.messages.events import Answer, Cue, CueReason, FallCheck, Monitoring, Prompt
from edge_agent.messages.frames import Pose
from edge_agent.sound import RATE_HZ, Soundscape
from edge_agent.sound.motifs import CHIME
from edge_agent.sound.synth import Note, Synth

TICK = RATE_HZ // 10
CUES = [Cue(0, reason) for literal in get_args(CueReason) for reason in get_args(literal)]
PROMPT = Prompt(0, "guarded_spell", "prompt")
SOFT = [*CUES, PROMPT, Answer(0, "prompt", 3, 2, 7, ""), Monitoring(0, active=False)]
CHECKS = [FallCheck(0, "fall", state) for state in ("open", "escalated", "ok", "recovered")]
OPEN, ESCALATED, OK, RECOVERED = CHECKS

ticks = st.lists(
    st.tuples(st.lists(st.sampled_from(SOFT + CHECKS), max_size=3), st.floats(-30, 180)),
    min_size=1,
    max_size=30,
)


def listen(soundscape, seconds, *events):
    soundscape.hear(events)
    return soundscape.render(round(seconds * RATE_HZ))


def play_ticks(ticks, cuts=(), activity="other", bend_notes=True):
    soundscape = Soundscape(volume=1, bend_notes=bend_notes)
    blocks = []
    for events, flexion_deg in ticks:
        soundscape.hear(events, [Pose(0, flexion_deg, 0, activity)])
        blocks += [soundscape.render(count) for count in np.diff([0, *sorted(cuts), TICK])]
    return np.concatenate([*blocks, soundscape.render(RATE_HZ)])


def bend(angles_deg, **options):
    return play_ticks([([], angle_deg) for angle_deg in angles_deg], **options)


def peak_dbfs(sound):
    return 20 * np.log10(max(np.abs(sound).max(), 1e-9))


def pitch_hz(sound):
    return np.abs(np.fft.rfft(sound, RATE_HZ)).argmax()


def test_pitch_follows_the_angle_on_tuned_notes():
    angles_deg = np.arange(18, 100, 7)
    path_deg = [*angles_deg, *angles_deg[-2::-1]]
    sound = bend(np.repeat(path_deg, 5))
    pitches_hz = [pitch_hz(note) for note in sound.reshape(-1, 5 * TICK)[: len(path_deg)]]
    assert np.array_equal(np.sign(np.diff(pitches_hz)), np.sign(np.diff(path_deg)))
    semitones = 12 * np.log2(np.divide(pitches_hz, 440))
    assert np.allclose(semitones, semitones.round(), atol=0.05)


@pytest.mark.parametrize("border_deg", [15, 36, 106])
def test_swaying_on_the_border_of_a_note_does_not_trill(border_deg):
    sound = bend([border_deg + 1, border_deg - 1] * 10)
    assert sound[: 5 * TICK].any()
    assert not sound[5 * TICK :].any()


def test_bend_notes_sound_only_for_a_bend_and_when_asked_for():
    assert bend([40]).any()
    assert not bend([0, 14, -60, float("nan")]).any()
    assert not bend([40], activity="lying").any()
    assert not bend([40], activity="walking").any()
    assert not bend([40], bend_notes=False).any()


@pytest.mark.parametrize("event", SOFT, ids=repr)
def test_a_motif_is_quiet_and_brief(event):
    sound = listen(Soundscape(), 4, event)
    assert -24 < peak_dbfs(sound) < -13
    assert not sound[round(2.5 * RATE_HZ) :].any()


def test_motifs_are_distinct():
    sounds = [listen(Soundscape(), 2.5, event) for event in [*SOFT, OPEN]]
    pictures = [spectrogram(sound, nperseg=2048, mode="magnitude")[2].ravel() for sound in sounds]
    for one, other in combinations(pictures, 2):
        assert np.corrcoef(one, other)[0, 1] < 0.6


def test_motifs_take_turns():
    cue, both = listen(Soundscape(), 4, CUES[0]), listen(Soundscape(), 4, CUES[0], PROMPT)
    assert np.array_equal(cue[: 15 * TICK], both[: 15 * TICK])
    assert peak_dbfs(both - cue) == pytest.approx(peak_dbfs(listen(Soundscape(), 4, PROMPT)), 0.01)


def test_good_news_and_unknown_falls_are_silent():
    assert not listen(Soundscape(), 1, Monitoring(0, active=True), OK).any()


@pytest.mark.parametrize("closing", [OK, RECOVERED])
def test_the_fall_call_repeats_until_its_own_check_closes_then_settles(closing):
    soundscape = Soundscape()
    for events in (
        [OPEN],
        [Monitoring(0, active=False)],
        [FallCheck(0, "other", "ok")],
        [ESCALATED],
    ):
        for second in listen(soundscape, 6, *events).reshape(6, -1):
            assert peak_dbfs(second) > -9
    after = listen(soundscape, 10, closing)
    assert -30 < peak_dbfs(after[: 2 * RATE_HZ]) < -13
    assert not after[6 * RATE_HZ :].any()


def test_the_fall_call_starts_at_once_whatever_the_volume():
    soundscape = Soundscape(volume=0)
    assert not listen(soundscape, 0.1, *SOFT).any()
    assert peak_dbfs(listen(soundscape, 0.1, OPEN)) > -9


def test_cues_from_around_a_fall_are_not_played_after_it_but_a_prompt_is():
    def after_a_fall(*events):
        soundscape = Soundscape()
        listen(soundscape, 2, *events, OPEN, *events)
        return listen(soundscape, 8, OK)

    assert np.array_equal(after_a_fall(*CUES), after_a_fall())
    assert not np.array_equal(after_a_fall(PROMPT), after_a_fall())


@given(ticks, st.lists(st.integers(0, TICK), min_size=1, max_size=5))
def test_block_size_changes_no_sample(ticks, cuts):
    assert np.array_equal(play_ticks(ticks), play_ticks(ticks, cuts))


def test_a_long_block_equals_many_short_ones():
    soundscape = Soundscape()
    short = [listen(soundscape, 0.01, *SOFT)] + [listen(soundscape, 0.01) for _ in range(999)]
    assert np.array_equal(np.concatenate(short), listen(Soundscape(), 10, *SOFT))


@given(ticks)
def test_nothing_clicks_or_passes_the_ceiling(ticks):
    sound = play_ticks(ticks)
    assert sound.dtype == np.float32
    assert peak_dbfs(sound) <= -3
    # A click is a burst at every frequency, and no note reaches this high.
    assert peak_dbfs(sosfilt(butter(8, 14_000, "high", fs=RATE_HZ, output="sos"), sound)) < -50


def test_the_limiter_holds_an_overload_at_minus_3_dbfs():
    synth = Synth()
    synth.play(Note(69, 1, CHIME), level=20, start_frame=0)
    sound = synth.render(RATE_HZ)
    assert -3.1 < peak_dbfs(sound) <= -3
    assert pitch_hz(sound) == 440


def test_volume_has_limits():
    with pytest.raises(ValueError, match="from 0 to 1"):
        Soundscape(volume=11)
