"""Which shallow bends the activity model finds: `python benchmarks/bends.py DATA [MODELS]`.

Nobody in the data was asked to bend only a little, so these are recorded bends made smaller, and
simulated ones. Only the people kept to choose are used, so it may guide changes to the recipe.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_agent.coaching.baseline import FEWEST_MOVEMENTS, Baseline
from edge_agent.messages.events import Event, Movement
from edge_agent.monitor import Monitor
from edge_agent.sensing.resampling import RATE_HZ
from firmware_bridge.samples import Floats
from firmware_bridge.simulator import Wearer
from models_onnx.loader import Models
from training.datasets import sisfall
from training.datasets.library import unpacked
from training.datasets.sisfall_labels import BEND
from training.evaluation.replay import replay
from training.motion.calibration import calibrated
from training.motion.clip import Clip, clips_of, straightened
from training.motion.guarding import Guarding
from training.motion.motion import UP, smooth, swing
from training.motion.splice import spliced

DEPTHS_DEG = (30, 45)
BUCKLE_TO_BACK_M = np.array([0.08, 0, -0.2])  # up, right and forward
QUICKER = 0.65
NEAR_THE_BOTTOM, TURNING_S = 0.95, 0.3
SIMULATED_DEG, WEARERS, BENDS_EACH = (30, 40, 50, 60), 4, 6


def recorded_bends(data: Path) -> dict[str, list[Clip]]:
    """By person, those that are deep enough to be made shallower."""
    with unpacked(data, "sisfall") as folder:
        trials = calibrated([trial for trial in sisfall.load(folder) if trial.role == "choose"])
    bends: dict[str, list[Clip]] = {}
    for trial in straightened([t for t in trials if t.task == BEND and t.movements]):
        for clip in clips_of(trial, RATE_HZ):
            if tilt_deg(clip).max() >= max(DEPTHS_DEG):
                bends.setdefault(trial.person, []).append(clip)
    return bends


def tilt_deg(clip: Clip) -> Floats:
    return np.degrees(np.linalg.norm(clip.trunk.tilt_rad, axis=1))


def at_depth(bend: Clip, depth_deg: float) -> Clip:
    scale = depth_deg / tilt_deg(bend).max()
    return bend.altered(lambda motion: motion.tilted(motion.tilt_rad * scale).weakened(scale))


def at_the_back(bend: Clip) -> Clip:
    """As a sensor on the lower back would move, were the trunk rigid."""
    trunk = bend.trunk
    position_m = smooth(swing(BUCKLE_TO_BACK_M, trunk.up, UP), 0.1 * RATE_HZ)
    swung_mps2 = np.gradient(np.gradient(position_m, axis=0), axis=0) * RATE_HZ**2
    return replace(bend, trunk=replace(trunk, level_acc_mps2=trunk.level_acc_mps2 + swung_mps2))


def manners(bend: Clip, rng: np.random.Generator) -> Iterator[tuple[str, Clip]]:
    yield "at their own pace", bend
    yield "slow and hesitant", Guarding.random(rng).impose(bend)
    at_bottom = tilt_deg(bend) >= NEAR_THE_BOTTOM * tilt_deg(bend).max()
    reached_s, left_s = bend.trunk.time_s[at_bottom][[0, -1]]
    halves = bend.cut(0, reached_s + TURNING_S), bend.cut(left_s - TURNING_S, bend.duration_s)
    yield "quick, with no pause", spliced(halves, rng).slowed(QUICKER)


def bends_in(events: list[Event]) -> list[Movement]:
    return [event for event in events if isinstance(event, Movement) and event.label == "bend"]


def print_recorded(models: Models, bends: list[Clip]) -> None:
    rng = np.random.default_rng(0)
    found: dict[str, list[bool]] = {}
    for manner, copy in (pair for bend in bends for pair in manners(bend, rng)):
        for shallow in (at_depth(copy, depth_deg) for depth_deg in DEPTHS_DEG):
            for place, clip in (("buckle", shallow), ("back", at_the_back(shallow))):
                hits = found.setdefault(f"{manner}, at the {place}", [])
                hits.append(bool(bends_in(replay(models, clip.sensed()))))
    for name, hits in found.items():
        print(f"Recorded, {name}: {sum(hits)} of {len(hits)} found")


def print_simulated(models: Models) -> None:
    for manner, guarding in (("at ease", 0.0), ("guarded", 0.8)):
        for depth_deg in SIMULATED_DEG:
            found = []
            for seed in range(WEARERS):
                wearer, monitor = Wearer(seed).walk(12).stand(5), Monitor(models)
                for _ in range(BENDS_EACH):
                    wearer.bend(depth_deg, guarding=guarding).stand(4)
                found += bends_in(monitor.feed(*wearer.record()).events + monitor.finish().events)
            print(
                f"Simulated, {manner}, {depth_deg}°: {len(found)} of {WEARERS * BENDS_EACH} found"
            )


def print_guarded(models: Models, people: list[list[Clip]]) -> None:
    """Each person's bends made shallow at their own pace, after a baseline of them as recorded."""

    def scores(clips: list[Clip]) -> list[float]:
        return [b.protective for clip in clips for b in bends_in(replay(models, clip.sensed()))]

    verdicts: dict[float, list[bool | None]] = {depth_deg: [] for depth_deg in DEPTHS_DEG}
    for bends in people:
        baseline = Baseline(None, models.protective.name)
        for score in np.resize(scores(bends), FEWEST_MOVEMENTS):
            baseline.remember("bend", score, day=0, guarded=False)
        for depth_deg, own in verdicts.items():
            shallow = scores([at_depth(bend, depth_deg) for bend in bends])
            own.extend(baseline.is_guarded("bend", score, day=0) for score in shallow)
    for depth_deg, own in verdicts.items():
        print(f"Guarded after deep ones, {depth_deg}°: {own.count(True)} of {len(own)}")


def main(data: Path, folder: Path | None = None) -> None:
    models, people = Models.load(folder), list(recorded_bends(data).values())
    print(f"{models.activity.name}, on the bends of {len(people)} people")
    print_recorded(models, [bend for bends in people for bend in bends])
    print_simulated(models)
    print_guarded(models, people)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
