from dataclasses import replace

import numpy as np
import pytest

from tests.training.puppet import puppet, study_of, trial_of
from training.analysis.errors import AnalysisError
from training.analysis.movements import joined, movements_of
from training.datasets.trial import Span


def test_repetitions_are_cut_on_the_trials_clock_and_take_its_labels():
    body = replace(puppet(6), start_s=10.0)
    labels = (Span(10, 12.4, "absent"), Span(12.4, 16, "present"))
    instances = (Span(10, 12, "bend"), Span(12, 15, "reach"))
    first, second = movements_of(study_of(trial_of(body, spans=labels, instances=instances)))
    assert (first.name, first.conditions) == ("bow@10s", {"exercise": "bend", "guard": "absent"})
    assert second.conditions == {"exercise": "reach", "guard": "present"}
    assert np.array_equal(second.skeleton.positions_m, body.positions_m[200:500])


def test_pooled_movements_are_kept_apart_by_a_gap_and_need_one_rate():
    trials = [trial_of(puppet(1), "a"), trial_of(puppet(2), "b")]
    skeleton, names, time_s = joined(movements_of(study_of(*trials)))
    assert np.flatnonzero(np.isnan(skeleton["head"][:, 0])).tolist() == [100]
    assert (names[99:102].tolist(), time_s[101]) == (["a/bow", "", "b/bow"], 0)
    with pytest.raises(AnalysisError, match="60 and 100 Hz"):
        joined(movements_of(study_of(*trials, trial_of(puppet(1, 60.0), "c"))))
