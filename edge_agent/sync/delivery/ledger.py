"""A home's account of what its collector holds and what is on its way there. No input or output."""

import random
from dataclasses import dataclass
from typing import Literal

from edge_agent.store.exchange import Holdings
from edge_agent.sync.delivery.protocol import MOST_EVENTS, union

FIRST_PATIENCE_S = 2.0
LONGEST_PATIENCE_S = 300.0
URGENT_PATIENCE_S = 15.0  # at most
ROUND_TRIPS_OF_PATIENCE = 4
FIRST_BATCH_EVENTS = 125

Cargo = Literal["hello", "urgent", "events", "signal"]


@dataclass(frozen=True)
class Flight:
    cargo: Cargo
    ranges: Holdings
    sent_s: float
    overdue_s: float


class Ledger:
    """Whatever goes wrong, the cure is the same: forget what was tried, and say hello again."""

    def __init__(self, first_patience_s: float = FIRST_PATIENCE_S) -> None:
        self.held: Holdings = {}  # on the collector's own word
        self.tried: Holdings = {}  # that, and all that was sent since, refused or not
        self.flights: dict[str, Flight] = {}
        self.batch_events = FIRST_BATCH_EVENTS
        self._first_patience_s = self._patience_s = first_patience_s

    @property
    def refused_signal(self) -> int:
        """With nothing in flight: how many sensors have signal that was tried and not taken."""
        return sum(self.tried[key] != self.held.get(key) for key in self.tried if "/" in key)

    def restart(self) -> None:
        self.flights.clear()
        self.tried = self.held

    def take_stock(self, held: Holdings) -> None:
        self.held = held
        self.tried = union([held, *(flight.ranges for flight in self.flights.values())])

    def launch(self, request_id: str, cargo: Cargo, ranges: Holdings, now_s: float) -> None:
        wait_s = min(self.wait_s(), URGENT_PATIENCE_S) if cargo == "urgent" else self.wait_s()
        self.flights[request_id] = Flight(cargo, ranges, now_s, now_s + wait_s)
        self.set_aside(ranges)

    def set_aside(self, ranges: Holdings) -> None:
        self.tried = union([self.tried, ranges])

    def confirm(self, flight: Flight, held: Holdings, now_s: float) -> None:
        self.held = union([self.held, held])
        self.batch_events = min(2 * self.batch_events, MOST_EVENTS)
        self.expect_answers(within_s=ROUND_TRIPS_OF_PATIENCE * (now_s - flight.sent_s))

    def expect_answers(self, within_s: float = 0.0) -> None:
        self._patience_s = min(max(within_s, self._first_patience_s), LONGEST_PATIENCE_S)

    def overdue(self, now_s: float) -> bool:
        return any(now_s >= flight.overdue_s for flight in self.flights.values())

    def back_off(self) -> None:
        self._patience_s = min(2 * self._patience_s, LONGEST_PATIENCE_S)
        if self.flying("events"):  # the link may be too slow for batches of this size
            self.shrink(self.batch_events)

    def shrink(self, too_many: int) -> None:
        self.batch_events = max(1, too_many // 2)

    def wait_s(self) -> float:
        return self._patience_s * random.uniform(1.0, 1.5)  # so that homes do not retry as one

    def flying(self, *cargoes: Cargo) -> int:
        return sum(flight.cargo in cargoes for flight in self.flights.values())
