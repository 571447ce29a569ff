"""Short stretches of daily life, spliced from real clips of different people.

The datasets hold chair transfers only between spells of standing still, and free living only with
its transfers cut out. At home people walk up to a chair, and walk off as they rise from it.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from firmware_bridge.samples import GRAVITY_MPS2, Floats
from training.datasets.trial import Span
from training.motion.clip import Clip
from training.motion.guarding import Guarding
from training.motion.motion import Motion
from training.motion.splice import ramp, spliced

STEADY = ("walking", "standing", "sitting")
EDGE_S = 0.35  # kept on either side of a movement, to be faded across
WEAKEST_WALK_G = 0.03


class Pool:
    """Clips to splice, by what they show and the dataset they come from."""

    def __init__(self, clips: Iterable[tuple[str, Clip]]) -> None:
        self._clips: dict[str, dict[str, list[tuple[Clip, ...]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for dataset, whole in clips:
            clip = replace(whole, thigh=None)
            for span in clip.activities:
                if span.label in STEADY and span.end_s - span.start_s > 5 and clip.duration_s > 30:
                    for start_s in np.arange(span.start_s + 0.5, span.end_s - 4, 20):
                        motion = clip.trunk.cut(start_s, min(start_s + 20, span.end_s - 0.5))
                        self._clips[span.label][dataset].append((Clip(motion),))
            moving = [
                (span.label, clip.cut(span.start_s - EDGE_S, span.end_s + EDGE_S))
                for span in clip.movements
                if span.label != "none" and span.start_s > 0.5 and dataset != "harth"
            ]
            if [label for label, _ in moving] == ["bend_down", "bend_up"]:
                self._clips["bend"][dataset].append((moving[0][1], moving[1][1]))
            else:
                for label, part in moving:
                    self._clips[label][dataset].append((part,))

    def draw(self, kind: str, rng: np.random.Generator) -> tuple[Clip, ...]:
        datasets = list(self._clips[kind].values())
        shares = np.sqrt([len(clips) for clips in datasets])
        clips = datasets[rng.choice(len(datasets), p=shares / shares.sum())]
        return clips[rng.integers(len(clips))]


class Day:
    """One imagined person, with their own pace and carriage, doing one thing after another."""

    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self._pool, self._rng = pool, rng
        self._frail = rng.random() < 0.6
        self._standing_rad = np.radians(rng.normal([-3, 0], [6, 2]))
        self._tilt_rad = self._standing_rad
        self._parts: list[Clip] = []

    def live(self, duration_s: float) -> Clip:
        rng = self._rng
        doings = (self._walk, self._stand, self._sit, self._bend)
        (self._stand if rng.random() < 0.5 else self._walk)()
        while sum(part.duration_s for part in self._parts) < duration_s:
            doings[rng.choice(4, p=(0.36, 0.27, 0.24, 0.13))]()
        self._stand()
        return spliced(self._parts, rng)

    def _walk(self) -> None:
        rng = self._rng
        motion = self._steady("walking", rng.uniform(2.5, 9))
        if self._frail:
            motion = motion.slowed(rng.uniform(1, 1.6))
            bounce_g = motion.level_acc_mps2[:, 0].std() / GRAVITY_MPS2
            motion = motion.weakened(max(rng.uniform(0.3, 1), min(1, WEAKEST_WALK_G / bounce_g)))
        self._hold(motion, np.radians(rng.normal(0, [2.5, 1])), "walking")

    def _stand(self) -> None:
        motion = self._steady("standing", np.exp(self._rng.uniform(0.3, 2.8)))
        self._hold(motion, self._standing_rad + np.radians(self._rng.normal(0, [4, 2])), "standing")

    def _sit(self) -> None:
        rng = self._rng
        (down,), (up,) = (self._pool.draw(k, rng) for k in ("stand_to_sit", "sit_to_stand"))
        own_rad = self._standing_rad + down.trunk.tilt_rad[-1] - down.trunk.tilt_rad[0]
        # A sensor on the lower back tips further back on sitting than one on a belt.
        seated_rad = own_rad if rng.random() < 0.4 else np.radians(rng.normal([-24, 0], [13, 4]))
        self._move(down, seated_rad, settle=(0.45, 0.95))
        for _ in range(rng.integers(1, 4)):
            self._hold(
                self._steady("sitting", np.exp(rng.uniform(0.3, 2.8))), seated_rad, "sitting"
            )
            seated_rad = np.radians(rng.normal([-17, 0], [17, 5]))
        self._move(up, self._standing_rad, settle=(0.05, 0.55))

    def _bend(self) -> None:
        rng = self._rng
        down, up = self._pool.draw("bend", rng)
        held_s = np.exp(rng.uniform(0.2, 3)) * (rng.random() < 0.5)
        # Held for long, a bend to the horizontal could not be told from lying face down.
        deepest_rad = np.radians(100 if held_s < 5 else 75)
        depth_rad = max(np.linalg.norm(down.trunk.tilt_rad, axis=1).max(), 0.1)
        scale = min(rng.uniform(0.8, 1.9), deepest_rad / depth_rad)
        down, up = (c.altered(lambda m: m.tilted(m.tilt_rad * scale)) for c in (down, up))
        quicker = rng.uniform(0.55, 1.0)  # the recorded bends were asked to be slow
        held_rad = self._standing_rad + down.trunk.tilt_rad[-1]
        self._move(down.slowed(quicker), held_rad, settle=(0, 1))
        if held_s:
            self._hold(self._steady("standing", held_s), held_rad, "standing")
        self._move(up.slowed(quicker), self._standing_rad, settle=(0, 1))

    def _steady(self, kind: str, duration_s: float) -> Motion:
        (clip,) = self._pool.draw(kind, self._rng)
        start_s = self._rng.uniform(0, max(0, clip.duration_s - duration_s))
        return clip.trunk.cut(start_s, start_s + duration_s)

    def _hold(self, motion: Motion, around_rad: Floats, activity: str) -> None:
        tilt_rad = motion.tilt_rad - np.median(motion.tilt_rad, axis=0) + around_rad
        arriving = ramp(motion.time_s / self._rng.uniform(1, 2.5))
        tilt_rad += (1 - arriving) * (self._tilt_rad - tilt_rad[:10].mean(axis=0))
        whole = (0, motion.duration_s)
        self._add(
            Clip(motion.tilted(tilt_rad), None, (Span(*whole, activity),), (Span(*whole, "none"),))
        )

    def _move(self, clip: Clip, end_rad: Floats, settle: tuple[float, float]) -> None:
        if self._frail and self._rng.random() < 0.7:
            clip = Guarding.random(self._rng).scaled(1, self._rng.uniform(0.95, 1.3)).impose(clip)
        tilt_rad = clip.trunk.tilt_rad
        # The change of posture is worked in where the body would make it: near the seat.
        share = ramp((clip.trunk.time_s / clip.duration_s - settle[0]) / (settle[1] - settle[0]))
        tilt_rad += (1 - share) * (self._tilt_rad - tilt_rad[0]) + share * (end_rad - tilt_rad[-1])
        self._add(replace(clip, trunk=clip.trunk.tilted(tilt_rad), activities=_postures_in(clip)))

    def _add(self, clip: Clip) -> None:
        self._parts.append(clip)
        self._tilt_rad = clip.trunk.tilt_rad[-10:].mean(axis=0)


def _postures_in(movement: Clip) -> tuple[Span, ...]:
    before, after, change = {
        "stand_to_sit": ("standing", "sitting", 0.6),
        "sit_to_stand": ("sitting", "standing", 0.4),
    }.get(
        next(s.label for s in movement.movements if s.label != "none"),
        ("standing", "standing", 0.5),
    )
    change_s = change * movement.duration_s
    return Span(0, change_s, before), Span(change_s, movement.duration_s, after)
