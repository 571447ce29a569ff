import tracemalloc
from dataclasses import replace
from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import spectrogram

from edge_agent.messages import events as e
from edge_agent.messages.frames import Breath, Focus, OpenFall, Pose, Reach, Say, Situation, Tick
from edge_agent.sound import RATE_HZ, Soundscape, motifs, readiness, voice
from edge_agent.sound.notes import Note
from edge_agent.sound.synth import limited
from tests.edge_agent.sound.ears import (
    TICK,
    click_dbfs,
    during,
    lines_in,
    listen,
    peak_dbfs,
    pitch_of,
    rms,
)

CUES = [e.Cue(0, reason) for literal in get_args(e.CueReason) for reason in get_args(literal)]
PROMPT = e.Prompt(0, "guarded_spell", "prompt")
MOTIFS = [*CUES, PROMPT, e.Answer(0, "prompt", 3, 2, 7, "")]
SPOKEN = {
    e.Cue(0, "sensor_lost"): "sensor_lost",
    e.Calibration(0, "stand"): "stand",
    e.Calibration(0, "bend"): "lean",
    e.Repetition(0, 1, "bend", 3, 40, 50): "3",
    e.Exercise(0, 1, "bend", 5, 5, 40, 60): "well_done",
    Say(("7",)): "7",
    **{e.ExerciseStep(0, "bend", i): i for i in get_args(e.Instruction) if i != "go"},
    **{e.ExerciseStep(0, name, "go"): f"go_{name}" for name in get_args(e.ExerciseName)},
}
SOUNDS = ("wave", "flat", "breath")
REACHES = [
    *(Reach(0, a, 40, 60, 40, sound, "open") for a in (0, 20, 50) for sound in SOUNDS),
    Reach(0, 5, None, None, None, "wave", "open"),
]
SOFT = [*MOTIFS, *SPOKEN, *REACHES, Pose(0, 40, 0, "other"), Breath(-0.1, -1), Breath(0, 1)]
CALM, QUIET, MUSIC = Situation(), Situation(quiet=True), Situation(music=True)
FALLEN = Situation(falls=(OpenFall("fall", 60, escalated=False),))
ESCALATED = Situation(falls=(OpenFall("fall", 60, escalated=True),))
CALLED = Situation(falls=(OpenFall("fall", 60, escalated=True, called_for_help=True),))
REACHED = Situation(falls=(OpenFall("fall", 60, escalated=True, reached=True),))
FALL_LINES = (
    "are_you_ok",
    "press_if_ok",
    "nobody_alerted",
    "will_alert",
    "trying_to_reach",
    "reached",
    "help_heard",
)
CHANGES = [
    *(CALM, QUIET, MUSIC, MUSIC, MUSIC, FALLEN, ESCALATED, Say(("press_again",), private=False)),
    *(Focus(0, {"a": a, "b": 1 - a}, a) for a in (0, 1)),
]

ticks = st.lists(
    st.tuples(
        st.lists(st.sampled_from(SOFT) | st.sampled_from(CHANGES), max_size=4),
        st.sampled_from([1, 1, 1, 0.3, 0]),
    ),
    min_size=5,
    max_size=25,
)


def play_ticks(ticks, cuts=()):
    soundscape, blocks = Soundscape(bend_notes=True), []
    for messages, soundscape.volume in ticks:
        listen(soundscape, 0, *messages)
        blocks += [soundscape.render(count) for count in np.diff([0, *sorted(cuts), TICK])]
    return np.concatenate([*blocks, soundscape.render(RATE_HZ)])


@pytest.mark.parametrize("event", MOTIFS, ids=repr)
def test_a_motif_is_quiet_brief_and_where_small_speakers_play(event):
    soundscape = Soundscape()
    sound = listen(soundscape, 8, event)
    assert -24 < peak_dbfs(sound) < -13
    assert not soundscape.sounding
    if event not in SPOKEN:
        assert not during(sound, 2.5).any()
        power = np.abs(np.fft.rfft(sound)) ** 2
        assert power[8 * 280 : 8 * 2000].sum() > 0.95 * power.sum()


def test_motifs_are_distinct_however_they_are_lined_up():
    sounds = [listen(Soundscape(), 2.5, message) for message in [*MOTIFS, FALLEN]]
    pictures = [spectrogram(sound, nperseg=2048, mode="magnitude")[2][:170] for sound in sounds]
    for one, other in combinations(pictures, 2):
        likeness = max(np.sum(one * np.roll(other, lag, 1)) for lag in range(one.shape[1]))
        assert likeness / np.linalg.norm(one) / np.linalg.norm(other) < 0.65


def test_motifs_take_turns():
    cue, both = listen(Soundscape(), 4, CUES[0]), listen(Soundscape(), 4, CUES[0], PROMPT)
    assert np.array_equal(cue[: 15 * TICK], both[: 15 * TICK])
    assert peak_dbfs(both - cue) == pytest.approx(peak_dbfs(listen(Soundscape(), 4, PROMPT)), 0.01)


