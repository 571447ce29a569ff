"""Go-with-the-Flow's sonified exercise space (Singh), with Newbold's cadences at the target."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

from edge_agent.messages.events import ExerciseName
from edge_agent.messages.frames import Breath, Pose, Reach
from edge_agent.sound import motifs
from edge_agent.sound.blocks import Block, frames_in
from edge_agent.sound.synth import Synth
from edge_agent.sound.textures import Hum, Wind

NOTE_LEVEL = 0.22
CADENCE_LEVEL = 0.34
# A new note damps the last, or neighbours on the scale would clash.
DAMP_S = 0.12
SHORTEST_NOTE_S = 0.045

TOP = len(motifs.SCALE) - 1
FLAT_NOTE = motifs.SCALE[4]
NARROWEST_STEP_DEG = 4.0
# Sway across the border between two notes must not set off a trill.
HYSTERESIS_DEG = 1.5
# An anchor is where the wearer once held still, and they seldom meet it to the degree.
NEAR_ENOUGH_DEG = 1.5
# Back within this share of the target, the next repetition has begun.
RETURNED = 0.5

# Until the wearer has set their own.
DEFAULT_COMFORTABLE_DEG = 70.0
# Outside an exercise, standing and sitting make no sound.
FIRST_BEND_DEG = 15.0
BEND_ANCHORS_DEG = (45.0, 85.0)  # past that


@dataclass(frozen=True)
class Ladder:
    """Rung `i` lies between `borders_deg[i - 1]` and `borders_deg[i]`."""

    borders_deg: tuple[float, ...]
    degrees: tuple[int, ...]  # of the scale, for each rung

    def rung(self, angle_deg: float, before: int | None) -> int:
        lowest = bisect_right(self.borders_deg, angle_deg - HYSTERESIS_DEG)
        highest = bisect_right(self.borders_deg, angle_deg + HYSTERESIS_DEG)
        if before is None:
            return bisect_right(self.borders_deg, angle_deg)
        return min(max(before, lowest), highest)


@lru_cache(maxsize=8)
def ladder(comfortable_deg: float, maximum_deg: float | None) -> Ladder:
    """Up to the octave at the comfortable point, then down. A short way has fewer notes."""

    def steps_in(span_deg: float) -> int:
        return min(max(int(span_deg / NARROWEST_STEP_DEG), 1), TOP)

    peak_deg = max(comfortable_deg - NEAR_ENOUGH_DEG - HYSTERESIS_DEG, NARROWEST_STEP_DEG)
    past_deg = max(comfortable_deg + NEAR_ENOUGH_DEG, peak_deg + NARROWEST_STEP_DEG)
    beyond_deg = max((maximum_deg or 2 * comfortable_deg) - past_deg, NARROWEST_STEP_DEG)
    up, down = steps_in(peak_deg), steps_in(beyond_deg)
    rising = [peak_deg * (step + 1) / up for step in range(up)]
    falling = [past_deg + beyond_deg * step / down for step in range(down)]
    return Ladder((*rising, *falling), (*range(TOP - up, TOP), *range(TOP, TOP - down - 1, -1)))


class ExerciseSpace:
    def __init__(self) -> None:
        self._melody, self._chords = Synth(), Synth()
        self._wind, self._hum = Wind(), Hum()
        self._parts = (self._melody, self._chords, self._wind, self._hum)
        self._ladder: Ladder | None = None
        self._rung: int | None = None
        self._next_note_frame = 0
        self._heading_for_deg: float | None = None

    @property
    def sounding(self) -> bool:
        return any(part.sounding for part in self._parts)

    def notice(self, breath: Breath) -> None:
        self._wind.notice(breath)

    def follow(self, reach: Reach, exercise: ExerciseName | None = None) -> None:
        if reach.sound == "none" or not math.isfinite(reach.angle_deg):
            return
        arrived = self._arrives(reach)
        if arrived:
            self._melody.hush(DAMP_S)
            self._chords.hush(DAMP_S)
            cadence = motifs.performed(motifs.CADENCES[reach.cadence])
            self._chords.play(cadence, CADENCE_LEVEL, self._chords.now)
        if reach.sound == "music":
            return
        if reach.sound == "breath":
            self._wind.prepare()  # at the start, and not in mid-note when breathing is first found
        if reach.sound == "breath" and self._wind.is_measured(reach.t):
            self._wind.blow()
        elif reach.comfortable_deg is None and exercise in (None, "one_leg"):
            self._hum.follow(reach.angle_deg)
        else:
            self._climb(reach, silently=arrived)

    def follow_bend(self, pose: Pose) -> None:
        """The wave, for any bend in daily life."""
        past_deg = pose.flexion_deg - FIRST_BEND_DEG
        slack_deg = 0 if self._rung is None else 2 * HYSTERESIS_DEG
        if past_deg > -slack_deg and pose.activity not in ("lying", "walking"):
            self.follow(Reach(pose.t, past_deg, *BEND_ANCHORS_DEG, None, "wave", "resolved"))
        else:
            self._rung = None

    def start_over(self) -> None:
        """Lets the last notes ring, and forgets where the wearer was."""
        self._rung = self._heading_for_deg = None

    def hush(self) -> None:
        self.start_over()
        for part in self._parts:
            part.hush()

    def add_to(self, block: Block) -> None:
        for part in self._parts:
            part.add_to(block)

    def _arrives(self, reach: Reach) -> bool:
        """True once on each way out. A target set where the wearer already is does not count."""
        if (target_deg := reach.target_deg) is None:
            return False
        if reach.angle_deg < RETURNED * target_deg:
            self._heading_for_deg = target_deg
        elif (
            self._heading_for_deg == target_deg and reach.angle_deg >= target_deg - NEAR_ENOUGH_DEG
        ):
            self._heading_for_deg = None
            return True
        return False

    def _climb(self, reach: Reach, *, silently: bool) -> None:
        steps = ladder(reach.comfortable_deg or DEFAULT_COMFORTABLE_DEG, reach.maximum_deg)
        if steps != self._ladder:
            self._ladder, self._rung = steps, None
        rung, now = steps.rung(reach.angle_deg, self._rung), self._melody.now
        if silently:
            self._rung = rung
        elif rung != self._rung and now >= self._next_note_frame:
            self._rung, self._next_note_frame = rung, now + frames_in(SHORTEST_NOTE_S)
            note = FLAT_NOTE if reach.sound == "flat" else motifs.SCALE[steps.degrees[rung]]
            self._melody.hush(DAMP_S)
            self._melody.play(note[:], NOTE_LEVEL, now)
