"""The protective score against imposed and acted carefulness, and `guarded` against a baseline."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from edge_agent.coaching.baseline import Baseline
from edge_agent.messages.events import Event, Movement
from edge_agent.sensing.resampling import RATE_HZ
from models_onnx.loader import Models
from training.datasets.sisfall_labels import BEND, QUICK_TRANSFERS, SLOW_TRANSFERS
from training.datasets.trial import Span, Trial
from training.evaluation.activity import group_of
from training.evaluation.replay import Condition, replay, share
from training.motion.calibration import calibrated
from training.motion.clip import Clip, clips_of, straightened
from training.motion.guarding import SLOWER, SMALLER, Guarding
from training.motion.motion import smooth
from training.recipes.protective import movement_clips

GUARDED_COPIES = 4
TRANSFERS = ("stand_to_sit", "sit_to_stand")


@dataclass(frozen=True)
class Scored:
    guarded: bool
    protective: float
    peak_speed_dps: float
    vertical_range_mps2: float


def imposed(models: Models, trials: Sequence[Trial], condition: Condition) -> dict[str, Any]:
    """AUC for guarded copies against their originals, pooled over people, and two baselines."""
    rng = np.random.default_rng(0)
    trials = calibrated(trials)
    natural = movement_clips([trial for trial in trials if trial.dataset != "sisfall"], context_s=6)
    bends = straightened([trial for trial in trials if trial.task == BEND and trial.movements])
    groups = {
        "transfers": natural["natural_transfer"],
        "walks": natural["walk"][::4],
        "bends": [clip for trial in bends for clip in clips_of(trial, RATE_HZ)],
    }
    results = {}
    for name, clips in groups.items():
        copies = 1 if name == "walks" else GUARDED_COPIES
        plans = [
            (c, g)
            for c in clips
            for g in (Guarding(), *(Guarding.random(rng) for _ in range(copies)))
        ]
        found = [
            s
            for c, g in plans
            if (s := _score_copy(models, g.impose(c), g != Guarding(), condition))
        ]
        truth = [scored.guarded for scored in found]
        results[name] = {
            "movements": len(clips),
            "copies_detected": share(len(found), len(plans)),
            "auc": _auc(truth, [s.protective for s in found]),
            "auc_peak_speed_alone": _auc(truth, [-s.peak_speed_dps for s in found]),
            "auc_vertical_range_alone": _auc(truth, [-s.vertical_range_mps2 for s in found]),
        }
    return results


def acted(trials: Sequence[Trial], events: Sequence[list[Event]]) -> dict[str, Any]:
    """SisFall's transfers, made slowly and quickly on request. No model was told which is which."""
    slow, quick = (_by_person(trials, events, tasks) for tasks in (SLOW_TRANSFERS, QUICK_TRANSFERS))
    scores = [
        [m.protective for own in side.values() for m in own if m.label in TRANSFERS]
        for side in (slow, quick)
    ]
    turned = [
        verdict
        for person, usual in quick.items()
        for verdict in _verdicts([*usual, *slow[person]])[len(usual) :]
        if verdict is not None
    ]
    return {
        "auc_slow_over_quick": _auc(
            [True] * len(scores[0]) + [False] * len(scores[1]), scores[0] + scores[1]
        ),
        "slow_judged_after_quick": len(turned),
        "slow_guarded_after_quick": share(sum(turned), len(turned)),
    }


def ordinary(trials: Sequence[Trial], events: Sequence[list[Event]]) -> dict[str, Any]:
    """How often a person's movements are called guarded when nothing about them has changed."""
    groups = {trial.person: group_of(trial) for trial in trials}
    verdicts: dict[str, list[bool | None]] = defaultdict(list)
    unscripted = {trial.task for trial in trials if trial.dataset != "sisfall"}
    for person, own in _by_person(trials, events, unscripted).items():
        verdicts[person] = _verdicts(own)
    # SisFall has just ten transfers of a kind at one pace, so each is judged against the other
    # nine, with the middle one of those counted twice.
    for pace in (SLOW_TRANSFERS, QUICK_TRANSFERS):
        for person, own in _by_person(trials, events, pace).items():
            for judged in (movement for movement in own if movement.label in TRANSFERS):
                others = [m for m in own if m.label == judged.label and m is not judged]
                others.sort(key=lambda movement: movement.protective)
                middle = others[len(others) // 2 :][:1]
                verdicts[person].append(_verdicts([*others, *middle, judged])[-1])
    counts: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for person, own_verdicts in verdicts.items():
        if total := len(own_verdicts) - own_verdicts.count(None):
            counts[groups[person]].append((own_verdicts.count(True), total))
    return {
        group: {
            "judged": sum(total for _, total in people),
            "guarded": share(*map(sum, zip(*people, strict=True))),
            "worst_person": "{} of {}".format(*max(people, key=lambda n: n[0] / n[1])),
        }
        for group, people in counts.items()
    }


def slowed_walks(models: Models, trials: Sequence[Trial]) -> dict[str, Any]:
    """Each free-living recording as the baseline, and then again with typical guarding imposed."""
    typical = Guarding(slower=fmean(SLOWER), smaller=fmean(SMALLER))
    judged: list[bool | None] = []
    for trial in straightened([trial for trial in trials if trial.dataset == "harth"]):
        clips = list(clips_of(trial, RATE_HZ))
        usual, slowed = (
            [
                event
                for clip in clips
                for event in replay(models, guarding.impose(clip).sensed())
                if isinstance(event, Movement) and event.label == "walk"
            ]
            for guarding in (Guarding(), typical)
        )
        judged += _verdicts(usual + slowed)[len(usual) :]
    total = len(judged) - judged.count(None)
    return {"judged": total, "guarded": share(judged.count(True), total)}


def _score_copy(models: Models, clip: Clip, guarded: bool, condition: Condition) -> Scored | None:
    moving = [span for span in clip.movements if span.label != "none"]
    span = Span(moving[0].start_s, moving[-1].end_s, moving[0].label.replace("bend_down", "bend"))
    for event in replay(models, clip.sensed(), condition):
        if (
            isinstance(event, Movement)
            and event.label == span.label
            and span.overlap_s(event.t, event.end)
        ):
            vertical_mps2 = smooth(clip.trunk.cut(event.t, event.end).level_acc_mps2[:, 0], 2)
            return Scored(
                guarded,
                event.protective,
                event.markers.peak_speed_dps,
                float(np.ptp(vertical_mps2)),
            )
    return None


def _by_person(
    trials: Sequence[Trial], events: Sequence[list[Event]], tasks: Iterable[str]
) -> dict[str, list[Movement]]:
    movements: dict[str, list[Movement]] = defaultdict(list)
    for trial, own in zip(trials, events, strict=True):
        if trial.task in tasks:
            movements[trial.person] += [event for event in own if isinstance(event, Movement)]
    return movements


def _verdicts(movements: Sequence[Movement]) -> list[bool | None]:
    """The agent's own baseline, as if all these movements came on one day."""
    baseline = Baseline(None, model="")
    return [baseline.judge(movement.label, movement.protective, day=0) for movement in movements]


def _auc(truth: list[bool], scores: list[float]) -> float | None:
    return round(float(roc_auc_score(truth, scores)), 3) if len(set(truth)) == 2 else None
