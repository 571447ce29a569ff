"""Falls caught, falls imagined, and warnings of lost balance."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

from edge_agent.messages.events import Event, Fall, Unsteady
from models_onnx.loader import Models
from training.datasets.sisfall_labels import peak_time_s
from training.datasets.trial import Trial
from training.evaluation.replay import replay, share

SAME_IMPACT_S = 2.0
RAISED_WITHIN_S = 5.0
WARNING_S = 1.5  # an `unsteady` further than this from the event is not about it


def score(trials: Sequence[Trial], events: Sequence[list[Event]]) -> dict[str, Any]:
    count: Counter[str] = Counter()
    daily_s: Counter[str] = Counter()
    daily_unsteady: Counter[str] = Counter()
    delays_s, leads_s = [], []
    for trial, own in zip(trials, events, strict=True):
        falls = [event for event in own if isinstance(event, Fall)]
        warnings_s = [event.raised for event in own if isinstance(event, Unsteady)]
        kind = trial.balance[0].label if trial.balance else "daily"
        count[kind] += 1
        if kind == "falling":
            impact_s = trial.balance[0].end_s
            delays_s += [
                fall.raised - impact_s
                for fall in falls
                if abs(fall.t - impact_s) <= SAME_IMPACT_S
                and fall.raised - impact_s <= RAISED_WITHIN_S
            ][:1]
            count["false_falls"] += max(0, len(falls) - 1)
            leads_s += [impact_s - t for t in warnings_s if 0 < impact_s - t <= WARNING_S][:1]
            continue
        count["false_falls"] += len(falls)
        count["no_fall_s"] += round(trial.duration_s)
        if kind == "stumble":
            count["warned"] += any(
                abs(t - trial.balance[0].middle_s) <= WARNING_S for t in warnings_s
            )
        else:
            daily_s[trial.dataset] += round(trial.duration_s)
            daily_unsteady[trial.dataset] += len(warnings_s)
    return {
        "falls": count["falling"],
        "falls_missed": count["falling"] - len(delays_s),
        "slowest_fall_raised_s": round(max(delays_s, default=0), 2),
        "false_falls": count["false_falls"],
        "hours_without_falls": round(count["no_fall_s"] / 3600, 1),
        "unsteady_before_impact": share(len(leads_s), count["falling"]),
        "median_lead_s": round(median(leads_s or [0]), 2),
        "stumbles": count["stumble"],
        "unsteady_on_stumbles": share(count["warned"], count["stumble"]),
        "unsteady_an_hour": {
            dataset: round(daily_unsteady[dataset] / seconds * 3600, 2)
            for dataset, seconds in daily_s.items()
        },
    }


def cut_short(models: Models, trials: Sequence[Trial]) -> dict[str, Any]:
    """Falls whose sensor dies soon after the impact, and other tasks cut after their peak."""
    results = {}
    for after_s in (0.3, 1.0):
        raised: dict[bool, list[bool]] = {True: [], False: []}
        for trial in (trial for trial in trials if trial.dataset == "sisfall"):
            chunk = trial.trunk.between(0, peak_time_s(trial.trunk) + after_s)
            fell = any(span.label == "falling" for span in trial.balance)
            raised[fell].append(any(isinstance(event, Fall) for event in replay(models, [chunk])))
        results[f"{after_s} s after the peak"] = {
            "falls": len(raised[True]),
            "falls_missed": raised[True].count(False),
            "other_tasks": len(raised[False]),
            "false_falls": raised[False].count(True),
        }
    return results