def test_a_resumed_prompt_chimes_again():
    resumed = listen(Soundscape(), 2, e.PromptStep(0, "prompt", "resumed"))
    assert np.array_equal(resumed, listen(Soundscape(), 2, PROMPT))


def test_other_news_is_silent():
    soundscape = Soundscape()
    news = [e.Monitoring(0, active=False), e.PromptStep(0, "prompt", "snoozed"), Say(("unknown",))]
    listen(soundscape, 0, CALM, *news)
    assert not soundscape.sounding
    assert not listen(soundscape, 1).any()


@pytest.mark.parametrize(("message", "line"), SPOKEN.items(), ids=str)
def test_what_is_spoken(message, line):
    assert lines_in(listen(Soundscape(), voice.length_s(line) + 2, message), [line]) == [line]


def test_lines_come_in_order_and_cut_short_those_before():
    soundscape = Soundscape()
    first = listen(soundscape, 1.5, Say(("3", "stand", "4")))
    sound = np.concatenate([first, listen(soundscape, 6, Say(("6", "5")))])
    assert lines_in(sound, ["3", "4", "5", "6", "stand"]) == ["3", "6", "5"]


def test_an_instruction_is_finished_and_then_only_the_newest_follows():
    soundscape, lines = Soundscape(), ["stand", "comfortable", "maximum"]
    sounds = [listen(soundscape, 1, e.ExerciseStep(0, "bend", line)) for line in lines]
    sound = np.concatenate([*sounds, listen(soundscape, 9)])
    assert lines_in(sound, lines) == ["stand", "maximum"]


def test_the_last_count_the_ending_and_a_question_are_all_heard():
    ending = [e.Repetition(0, 1, "bend", 5, 40, 50), e.Exercise(0, 1, "bend", 5, 5, 40, 60)]
    sound = listen(Soundscape(), 8, *ending, PROMPT, Say(("7",)))
    assert lines_in(sound, ["5", "7", "well_done"]) == ["5", "well_done", "7"]


def test_speech_ducks_the_music_which_then_comes_back():
    say = Say(("stand",))
    alone = listen(Soundscape(), 7, MUSIC)
    beneath = listen(Soundscape(), 7, MUSIC, say) - listen(Soundscape(), 7, say)
    assert rms(during(beneath, 0.2, 2)) < 0.35 * rms(during(alone, 0.2, 2))
    assert np.array_equal(during(beneath, 6), during(alone, 6))


def test_an_exercise_may_be_done_to_music():
    soundscape = Soundscape()
    reach = Reach(0, 20, 40, 60, 40, "music", "open")
    sound = listen(soundscape, 2, Situation(exercise="bend"), reach)
    assert np.array_equal(sound, listen(Soundscape(), 2, MUSIC))
    assert not during(listen(soundscape, 2, CALM), 1).any()
    assert not soundscape.sounding


@pytest.mark.parametrize(
    ("audience", "heard"),
    [("private", [1, 1, 1, 1]), ("open", [0, 1, 1, 1]), ("alarm", [0, 0, 0, 1])],
)
def test_who_hears_what(audience, heard):
    messages = [Say(("7",)), Say(("7",), private=False), CUES[0], FALLEN]
    assert [listen(Soundscape(audience=audience), 1, m).any() for m in messages] == heard


@pytest.mark.parametrize("shut", ["quiet", "volume"])
def test_one_gate_stops_everything_at_once_and_keeps_nothing_for_later(shut):
    soundscape = Soundscape(bend_notes=True)
    assert listen(soundscape, 1, MUSIC, *SOFT).any()
    soundscape.volume = 0 if shut == "volume" else 0.4
    assert not during(listen(soundscape, 0.1, replace(MUSIC, quiet=shut == "quiet")), 0.02).any()
    for message in SOFT:
        assert not listen(soundscape, 0.1, message).any()
        assert not soundscape.sounding
    soundscape.volume = 0.4
    assert not listen(soundscape, 3, CALM).any()


def test_volume_scales_every_soft_sound():
    loud, soft = (listen(Soundscape(volume), 2, MUSIC, *SOFT) for volume in (0.4, 0.1))
    assert np.allclose(loud, 4 * soft, atol=1e-6)


def test_volume_has_limits():
    with pytest.raises(ValueError, match="from 0 to 1"):
        Soundscape(volume=11)
    with pytest.raises(ValueError, match="from 0 to 1"):
        Soundscape().volume = -1


@pytest.mark.parametrize(
    ("situation", "alerts_someone", "truth"),
    [
        (FALLEN, False, "nobody_alerted"),
        (FALLEN, True, "will_alert"),
        (ESCALATED, False, "nobody_alerted"),
        (ESCALATED, True, "trying_to_reach"),
        (REACHED, True, "reached"),
    ],
)
def test_the_fall_check_tells_the_truth_whatever_the_gate(situation, alerts_someone, truth):
    situation = replace(situation, alerts_someone=alerts_someone)
    sound = listen(Soundscape(volume=1), 19, situation)
    assert peak_dbfs(sound[:TICK]) > -9
    assert lines_in(sound, FALL_LINES) == ["are_you_ok", "press_if_ok", truth]
    shut = Soundscape(volume=0, audience="alarm")
    assert np.array_equal(sound, listen(shut, 19, replace(situation, quiet=True)))


