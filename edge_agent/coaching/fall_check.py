"""Asking "Are you OK?" after a fall, until it is answered or the wearer walks on."""

from dataclasses import asdict, dataclass
from typing import Any

from edge_agent.messages.events import Fall, FallCheck

ANSWER_WITHIN_S = 60.0
CLOCK_STEP_S = 10.0


@dataclass
class _Check:
    asked_s: float
    escalated: bool = False

    @property
    def deadline_s(self) -> float:
        return round(self.asked_s + ANSWER_WITHIN_S, 3)


class FallChecks:
    def __init__(self, state: dict[str, Any] | None) -> None:
        self._open = {fall_id: _Check(**check) for fall_id, check in (state or {}).items()}
        self._resumed = False

    def state(self) -> dict[str, Any]:
        return {fall_id: asdict(check) for fall_id, check in self._open.items()}

    @property
    def any_open(self) -> bool:
        return bool(self._open)

    def open(self, fall: Fall, fall_id: str) -> list[FallCheck]:
        self._open[fall_id] = _Check(fall.raised)
        return [FallCheck(fall.raised, fall_id, "open")]

    def answer(self, fall_id: str, now_s: float) -> list[FallCheck]:
        return [FallCheck(now_s, fall_id, "ok")] if self._open.pop(fall_id, None) else []

    def walked(self, since_s: float, now_s: float) -> list[FallCheck]:
        """Only walking after the question counts: news of the walk before a fall can come late."""
        closed = [fall_id for fall_id, check in self._open.items() if check.asked_s <= since_s]
        for fall_id in closed:
            del self._open[fall_id]
        return [FallCheck(now_s, fall_id, "recovered") for fall_id in closed]

    def advance(self, now_s: float) -> list[FallCheck]:
        events = [] if self._resumed else self._resume(now_s)
        for fall_id, check in self._open.items():
            # A clock that went back must not put the deadline off.
            if now_s < check.asked_s - CLOCK_STEP_S:
                check.asked_s = now_s
            if not check.escalated and now_s >= check.deadline_s:
                check.escalated = True
                events.append(FallCheck(check.deadline_s, fall_id, "escalated"))
        return events

    def _resume(self, now_s: float) -> list[FallCheck]:
        """Ask again after a restart."""
        self._resumed = True
        for check in self._open.values():
            check.asked_s = max(check.asked_s, now_s - ANSWER_WITHIN_S)
        return [
            FallCheck(now_s, fall_id, "escalated" if check.escalated else "open")
            for fall_id, check in self._open.items()
        ]
