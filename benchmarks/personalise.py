"""How often `lissom-lab personalise` takes a pain model, for made-up wearers of each sort.

    python -m benchmarks.personalise [SEEDS]

This shows how the rule behaves, and nothing about real pain.
"""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import sys
from dataclasses import replace
from datetime import date
from itertools import chain
from zoneinfo import ZoneInfo

from edge_agent.demo.history import Course, made_up_days
from training.personal.pain import Ratings, learn_pain
from training.personal.record import Record

ZONE, DAYS, LAST_DAY = ZoneInfo("Europe/London"), 84, date(2026, 6, 30)
# Long spells make fewer events. Everyone's movement improves over the weeks, and flares.
STEADY = Course(spell_s=600, heart_strap=False)
SWINGING = replace(STEADY, daily_swing=0.2)
WEARERS = {
    "shows, and swings from day to day": SWINGING,
    "shows, but changes slowly": STEADY,
    "does not show": replace(SWINGING, pain="hidden"),
    "drifts, unrelated to movement": replace(STEADY, pain="drifts"),
}
WEEKS = range(4, DAYS // 7 + 1, 2)


def taken_by_week(course: Course, seed: int) -> dict[int, bool]:
    events = list(chain(*made_up_days(DAYS, LAST_DAY, ZONE, seed, course)))
    ratings, first_day = Ratings.of(Record("0" * 16, ZONE, events)), LAST_DAY.toordinal() + 1 - DAYS
    return {w: bool(learn_pain(ratings.before(first_day + 7 * w), None).model) for w in WEEKS}


def main(seeds: int) -> None:
    print(f"Of {seeds} wearers whose pain... | at 6 weeks | at 12 | in any fortnightly run")
    for name, course in WEARERS.items():
        runs = [taken_by_week(course, seed) for seed in range(2000, 2000 + seeds)]
        counts = [sum(run[week] for run in runs) for week in (6, 12)]
        print(name, *counts, sum(any(run.values()) for run in runs), sep=" | ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