def test_a_call_for_help_is_heard_back_and_promises_nothing():
    assert lines_in(listen(Soundscape(), 19, CALLED), FALL_LINES) == [
        "help_heard",
        "nobody_alerted",
    ]


def test_the_fall_check_repeats_less_often_once_escalated_and_never_gives_up():
    def asked(sound):
        return len(lines_in(sound, ["are_you_ok"]))

    soundscape = Soundscape()
    assert asked(listen(soundscape, 60, FALLEN)) >= 3
    assert asked(listen(soundscape, 60, ESCALATED)) == 2
    for _ in range(10):
        assert peak_dbfs(listen(soundscape, 45)) > -9
        assert soundscape.sounding


def test_a_fall_silences_all_else_at_once_and_other_news_does_not_restart_it():
    soundscape, fallen = Soundscape(volume=1), replace(FALLEN, music=True)
    listen(soundscape, 1, MUSIC, *SOFT)
    sound = [listen(soundscape, 1, replace(fallen, bad_day=bool(i % 2)), *SOFT) for i in range(4)]
    alone = listen(Soundscape(), 4, FALLEN)
    assert np.array_equal(during(np.concatenate(sound), 0.02), during(alone, 0.02))


def test_a_press_during_the_check_is_answered_and_the_check_goes_on():
    soundscape = Soundscape(volume=0, audience="alarm")
    listen(soundscape, 3, FALLEN)
    sound = listen(soundscape, 9, Say(("press_again",), private=False))
    assert lines_in(sound, ["press_again", "are_you_ok"]) == ["press_again", "are_you_ok"]


def test_a_closed_check_settles_and_only_a_waiting_prompt_follows():
    def after_a_fall(situation, *messages):
        soundscape = Soundscape()
        listen(soundscape, 0.1, *messages)
        listen(soundscape, 3, FALLEN, *messages)
        return listen(soundscape, 8, situation)

    settled = after_a_fall(CALM)
    assert lines_in(settled, ["glad", *FALL_LINES]) == ["glad"]
    assert not during(settled, 5).any()
    assert np.array_equal(after_a_fall(CALM, *SOFT), settled)
    prompted = after_a_fall(Situation(prompt=PROMPT)) - settled
    assert prompted.any()
    assert not during(prompted, 0, 3).any()


@given(ticks, st.lists(st.integers(0, TICK), min_size=1, max_size=5))
def test_block_size_changes_no_sample(ticks, cuts):
    assert np.array_equal(play_ticks(ticks), play_ticks(ticks, cuts))


@pytest.mark.parametrize("messages", [[MUSIC, *SOFT], [FALLEN]])
def test_a_long_block_equals_many_short_ones(messages):
    soundscape = Soundscape()
    short = [listen(soundscape, 0.01, *messages)] + [listen(soundscape, 0.01) for _ in range(1599)]
    assert np.array_equal(np.concatenate(short), listen(Soundscape(), 16, *messages))


@given(ticks)
def test_nothing_clicks_or_passes_the_ceiling(ticks):
    sound = play_ticks(ticks)
    assert sound.dtype == np.float32
    assert peak_dbfs(sound) <= -3
    assert click_dbfs(sound) < -55


def test_the_click_measure_hears_a_cut_note():
    sound = listen(Soundscape(), 1, PROMPT)
    sound[np.abs(sound).argmax() :] = 0
    assert click_dbfs(sound) > -40


def test_the_limiter_holds_an_overload_at_minus_3_dbfs():
    sound = limited(20 * Note(69, 1, motifs.CHIME)[:])
    assert -3.1 < peak_dbfs(sound) <= -3
    assert pitch_of(sound) == 69


def test_music_cues_and_a_fall_check_need_little_memory():
    soundscape = Soundscape()
    tracemalloc.start()
    try:
        for message in (MUSIC, PROMPT, Say(("advice",)), FALLEN, CALM):
            listen(soundscape, 0, message)
            for _ in range(40):
                soundscape.render(TICK)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 4e6


def test_once_preloaded_the_fall_check_reads_no_file(monkeypatch, tmp_path):
    voice.packed.cache_clear()
    readiness.preload()
    monkeypatch.setattr(voice, "CLIPS", tmp_path)
    soundscape = Soundscape()
    for message in (FALLEN, Tick(), ESCALATED, CALLED, REACHED, CALM):
        listen(soundscape, 19, message)


def test_an_output_that_is_not_rendered_builds_up_no_backlog():
    soundscape = Soundscape()
    for _ in range(300):
        listen(soundscape, 0, *SOFT)
    listen(soundscape, 40)
    assert not soundscape.sounding
