"""Asking "Are you OK?" after a fall, until it is answered or the wearer walks on."""

from typing import Any

from edge_agent.messages.events import Fall, FallCheck

ANSWER_WITHIN_S = 60.0


class FallChecks:
    def __init__(self, state: dict[str, Any] | None) -> None:
        # For each open check, its deadline; None once that has passed.
        self._open: dict[str, float | None] = dict(state or {})
        self._resumed = False

    def state(self) -> dict[str, Any]:
        return dict(self._open)

    @property
    def any_open(self) -> bool:
        return bool(self._open)

    def open(self, fall: Fall, fall_id: str) -> list[FallCheck]:
        self._open[fall_id] = round(fall.raised + ANSWER_WITHIN_S, 3)
        return [FallCheck(fall.raised, fall_id, "open")]

    def answer(self, fall_id: str, now_s: float) -> list[FallCheck]:
        if fall_id not in self._open:
            return []
        del self._open[fall_id]
        return [FallCheck(now_s, fall_id, "ok")]

    def walked_on(self, now_s: float) -> list[FallCheck]:
        closed, self._open = self._open, {}
        return [FallCheck(now_s, fall_id, "recovered") for fall_id in closed]

    def advance(self, now_s: float) -> list[FallCheck]:
        events = [] if self._resumed else self._resume(now_s)
        for fall_id, deadline_s in self._open.items():
            if deadline_s is not None and now_s >= deadline_s:
                self._open[fall_id] = None
                events.append(FallCheck(deadline_s, fall_id, "escalated"))
        return events

    def _resume(self, now_s: float) -> list[FallCheck]:
        """Ask again after a restart. A clock that went back must not put the deadline off."""
        self._resumed = True
        events = []
        for fall_id, deadline_s in self._open.items():
            if deadline_s is not None:
                self._open[fall_id] = min(max(deadline_s, now_s), now_s + ANSWER_WITHIN_S)
            events.append(FallCheck(now_s, fall_id, "escalated" if deadline_s is None else "open"))
        return events
