"""`lissom report` and `lissom export` on six months, and how often the report sees false change.

The commands are timed as whole processes, with the database in the page cache.
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.processes import command
from edge_agent.demo.history import PLAN, Course, write_history
from edge_agent.report.change import SPEED, Change, Era, reference_of

ROUNDS, WEARERS = 5, 10_000


def false_changes(carry_over):
    """Eight weeks with no trend. Daily speed varies by 10%, and carries over from day to day."""
    days = np.random.default_rng(0).normal(size=(56, WEARERS))
    for day in range(1, len(days)):
        days[day] = carry_over * days[day - 1] + (1 - carry_over**2) ** 0.5 * days[day]
    eras = (Era(b"", daily, reference_of(daily, SPEED)) for daily in (60 + 6 * days).T)
    return np.mean([Change(SPEED, [era]).direction != 0 for era in eras])


def main():
    for name, spell_s in (("ordinary", 240), ("restless", 10.5)):
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            count = write_history(home, 183, course=Course(spell_s=spell_s, days_off=0))
            (home / "plan.toml").write_text(PLAN)
            print(f"Six {name} months, {count:,} events")
            print("  report:", command("report", "--home", home, rounds=ROUNDS))
            print(f"  page: {(home / 'report.html').stat().st_size / 1000:.0f} kB")
            export = ("export", "--format", "csv", "--home", home, "--output", home / "tables")
            print("  csv:", command(*export))
    for carry_over in (0, 0.5, 0.8):
        share = false_changes(carry_over)
        print(f"False changes, with a correlation of {carry_over} between days: {share:.1%}")


if __name__ == "__main__":
    main()
