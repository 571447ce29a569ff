"""The scoring itself, on events whose score is known."""

import numpy as np

from edge_agent.messages.events import Activity, Fall, Markers, Movement, Unsteady
from firmware_bridge.samples import Chunk
from training.datasets.trial import Span, Trial
from training.evaluation import activity, injury_risk


def trial(**labels):
    chunk = Chunk("lower_back", np.array([0.0, 3600]), np.zeros((2, 3)))
    return Trial("harth", "p", "day", "test", (chunk,), **labels)


def movement(t, label):
    return Movement(t, t + 2, label, 0.5, None, Markers(2, 0, 0, 0, 0), {}, "")


def test_late_and_misplaced_falls_are_missed_and_warnings_must_precede_the_impact():
    fall = trial(balance=(Span(9.4, 10, "falling"),))
    result = injury_risk.score(
        [fall, fall, fall, trial()],
        [
            [Unsteady(9.7, 9.7, 1, ""), Fall(10, 12, 1, "")],
            [Unsteady(9.98, 10.0, 1, ""), Fall(10, 15.1, 1, "")],
            [Unsteady(3, 3, 1, ""), Fall(3, 5, 1, "")],
            [Unsteady(3, 3, 1, ""), Fall(3, 5, 1, "")],
        ],
    )
    assert (result["falls_missed"], result["false_falls"]) == (2, 1)
    assert (result["unsteady_before_impact"], result["unsteady_an_hour"]) == (0.333, {"harth": 1})


def test_doubles_and_wrong_kinds_are_false_and_unlabelled_time_is_not_judged():
    spans = (Span(0, 10, "none"), Span(10, 13, "stand_to_sit"), Span(20, 22, "sit_to_stand"))
    found = [(4, "bend"), (10, "stand_to_sit"), (11, "stand_to_sit"), (20, "bend"), (99, "bend")]
    result = activity.movements([trial(movements=spans)], [[movement(*one) for one in found]])
    assert result["with squats"] == {"count": 2, "recall": 0.5, "precision": 0.25}


def test_time_with_no_answer_counts_against_a_posture():
    result = activity.postures(
        [trial(activities=(Span(0, 30, "lying"),))], [[Activity(0, 10, "lying")]]
    )
    assert result["harth"]["lying"] == 0.5
