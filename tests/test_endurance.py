import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.endurance.checks import growth_checks, load_check, prompt_check
from benchmarks.endurance.readings import Reading
from edge_agent.messages.events import DailyLoad
from tests.programs import needs

STEADY = Reading(100, 70, 110, 50, 400_000, 300, 13, 5, 90, 200, 150, 7, 10, 10, 20, 5)


def test_two_short_days_of_every_trouble_lose_nothing():
    for program in ("mosquitto", "pulseaudio"):
        needs(program)
    short = ["--days=2", "--worn-hours=4.5", "--keep-days=1"]  # each first prompt is at 11
    result = subprocess.run(
        [sys.executable, "-m", "benchmarks.endurance", *short],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "2 falls acted, 2 raised, 2 collected" in result.stdout


@pytest.mark.parametrize(
    "growth",
    [
        {"memory_mb": 104},
        {"private_mb": 74},
        {"allocations": 404_320},
        {"threads": 9},
        {"open_files": 30},
        {"disk_mb": 400},
        {"oldest_recent_days": 8},
    ],
)
def test_each_sort_of_growth_fails_its_check(growth):
    checks = growth_checks([STEADY, replace(STEADY, **growth), STEADY], keep_days=7)
    assert [held for held, _ in checks].count(False) == 1


def test_a_day_without_a_prompt_fails_its_check():
    assert prompt_check([STEADY, replace(STEADY, prompts=6)])[0]
    assert not prompt_check([STEADY, STEADY])[0]


def test_a_day_with_no_load_or_two_fails_its_check():
    def holds(*days, worn_hours=1):
        loads = [
            DailyLoad(0, 1, f"2026-03-0{day}", 3600, 1, None, False, False, 40) for day in days
        ]
        return load_check(loads, 2, worn_hours)[0]

    assert [holds(2, 3), holds(2), holds(2, 2, 3), holds(2, 2)] == [True, False, False, False]
    assert not holds(2, 3, worn_hours=0.5)
