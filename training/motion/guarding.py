"""Guarding, imposed on a healthy movement: slower, smaller, hesitant and uneven.

The typical case follows Laird et al. (BMC Musculoskeletal Disorders 20:28, 2019), where people
with back pain took 3.18 s to bend against 2.28 s, through 93° against 111°. No pooled figures
were found for hesitation or unevenness, so those sizes are Lissom's own.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from firmware_bridge.samples import Floats
from training.datasets.trial import Span
from training.motion.clip import Clip

SLOWER = (1.15, 1.65)
SMALLER = (0.72, 0.96)
HESITATION_CHANCE = 0.5
HESITATION_DEPTH = (0.3, 0.8)  # how much of the pace is lost
HESITATION_SIGMA_S = (0.12, 0.25)
LEAN_SD_DEG = 3.0


@dataclass(frozen=True)
class Guarding:
    """The defaults change nothing, yet pass through the same arithmetic as any other values."""

    slower: float = 1.0
    smaller: float = 1.0
    hesitation_depth: float = 0.0
    hesitation_at: float = 0.5  # as a share of the movement
    hesitation_sigma_s: float = 0.2
    lean_deg: float = 0.0

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Guarding":
        return cls(
            slower=rng.uniform(*SLOWER),
            smaller=rng.uniform(*SMALLER),
            hesitation_depth=rng.uniform(*HESITATION_DEPTH) * (rng.random() < HESITATION_CHANCE),
            hesitation_at=rng.uniform(0.2, 0.7),
            hesitation_sigma_s=rng.uniform(*HESITATION_SIGMA_S),
            lean_deg=rng.normal(0, LEAN_SD_DEG),
        )

    def scaled(self, slower: float, smaller: float) -> "Guarding":
        return replace(self, slower=self.slower * slower, smaller=self.smaller * smaller)

    def impose(self, clip: Clip) -> Clip:
        """Guard every movement in a clip whose trunk is in true body axes."""
        moving = [span for span in clip.movements if span.label != "none"]
        lean_rad = np.radians(self.lean_deg) * sum(_hump(clip.trunk.time_s, s) for s in moving)
        tilt_rad = clip.trunk.tilt_rad * self.smaller
        tilt_rad[:, 1] += lean_rad
        trunk = clip.trunk.tilted(tilt_rad)
        if trunk.turn_radps is not None:
            trunk = replace(trunk, turn_radps=trunk.turn_radps * self.smaller)
        smaller = replace(clip, trunk=trunk).altered(lambda motion: motion.weakened(self.smaller))
        return smaller.replayed(self._source_times_s(clip, moving))

    def _source_times_s(self, clip: Clip, moving: list[Span]) -> Floats:
        source_s = clip.trunk.time_s
        pace = np.full(len(source_s), 1 / self.slower)
        for span in moving:
            centre_s = span.start_s + self.hesitation_at * (span.end_s - span.start_s)
            dip = np.exp(-0.5 * ((source_s - centre_s) / self.hesitation_sigma_s) ** 2)
            pace *= 1 - self.hesitation_depth * dip
        reached_s = np.cumsum(1 / pace) / clip.trunk.rate_hz
        # Starting between two samples makes the unguarded copy as interpolated as the guarded.
        new_s = (
            reached_s[0]
            + np.arange(0.37, (reached_s[-1] - reached_s[0]) * clip.trunk.rate_hz)
            / clip.trunk.rate_hz
        )
        return np.asarray(CubicSpline(reached_s, source_s)(new_s))


def _hump(time_s: Floats, span: Span) -> Floats:
    share = np.clip((time_s - span.start_s) / (span.end_s - span.start_s), 0, 1)
    return np.sin(np.pi * share) ** 2
