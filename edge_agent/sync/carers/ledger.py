"""The falls that a home's carers should know of."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from edge_agent.messages.events import Event, FallCheck, Reached, impact_s
from edge_agent.sync.carers.messages import FallAlert
from edge_agent.sync.carers.past import FALLS_KEPT_S

MOST_FALLS = 50
UNNAMED = "a-carer"


class Ledger:
    """Every open fall, and for a week those that closed after escalating."""

    def __init__(self) -> None:
        self._falls: dict[str, FallAlert] = {}

    @property
    def falls(self) -> tuple[FallAlert, ...]:
        latest = sorted(self._falls.values(), key=lambda fall: (fall.is_open, fall.t))
        return tuple(latest[-MOST_FALLS:])

    def hear(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, FallCheck):
                self._check(event)
            elif isinstance(event, Reached) and self._alert(event.fall_id, event.reopened):
                self._change(event.fall_id, reached_by=event.carer)

    def follow(self, open_falls: Sequence[Mapping[str, Any]], utc_s: float) -> None:
        """The situation has the last word on open falls, and knows those from before a restart."""
        for fall in open_falls:
            fall_id = fall["fall_id"]
            known = self._alert(fall_id, fall["reopened"])
            self._falls[fall_id] = FallAlert(
                fall_id=fall_id,
                reopened=fall["reopened"],
                t=impact_s(fall_id),
                state="escalated" if fall["escalated"] else "asking",
                called_for_help=fall["called_for_help"],
                reached_by=((known and known.reached_by) or UNNAMED) if fall["reached"] else None,
            )
        self._falls = {
            fall.fall_id: fall
            for fall in self.falls
            if fall.is_open or not fall.reached_by or fall.t > utc_s - FALLS_KEPT_S
        }

    def recall(self, events: Iterable[Event]) -> None:
        """Takes in stored events, which are older than all that has been heard."""
        past = Ledger()
        past.hear(events)
        for fall_id, old in past._falls.items():
            if (same := self._alert(fall_id, old.reopened)) and same.reached_by == UNNAMED:
                self._change(fall_id, reached_by=old.reached_by or UNNAMED)
            elif not old.is_open:
                self._falls.setdefault(fall_id, old)

    def _alert(self, fall_id: str, reopened: int) -> FallAlert | None:
        known = self._falls.get(fall_id)
        return known if known and known.reopened == reopened else None

    def _check(self, check: FallCheck) -> None:
        fall_id, known = check.fall_id, self._alert(check.fall_id, check.reopened)
        if check.state in ("open", "escalated"):
            self._falls[fall_id] = FallAlert(
                fall_id=fall_id,
                reopened=check.reopened,
                t=impact_s(fall_id),
                state="asking" if check.state == "open" else "escalated",
                called_for_help=check.called_for_help,
                reached_by=known.reached_by if known else None,
            )
        elif known and known.state == "asking":
            del self._falls[fall_id]
        elif known:
            self._change(fall_id, state=check.state)

    def _change(self, fall_id: str, **changes: object) -> None:
        self._falls[fall_id] = self._falls[fall_id].model_copy(update=changes)
