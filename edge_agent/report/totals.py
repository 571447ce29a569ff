"""A recording's totals in words, for the terminal and the page."""

from collections.abc import Callable, Iterator

from edge_agent import plural
from edge_agent.coaching.baseline import FEWEST_MOVEMENTS
from edge_agent.report.digest import Digest
from edge_agent.report.wording import EXPOSURES, MOVEMENTS, duration, no_data, not_worn

MOST_TIMES_LISTED = 8
SHORTEST_S = 3.0

MOVEMENT_COLUMNS = (
    *("Movement", "Count", "Time", "Range", "Peak\nspeed"),
    *("Smooth-\nness", "Hesita-\ntion", "Protective\nscore", "More\ncareful"),
)
MOVEMENT_NOTE = (
    "Figures are medians, for tilt at the sensor. Smoothness nearer zero is smoother. The "
    "protective score (0 to 1) is a proxy, learnt from healthy movement made slower and smaller, "
    "and has not been validated on patients. “More careful” counts scores well above this "
    f"person's own usual, which takes {FEWEST_MOVEMENTS} movements of a kind to learn."
)


def headlines(digest: Digest, when: Callable[[float], str]) -> Iterator[str]:
    """A few plain sentences. `when` words the time of an event."""

    def listed(times_s: list[float]) -> str:
        more = " and later" if len(times_s) > MOST_TIMES_LISTED else ""
        return f", at {', '.join(map(when, times_s[:MOST_TIMES_LISTED]))}{more}."

    if digest.monitored_s < SHORTEST_S and not (digest.falls_s or digest.not_worn_s):
        yield f"There is too little signal to tell anything: {duration(digest.monitored_s)}."
        return
    yield f"Monitored for {duration(digest.monitored_s)}."
    for placement, count in digest.gaps.items():
        yield f"{no_data(placement, digest.gap_s[placement])}, in {plural.count(count, 'gap')}."
    for placement, seconds in digest.not_worn_s.items():
        yield f"{not_worn(placement, seconds)}."
    falls_s, near_misses_s = digest.falls_s, digest.near_misses_s()
    yield plural.count(len(falls_s), "fall") + listed(falls_s) if falls_s else "No fall was seen."
    if near_misses_s:
        losses = plural.count(len(near_misses_s), "loss", "losses")
        yield f"{losses} of balance without a fall{listed(near_misses_s)}"
    if judged := sum(each.judged for each in digest.movements.values()):
        guarded = sum(each.guarded for each in digest.movements.values())
        yield f"More careful than usual in {guarded} of {plural.count(judged, 'movement')}."
    for reason, count in digest.exposures.items():
        yield f"{EXPOSURES[reason].capitalize()}: {plural.count(count, 'time')}."
    if digest.mounting == "assumed":
        yield (
            "There was no steady walking to learn the sensor's mounting from, so the first posture "
            "was taken as upright. If it was not, give --up and --forward."
        )


def movement_rows(digest: Digest) -> Iterator[tuple[str, ...]]:
    """A row under `MOVEMENT_COLUMNS` for each kind of movement seen."""
    for label, name in MOVEMENTS.items():
        if each := digest.movements.get(label):
            yield (
                name,
                str(each.count),
                f"{each.typical('duration_s'):.1f} s",
                f"{each.typical('range_deg'):.0f}°",
                f"{each.typical('peak_speed_dps'):.0f}°/s",
                f"{each.typical('smoothness'):.1f}",
                f"{each.typical('hesitation_s'):.1f} s",
                f"{each.typical('protective'):.2f}",
                f"{each.guarded} of {each.judged}" if each.judged else "too few",
            )
