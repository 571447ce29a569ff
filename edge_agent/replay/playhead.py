"""Moving along a timeline at any speed, either way."""

from dataclasses import dataclass

from edge_agent.messages.frames import Focus
from edge_agent.replay.timeline import Timeline

SPEEDS = (-4, -2, -1, -0.5, -0.25, 0.25, 0.5, 1, 2, 4)


@dataclass
class Playhead:
    """Movement time, which the music's own time knows nothing of. Backwards starts at the end."""

    timeline: Timeline
    speed: float = 1.0
    held: bool = False

    def __post_init__(self) -> None:
        self.t = self.timeline.end_s if self.speed < 0 else self.timeline.start_s

    @property
    def finished(self) -> bool:
        return self.t == (self.timeline.start_s if self.speed < 0 else self.timeline.end_s)

    def advance(self, seconds: float) -> Focus:
        self.scrub(0 if self.held else seconds * self.speed)
        return self.timeline.at(self.t)

    def scrub(self, by_s: float) -> None:
        self.t = min(max(self.t + by_s, self.timeline.start_s), self.timeline.end_s)

    def speed_up(self) -> None:
        self.speed = min((speed for speed in SPEEDS if speed > self.speed), default=self.speed)

    def slow_down(self) -> None:
        """And from the slowest, on into reverse."""
        self.speed = max((speed for speed in SPEEDS if speed < self.speed), default=self.speed)

    def hold_or_go(self) -> None:
        self.held = not self.held
