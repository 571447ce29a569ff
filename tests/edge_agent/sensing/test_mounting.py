import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from edge_agent.sensing.look_ahead import look_ahead
from edge_agent.sensing.mounting import Mounting, angle_deg
from edge_agent.sensing.sensors import Sensors
from firmware_bridge.simulator import Wearer
from training.datasets import harth
from training.evaluation.tilt import inclination_errors_deg


def learnt_from(*recordings, start=None):
    mounting = start or Mounting()
    sensors = Sensors({"lower_back": mounting})
    for chunks in recordings:
        list(sensors.push(chunks))
    return mounting


def errors_deg(mounting, body_to_sensor):
    up, _, forward = mounting.body_axes()
    return angle_deg(up, body_to_sensor[:, 0]), angle_deg(forward, body_to_sensor[:, 2])


@settings(max_examples=10)
@given(st.integers(0, 999), st.booleans())
def test_any_mounting_is_learnt_from_a_short_walk(seed, gyroscope):
    turn = Rotation.random(rng=seed).as_matrix()
    wearer = Wearer(seed, mounting=turn, posture="lying").lie(3).sit_up().stand_up().walk(12)
    mounting = learnt_from(wearer.record(gyroscope=gyroscope))
    assert (mounting.source, mounting.knows_forward) == ("learnt", True)
    assert max(errors_deg(mounting, turn)) < 15


def test_nothing_is_learnt_without_walking():
    wearer = Wearer().stand(5).bend().bend().sit_down().sit(5).lie_down().lie(5)
    assert learnt_from(wearer.record()).source == "assumed"


def test_a_sensor_put_back_upside_down_is_relearnt():
    flipped = np.diag([-1.0, 1, -1])
    before = Wearer(1, mounting=np.eye(3)).walk(60).record()
    after = Wearer(2, mounting=flipped).walk(15).record(start_s=70)
    assert max(errors_deg(learnt_from(before, after), flipped)) < 15


def test_a_wrong_hint_gives_way_to_walking():
    wrong = Mounting.given(up=(0, 1, 0), forward=(1, 0, 0))
    mounting = learnt_from(Wearer(mounting=np.eye(3)).walk(15).record(), start=wrong)
    assert max(errors_deg(mounting, np.eye(3))) < 15


def test_looking_ahead_speaks_only_when_the_start_misleads():
    in_bed = Wearer(mounting=np.eye(3), posture="lying").lie(60).sit_up().stand_up().walk(15)
    assert angle_deg(look_ahead([in_bed.record()]).up, (1, 0, 0)) < 15
    assert look_ahead([Wearer().stand(60).walk(15).record()]) is None
    assert look_ahead([Wearer(posture="lying").lie(20).record()]) is None


def test_real_gait_shows_which_way_is_forward(real_data):
    tested = [trial for trial in harth.load(real_data("harth")) if trial.role == "test"]
    assert len(tested) == 4
    for trial in tested:
        walks = [trial.trunk.between(*s[:2]) for s in trial.activities if s.label == "walking"]
        true_up = np.concatenate([walk.acc_mps2 for walk in walks]).mean(axis=0)
        up, _, forward = learnt_from(trial.chunks[:1]).body_axes()
        assert angle_deg(up, true_up) < 15, trial.person
        assert angle_deg(forward, np.cross(true_up, [0, 1, 0])) < 30, trial.person


def test_inclination_is_within_a_degree_of_motion_capture(real_data):
    errors = inclination_errors_deg(real_data("broad"))
    assert len(errors) == 2
    for trial in errors.values():
        assert trial == pytest.approx({"own_rate": 0.5, "pipeline_rate": 0.5}, abs=0.5)
