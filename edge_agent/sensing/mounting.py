"""How a sensor sits on the body: given roughly, or assumed, and then learnt from walking."""

import math
from dataclasses import dataclass
from typing import Any

from edge_agent.messages.events import MountingSource

Vector = tuple[float, float, float]
ZERO: Vector = (0.0, 0.0, 0.0)

# Evidence is counted in seconds of steady walking.
MEMORY_S = 90.0
AFTER_A_BREAK_S = 4.0
FORWARD_KNOWN = 1.2  # about three seconds' votes
FORWARD_GIVEN = 3.0
# Walking this far from upright, for this long, means that the sensor was put on another way.
TURNED_DEG = 45.0
TURNED_S = 4
# So does forward coming round this far. That takes longer: stairs can reverse the votes a while.
REVERSED_DEG = 120.0
# No posture that anyone holds turns the lower back this far over.
UPSIDE_DOWN_DEG = 140.0
UPSIDE_DOWN_S = 3

SURENESS: dict[MountingSource, float] = {"assumed": 0.0, "given": 0.5, "learnt": 1.0}


@dataclass
class Mounting:
    """The body's up and forward directions in a sensor's axes.

    Plain tuples, because numpy is slower than Python for three numbers at a time.
    """

    source: MountingSource = "assumed"
    up: Vector = ZERO
    forward_votes: Vector = ZERO
    walked_s: float = 0.0
    contradicted_s: int = 0
    assumed_up: Vector = ZERO
    confirmed_forward: Vector = ZERO
    in_doubt: bool = False  # it may have been off the body since the last walk
    upside_down_s: int = 0

    @classmethod
    def given(cls, up: Vector, forward: Vector = ZERO) -> "Mounting":
        return cls("given", up, _mix(FORWARD_GIVEN, forward, 0, ZERO))

    @classmethod
    def restored(cls, saved: dict[str, Any]) -> "Mounting":
        up, votes = (tuple(saved[key]) for key in ("up", "forward_votes"))
        mounting = cls(saved["source"], up, votes, saved["walked_s"])
        mounting.loosen()
        return mounting

    def state(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "up": list(self.up),
            "forward_votes": list(self.forward_votes),
            "walked_s": self.walked_s,
        }

    def assume_upright(self, up: Vector) -> None:
        """With nothing better to go on, take the first posture seen as upright."""
        self.up = self.assumed_up = up

    def loosen(self) -> None:
        """The sensor may have been moved: let the next walk outweigh what was learnt."""
        self.in_doubt = self.source != "assumed"
        if self.knows_forward:
            self.confirmed_forward = self._level(self.forward_votes)
        if self.walked_s > AFTER_A_BREAK_S:
            kept = min(1.0, FORWARD_GIVEN / max(math.hypot(*self.forward_votes), 1e-9))
            self.forward_votes = _mix(kept, self.forward_votes, 0, ZERO)
            self.walked_s = AFTER_A_BREAK_S

    def calibrate(self, up: Vector, leaning_up: Vector | None = None) -> None:
        """Start again from the vertical when standing and, for a trunk, when leaning forward."""
        self.source, self.up, self.walked_s = "given", _unit(up), AFTER_A_BREAK_S
        forward = _unit(self._level(leaning_up)) if leaning_up else ZERO
        self.forward_votes = self.confirmed_forward = _mix(-FORWARD_GIVEN, forward, 0, ZERO)
        self.contradicted_s, self.in_doubt = 0, False

    def right_if_upside_down(self, up: Vector) -> bool:
        """Take in one second while in doubt. True if the sensor was put back upside down."""
        inverted = angle_deg(up, self.up) > UPSIDE_DOWN_DEG
        self.upside_down_s = self.upside_down_s + 1 if inverted else 0
        if self.upside_down_s < UPSIDE_DOWN_S:
            return False
        # A clip or a belt keeps the same face outwards, so forward stands until a walk denies it.
        self.up, self.upside_down_s = _mix(-1, self.up, 0, ZERO), 0
        return True

    def learn(self, up: Vector, forward_vote: Vector = ZERO) -> bool:
        """Take in one second of steady walking. True if the sensor was put on another way."""
        if turned := self.source != "assumed" and angle_deg(up, self.up) > TURNED_DEG:
            self.contradicted_s += 1
            if self.contradicted_s < TURNED_S:
                return False
            self.walked_s, self.forward_votes, self.confirmed_forward = 0.0, ZERO, ZERO
        self.source, self.contradicted_s, self.in_doubt = "learnt", 0, False
        self.walked_s = min(self.walked_s + 1, MEMORY_S)
        self.up = _unit(_mix(self.walked_s - 1, self.up, 1, up))
        self.forward_votes = _mix(1 - 1 / MEMORY_S, self.forward_votes, 1, forward_vote)
        return self._has_reversed() or turned

    def _has_reversed(self) -> bool:
        """Moved from the back to the front, a sensor keeps its up and reverses its forward."""
        if math.hypot(*self.forward_votes) < FORWARD_GIVEN:
            return False
        if self.confirmed_forward == ZERO:
            self.confirmed_forward = self._level(self.forward_votes)
        forward = self._level(self.forward_votes)
        if angle_deg(forward, self.confirmed_forward) < REVERSED_DEG or not self.knows_forward:
            return False
        self.confirmed_forward = forward
        return True

    @property
    def knows_forward(self) -> bool:
        return math.hypot(*self._level(self.forward_votes)) >= FORWARD_KNOWN

    def body_axes(self) -> tuple[Vector, Vector, Vector]:
        """Up, right and forward. Until forward is known, any level direction stands in for it."""
        if self.up == ZERO:
            return (1, 0, 0), (0, 1, 0), (0, 0, 1)
        if self.knows_forward:
            x, y, z = _unit(self._level(self.forward_votes))
        else:
            x, y, z = _unit(self._level((0, 0, 1) if abs(self.up[2]) < 0.8 else (1, 0, 0)))
        ux, uy, uz = self.up
        return self.up, (y * uz - z * uy, z * ux - x * uz, x * uy - y * ux), (x, y, z)

    def to_body(self, vector: Vector) -> Vector:
        up, right, forward = self.body_axes()
        return _dot(up, vector), _dot(right, vector), _dot(forward, vector)

    def _level(self, vector: Vector) -> Vector:
        return _mix(1, vector, -_dot(vector, self.up), self.up)


def angle_deg(a: Vector, b: Vector) -> float:
    cosine = _dot(a, b) / max(math.hypot(*a) * math.hypot(*b), 1e-9)
    return math.degrees(math.acos(max(-1.0, min(1.0, cosine))))


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _mix(p: float, a: Vector, q: float, b: Vector) -> Vector:
    return (p * a[0] + q * b[0], p * a[1] + q * b[1], p * a[2] + q * b[2])


def _unit(vector: Vector) -> Vector:
    length = max(math.hypot(*vector), 1e-9)
    return vector[0] / length, vector[1] / length, vector[2] / length
