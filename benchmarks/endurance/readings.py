"""What is measured at the end of each day."""

from dataclasses import dataclass

from benchmarks.endurance.home import DAY_S
from benchmarks.endurance.steps import BOOTED_S
from benchmarks.endurance.usage import MB, Usage
from edge_agent.store import database

_HELD = """
    SELECT total(length(samples)) FILTER (WHERE NOT kept),
        min(running_s) FILTER (WHERE NOT kept),
        total(length(samples)) FILTER (WHERE kept),
        (SELECT total(length(json)) FROM events),
        (SELECT count(*) FROM state, json_tree(state.json))
    FROM (
        SELECT kept, running_s, samples FROM signal
        UNION ALL SELECT 0, running_s, samples FROM fresh_signal
    )
"""


@dataclass(frozen=True)
class Reading:
    memory_mb: float
    private_mb: float
    peak_mb: float  # so far
    heap_mb: float
    allocations: int
    state_values: int  # what the coach has learnt, mostly
    open_files: int
    threads: int
    collector_mb: float
    disk_mb: float
    recent_signal_mb: float
    oldest_recent_days: float
    kept_signal_mb: float
    events_mb: float
    collected_mb: float
    prompts: int  # so far

    @classmethod
    def of(cls, home, collector_pid, study):
        with database.snapshot(home.folder) as db:
            [(recent, oldest_s, kept, events, state_values)] = db.execute(_HELD)
        usage, census = Usage.of(home.process.pid), home.census()
        running_s = home.steady_s - BOOTED_S
        return cls(
            memory_mb=usage.memory_mb,
            private_mb=usage.private_mb,
            peak_mb=usage.peak_mb,
            heap_mb=census.heap_mb,
            allocations=census.allocations,
            state_values=state_values,
            open_files=usage.open_files,
            threads=usage.threads,
            collector_mb=Usage.of(collector_pid).memory_mb,
            disk_mb=_size_mb(home.folder),
            recent_signal_mb=recent / MB,
            oldest_recent_days=(running_s - (oldest_s or running_s)) / DAY_S,
            kept_signal_mb=kept / MB,
            events_mb=events / MB,
            collected_mb=_size_mb(study),
            prompts=home.told["prompt"],
        )


def _size_mb(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / MB
