"""The whole pipeline on the simulated wearer. This shows that it works, not that it is accurate."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from edge_agent.messages.commands import GiveAnswer, ImOk
from edge_agent.messages.frames import Attention, Pose
from edge_agent.monitor import Monitor
from edge_agent.sensing.mounting import Mounting
from firmware_bridge.samples import Chunk
from firmware_bridge.simulator import Wearer, morning, ordinary_day
from tests.helpers import assert_same_events, monitored, of_kind

UPRIGHT = Mounting.given(up=(1, 0, 0), forward=(0, 0, 1))


def eventful(seed, rate_hz=50, placements=("lower_back",)):
    """A morning with jitter, a hole in time and a run of empty cells in each sensor."""
    rng = np.random.default_rng(seed)
    chunks = []
    for chunk in morning(seed, rate_hz).record(placements=placements):
        time_s = chunk.time_s + rng.uniform(0, 0.4 / rate_hz, len(chunk))
        hole_s, empty_s = rng.uniform(20, 70, 2)
        chunk.acc_mps2[(empty_s < time_s) & (time_s < empty_s + 1)] = np.nan
        keep = (time_s < hole_s) | (time_s > hole_s + 3)
        chunks.append(
            Chunk(chunk.placement, time_s[keep], chunk.acc_mps2[keep], chunk.gyr_radps[keep])
        )
    return chunks


def trunk_events(events):
    return [e for e in events if e.kind != "gap" or e.placement == "lower_back"]


def faller(seed=0, **options):
    return Wearer(seed, **options).stand(2).walk(8).fall()


@settings(max_examples=8)
@given(
    st.integers(0, 999),
    st.sampled_from([20, 50, 104]),
    st.sampled_from([0.03, 0.3, 7]),
    st.booleans(),
)
def test_events_do_not_depend_on_chunk_size(models, seed, rate_hz, typical_s, thigh):
    chunks = eventful(seed, rate_hz, ("lower_back", "left_thigh")[: 1 + thigh])
    whole = monitored(models, chunks)
    edges_s = np.cumsum(np.random.default_rng(seed).exponential(typical_s, round(125 / typical_s)))
    pieces = monitored(models, chunks, edges_s)
    assert {"activity", "movement", "unsteady", "fall", "gap"} <= {event.kind for event in whole}
    assert_same_events(trunk_events(pieces), trunk_events(whole))
    assert set(of_kind(pieces, "gap")) == set(of_kind(whole, "gap"))


@settings(max_examples=10)
@given(st.integers(0, 999), st.floats(25, 115))
def test_later_samples_never_change_an_event_already_raised(models, seed, cut_s):
    (chunk,) = eventful(seed)
    so_far = monitored(models, [chunk.between(0, cut_s)], finish=False)
    other_future = replace(chunk, acc_mps2=chunk.acc_mps2.copy())
    other_future.acc_mps2[chunk.time_s >= cut_s] *= -2
    assert so_far
    for future in (chunk, other_future):
        assert_same_events(monitored(models, [future])[: len(so_far)], so_far)


@pytest.mark.parametrize("rate_hz", [20, 50, 200])
def test_raised_is_the_last_sample_needed(models, rate_hz):
    (chunk,) = eventful(3, rate_hz)
    events = monitored(models, [chunk])
    for event in (of_kind(events, "unsteady")[0], of_kind(events, "fall")[0]):
        needed = np.searchsorted(chunk.time_s, event.raised + 2e-5, side="right")
        for samples, count in ((needed, 1), (needed - 1, 0)):
            early = monitored(models, [chunk[:samples]], finish=False)
            assert len(of_kind(early, event.kind, t=event.t)) == count


@pytest.mark.parametrize("gyroscope", [True, False])
@pytest.mark.parametrize("rate_hz", [20, 200])
def test_a_fall_is_the_same_however_the_sensor_is_worn(models, rate_hz, gyroscope):
    (chunk,) = faller(rate_hz=rate_hz).lie(6).record(gyroscope=gyroscope)
    (fall,) = of_kind(monitored(models, [chunk]), "fall")
    assert fall.t == pytest.approx(
        chunk.time_s[np.linalg.norm(chunk.acc_mps2, axis=1).argmax()], abs=0.1
    )
    assert fall.raised - fall.t < 5
    for turn in Rotation.random(3, rng=1):
        gyr_radps = turn.apply(chunk.gyr_radps) if gyroscope else None
        turned = Chunk("lower_back", chunk.time_s, turn.apply(chunk.acc_mps2), gyr_radps)
        (again,) = of_kind(monitored(models, [turned]), "fall")
        assert (again.t, again.raised) == pytest.approx((fall.t, fall.raised), abs=0.05)


def test_a_fall_is_lying_afterwards_and_is_no_movement_or_bend(models):
    wearer = faller().lie(50)
    events = monitored(models, wearer.record())
    assert of_kind(events, "activity")[-1].label == "lying"
    assert [movement.label for movement in of_kind(events, "movement")] == ["walk"]
    assert not of_kind(events, "exposure")


@pytest.mark.parametrize("gyroscope", [True, False])
def test_an_ordinary_day_is_told_as_it_was_scripted(models, gyroscope):
    wearer = ordinary_day(7)
    events = monitored(models, wearer.record(gyroscope=gyroscope))
    labels = {
        "bend": "bend",
        "sit_down": "stand_to_sit",
        "stand_up": "sit_to_stand",
        "walk": "walk",
    }
    scripted = [action for action in wearer.script if action.name in labels]
    movements = of_kind(events, "movement")
    assert [m.label for m in movements] == [labels[action.name] for action in scripted]
    for movement, action in zip(movements, scripted, strict=True):
        assert (movement.t, movement.end) == pytest.approx(action[:2], abs=1.3)
    spells = of_kind(events, "activity")
    assert [spell.t for spell in spells[1:]] == [spell.end for spell in spells[:-1]]
    assert len(of_kind(spells, "activity", label="sitting")) == 5
    assert not [e for e in events if e.kind in ("fall", "unsteady", "exposure")]


def test_nothing_is_detected_across_a_gap(models):
    (chunk,) = faller().lie(10).record()
    chunk.acc_mps2[(chunk.time_s > 9.5) & (chunk.time_s < 13)] = np.nan
    events = monitored(models, [chunk])
    (gap,) = of_kind(events, "gap")
    assert (gap.t, gap.end) == (9.5, 13)
    assert [(e.t, e.active) for e in of_kind(events, "monitoring")] == [(9.5, False), (13, True)]
    assert not of_kind(events, "fall")
    spans = of_kind(events, "activity") + of_kind(events, "movement")
    assert spans
    assert all(span.end <= gap.t + 0.02 or span.t >= gap.end for span in spans)


def test_losing_the_thigh_changes_no_fall_or_transfer(models):
    back, thigh = morning(2).record(placements=("lower_back", "right_thigh"))

    def essentials(*chunks):
        events = monitored(models, chunks)
        return [
            e
            for e in events
            if e.kind in ("fall", "unsteady", "movement") and getattr(e, "label", "") != "walk"
        ]

    assert_same_events(essentials(back, thigh.between(0, 40)), essentials(back))


def test_guarding_shows_in_score_and_markers_and_against_the_baseline(models):
    wearer = Wearer(5).walk(10).stand(3)
    for guarding in [0] * 14 + [1] * 6:
        wearer.bend(guarding=guarding).stand(3)
    bends = of_kind(monitored(models, wearer.record()), "movement", label="bend")
    assert [bend.guarded for bend in bends] == [None] * 10 + [False] * 4 + [True] * 6
    for name, sign in (("duration_s", 1), ("range_deg", -1), ("peak_speed_dps", -1)):
        values = [sign * getattr(bend.markers, name) for bend in bends]
        assert np.median(values[14:]) > np.median(values[:14]), name


def test_frames_follow_the_trunk_and_the_models_attention(models):
    (chunk,) = Wearer(mounting=np.eye(3)).stand(4).bend(depth_deg=60, hold_s=2).stand(6).record()
    monitor = Monitor(models, mounting=UPRIGHT)
    frames = [f for i in range(0, len(chunk), 5) for f in monitor.feed(chunk[i : i + 5]).frames]
    assert max(f.flexion_deg for f in frames if isinstance(f, Pose)) == pytest.approx(60, abs=10)
    down, up = (frame for frame in frames if isinstance(frame, Attention))
    assert down.t < up.t
    assert sum(map(sum, down.shares.values())) == pytest.approx(1, abs=1e-4)
    assert sum(down.shares["thigh"]) == 0


def test_silence_is_noticed_and_an_unanswered_fall_escalates_on_ticks_alone(models):
    monitor = Monitor(models)
    (chunk,) = faller().lie(4).record()
    (opened,) = of_kind(monitor.feed(chunk).events, "fall_check")
    assert not monitor.tick(chunk.time_s[-1] + 1).events
    assert of_kind(monitor.tick(chunk.time_s[-1] + 3).events, "monitoring", active=False)
    (escalated,) = monitor.tick(opened.t + 61).events
    assert (escalated.state, escalated.t) == ("escalated", pytest.approx(opened.t + 60))
    assert not monitor.obey(ImOk("a", "fall-of-last-week"), 100).events
    assert [e.state for e in monitor.obey(ImOk("b", opened.fall_id), 101).events] == ["ok"]


def test_a_sensor_that_never_speaks_is_not_monitoring(models):
    monitor = Monitor(models)
    assert not monitor.tick(100).events
    assert [event.active for event in monitor.tick(103).events] == [False]
    gap, back = monitor.feed(*Wearer().stand(2).record(start_s=110)).events
    assert (gap.t, gap.end, back.active) == (100, 110, True)


def test_a_restart_keeps_the_open_check_the_open_spell_and_the_answers_given(models):
    before = Monitor(models)
    reported = before.feed(*faller().lie(20).record(start_s=1000)).events
    answer = GiveAnswer("once", pain=3)
    assert len(before.obey(answer, 1031).events) == 1

    after = Monitor(models, state=json.loads(json.dumps(before.state())))
    resumed = after.tick(5).events  # the clock has gone back
    (spell,) = of_kind(resumed, "activity", label="lying")
    assert spell.t == of_kind(reported + resumed, "activity")[-2].end
    assert [check.state for check in of_kind(resumed, "fall_check")] == ["open"]
    assert not after.obey(answer, 6).events
    assert of_kind(after.tick(66).events, "fall_check", state="escalated")
    assert after.mounting_source == "learnt"


@pytest.mark.parametrize(
    ("reason", "script"),
    [
        ("sustained_bend", lambda w: w.bend(depth_deg=72, hold_s=40)),
        ("repeated_bends", lambda w: [w.bend(depth_deg=80).stand(2) for _ in range(11)]),
        ("fast_bend_with_twist", lambda w: w.bend(depth_deg=70, twist_deg=55, pace=1.6)),
        (
            None,
            lambda w: w.bend(depth_deg=40, hold_s=40).bend(twist_deg=40, pace=0.4).bend(pace=1.6),
        ),
    ],
)
def test_exposure(models, reason, script):
    wearer = Wearer(4).walk(10).stand(3)
    script(wearer)
    events = monitored(models, wearer.stand(6).record())
    expected = [reason] if reason else []
    assert [event.reason for event in of_kind(events, "exposure")] == expected
    assert [cue.reason for cue in of_kind(events, "cue") if cue.reason != "guarded"] == expected


@given(st.integers(0, 999), st.sampled_from([0.0, 1e-3, 10, 150]), st.integers(0, 700))
def test_no_signal_breaks_it(models, seed, scale, samples):
    rng = np.random.default_rng(seed)
    time_s = np.cumsum(
        rng.choice([0, 0.001, 0.02, 0.05, 1], samples, p=[0.1, 0.1, 0.6, 0.197, 0.003])
    )
    acc, gyr = rng.normal(0, scale, (2, samples, 3))
    acc[rng.random(samples) < 0.05] = gyr[rng.random(samples) < 0.05] = np.nan
    monitor = Monitor(models)
    events = (
        monitor.feed(Chunk("lower_back", time_s, acc, gyr / 5)).events + monitor.finish().events
    )
    json.dumps([monitor.state(), [vars(e) for e in events]], allow_nan=False, default=vars)
    assert all(0 <= event.t <= time_s[-1] + 0.001 for event in events)


@pytest.mark.parametrize("after_s", [0.4, 1.0])
def test_a_fall_that_silences_the_sensor_is_still_asked_about(models, after_s):
    (chunk,) = faller().lie(5).record()
    impact_s = chunk.time_s[np.linalg.norm(chunk.acc_mps2, axis=1).argmax()]
    monitor = Monitor(models)
    monitor.feed(chunk.between(0, impact_s + after_s))
    events = monitor.tick(impact_s + 4).events
    (fall,) = of_kind(events, "fall")
    assert (fall.t, fall.raised) == pytest.approx((impact_s, impact_s + after_s), abs=0.05)
    assert of_kind(events, "fall_check", state="open")


def test_a_sensor_that_starts_late_or_stops_early_leaves_a_gap(models):
    back, thigh = Wearer().stand(60).record(placements=("lower_back", "left_thigh"))
    events = monitored(models, [back.between(0, 40), thigh.between(10, 60)], edges_s=[5, 50])
    gaps = {(gap.placement, round(gap.t), round(gap.end)) for gap in of_kind(events, "gap")}
    assert gaps == {("left_thigh", 0, 10), ("lower_back", 40, 60)}


def test_a_restart_reports_the_open_walk_and_the_time_it_was_away(models):
    before = Monitor(models)
    assert not of_kind(before.feed(*Wearer().walk(95).record()).events, "movement")
    events = Monitor(models, state=before.state()).feed(*Wearer().stand(3).record(3600)).events
    assert of_kind(events, "movement", label="walk")[0].end > 70
    assert [(round(gap.t), gap.end) for gap in of_kind(events, "gap")] == [(95, 3600)]


def test_a_guess_at_upright_is_not_kept(models):
    before = Monitor(models)
    before.feed(*Wearer(posture="lying").lie(15).record())
    events = monitored(models, Wearer().stand(20).record(100), state=before.state())
    assert of_kind(events, "activity")[-1].label != "lying"


def test_a_clock_that_steps_back_stops_neither_monitoring_nor_a_fall_check(models):
    both = ("lower_back", "right_thigh")
    monitor = Monitor(models)
    monitor.feed(*faller().lie(5).record(3600, both))
    events = monitor.feed(*Wearer(posture="lying").lie(5).record(0, both)).events
    events += monitor.feed(*Wearer(posture="lying").lie(65).record(5, both)).events
    assert of_kind(events, "fall_check", state="escalated")
    assert of_kind(monitor.finish().events, "activity", label="lying", t=0)
