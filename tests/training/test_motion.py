from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.samples import GRAVITY_MPS2
from firmware_bridge.simulator import Wearer, morning
from training.datasets.trial import Span, Trial
from training.motion.calibration import calibrated
from training.motion.clip import Clip
from training.motion.guarding import Guarding
from training.motion.motion import Motion, up_of
from training.motion.other_sensor import Device


def known_bend():
    """Tilting 60° and dropping 0.3 m between seconds 4 and 6."""
    share = np.clip((np.arange(500) / 50 - 4) / 2, 0, 1)
    done = share - np.sin(2 * np.pi * share) / (2 * np.pi)
    drop_mps2 = -0.3 * 2 * np.pi * np.sin(2 * np.pi * share) / 4
    motion = Motion(
        50, up_of(np.outer(done, [np.pi / 3, 0])), np.outer(drop_mps2, [1, 0, 0]), 0 * share
    )
    return Clip(motion, movements=(Span(4, 6, "bend_down"),))


def travel_m(clip):
    return np.cumsum(np.cumsum(clip.trunk.level_acc_mps2[:, 0]))[-1] / 50**2


@pytest.mark.parametrize("gyroscope", [True, False])
def test_taking_a_recording_apart_loses_nothing(gyroscope):
    (chunk,) = Wearer().walk(5).bend(twist_deg=30).sit_down().record(gyroscope=gyroscope)
    again = Motion.of(chunk, 50).sensed()
    assert again.acc_mps2 == pytest.approx(chunk.acc_mps2)
    if gyroscope:
        settled = slice(150, None)
        assert (again.gyr_radps - chunk.gyr_radps)[settled].std() < 0.1 * chunk.gyr_radps.std()


@given(st.floats(1, 1.7), st.floats(0.7, 1))
def test_guarding_is_slower_and_smaller_by_just_what_was_asked(slower, smaller):
    guarded = Guarding(slower, smaller).impose(known_bend())
    (span,) = guarded.movements
    assert span.end_s - span.start_s == pytest.approx(2 * slower, abs=0.02)
    assert travel_m(guarded) == pytest.approx(-0.3 * smaller, abs=0.01)
    turned_deg = np.degrees(guarded.sensed()[0].gyr_radps[:, 1].sum() / 50)
    assert turned_deg == pytest.approx(-60 * smaller, abs=0.5)


def test_a_hesitation_stalls_the_body_and_still_arrives():
    hesitant = Guarding(hesitation_depth=0.8).impose(known_bend())
    (span,) = hesitant.movements
    speed = np.abs(hesitant.sensed()[0].gyr_radps[:, 1])
    assert speed[round(span.middle_s * 50)] < 0.4 * speed.max()
    assert travel_m(hesitant) == pytest.approx(-0.3, abs=0.1)


def test_a_poor_device_is_slow_clipped_and_blind_to_turning():
    (chunk,) = morning(rate_hz=200).record()
    poor = Device(20, has_gyro=False, range_g=2).record(chunk, np.random.default_rng(0))
    assert (np.diff(poor.time_s).round(6) == 0.05).all()
    assert (np.abs(poor.acc_mps2).max(), poor.gyr_radps) == (2 * GRAVITY_MPS2, None)


def test_an_offset_is_found_from_still_moments():
    (chunk,) = morning().record()
    trial = Trial("made_up", "p", "t", "train", (replace(chunk, acc_mps2=chunk.acc_mps2 + 0.7),))
    lengths = np.linalg.norm(calibrated([trial])[0].trunk.acc_mps2, axis=1)
    for still in (slice(0, 150), slice(3450, 3550), slice(4600, 4800)):
        assert lengths[still].mean() == pytest.approx(GRAVITY_MPS2, abs=0.06)
