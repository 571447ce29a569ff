"""The home's side of delivery."""

import math
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from edge_agent.messages.commands import new_id
from edge_agent.store.backlog import COMMITTED_AT_ONCE
from edge_agent.store.errors import StoreError
from edge_agent.store.exchange import Holdings, Record, Stream
from edge_agent.store.outbox import Outbox
from edge_agent.sync.delivery import protocol
from edge_agent.sync.delivery.batches import UrgentMemory, fitting
from edge_agent.sync.delivery.erasures import Erase, erasures_in, follow
from edge_agent.sync.delivery.ledger import FIRST_PATIENCE_S, Cargo, Flight, Ledger
from edge_agent.sync.delivery.progress import (
    ERASING,
    OTHER_TROUBLE,
    RIVALS,
    SILENCE,
    TROUBLES,
    Progress,
)
from edge_agent.sync.delivery.protocol import Erasures, Part, Receipt, Request, count
from edge_agent.sync.delivery.rivals import ASK_AGAIN_S, Rivals
from edge_agent.sync.session import Received, Session
from edge_agent.sync.topics import ANY, COLLECTORS, topic

WINDOW = 3  # batches of ordinary events that may await a receipt
BATCH_EVERY_S = 30.0
LOOK_EVERY_S = 1.0
HELLO_EVERY_S = 900.0  # in case word of a change at the collector was lost
MOST_URGENT_EVENTS = 200  # a batch
SIGNAL_BYTES = 2**16  # a batch, of which one at a time awaits a receipt


class Sender:
    """A service of the session. `urgent`, `progress` and `send_signal` are for any thread.

    Args:
        erase: Carries out a tombstone of the collector's, now or soon. The collector is told only
            what the database shows to be erased.
        home_id: With it, falls are sent even if the database cannot be read from the start.
    """

    def __init__(
        self,
        home: Path,
        *,
        send_signal: bool,
        erase: Erase,
        home_id: str | None = None,
        batch_every_s: float = BATCH_EVERY_S,
        patience_s: float = FIRST_PATIENCE_S,
    ) -> None:
        self.send_signal = send_signal
        self.progress = Progress()
        self._home, self._erase, self._batch_every_s = home, erase, batch_every_s
        self._home_id = home_id or Outbox(home).home_id
        self.subscriptions = (topic(self._home_id, "receipt"), f"{COLLECTORS}/{ANY}")
        self._ledger = Ledger(patience_s)
        self._memory, self._rivals = UrgentMemory(), Rivals()
        self._session: Session | None = None
        self._outbox: Outbox | None = None
        self._erasures = Erasures()  # ours, as last told to the collector
        self._erasures_done = False
        self._epoch: str | None = None  # the collector's, once backfill may begin
        self._hello_at_s = self._look_at_s = self._batch_at_s = -math.inf
        self._draining = self._hurried = False
        self._all_sent_s: float | None = None  # UTC, when nothing was found left to send

    def urgent(self, stream: Stream, record: Record) -> None:
        self._memory.add(stream, record)
        if session := self._session:
            session.wake()

    def hurry(self) -> None:
        """Send what is waiting now, and not with the next batch. For any thread."""
        self._hurried = True
        if session := self._session:
            session.wake()

    def connected(self, session: Session) -> None:
        self._session = session
        self._ledger.expect_answers()
        self._start_over()

    def receive(self, session: Session, message: Received) -> None:
        if message.topic.startswith(COLLECTORS):
            if not message.retained:
                self._ledger.held = {}
                self.connected(session)
            return
        receipt = protocol.decode(message.payload, Receipt)
        if receipt.id is None:
            if receipt.epoch != self._epoch and not self._ledger.flying("hello"):
                self._start_over()
            return
        if self._rivals.revealed_by(receipt.id, receipt.collector, now_s := time.monotonic()):
            self._hello_at_s = min(self._hello_at_s, now_s + ASK_AGAIN_S)
            self._note()
        if receipt.id in self._ledger.flights:
            if receipt.trouble:  # the flight is left to become overdue, which is the back-off
                self._note(obstacle=TROUBLES.get(receipt.trouble, OTHER_TROUBLE))
            else:
                self._land(self._ledger.flights.pop(receipt.id), receipt)

    def step(self, session: Session) -> None:
        now_s = time.monotonic()
        if self._ledger.overdue(now_s):
            self._note(obstacle=self.progress.obstacle or SILENCE)
            self._ledger.back_off()
            self._start_over()
        looking = now_s >= self._look_at_s
        try:
            if looking:
                self._look_at_s = now_s + LOOK_EVERY_S
                self._greet_if_need_be(session, now_s)
        except StoreError as error:
            self._cannot_read(error)
        falls = self._memory.missing(self._ledger.tried, self._erasures.tombstones)
        self._send_events(session, "urgent", falls)
        try:
            if self._epoch and self._outbox and (looking or self._draining or self._hurried):
                self._backfill(session, self._outbox, looking)
        except StoreError as error:
            self._cannot_read(error)

    def closing(self, session: Session) -> None:
        """What is in memory has had its turn at every step, and the rest is on disk."""

    def _start_over(self) -> None:
        self._ledger.restart()
        self._epoch, self._all_sent_s, self._draining = None, None, False
        self._hello_at_s = self._look_at_s = -math.inf

    def _cannot_read(self, error: StoreError) -> None:
        self._draining, self._all_sent_s = False, None
        self._note(obstacle=str(error))

    def _greet_if_need_be(self, session: Session, now_s: float) -> None:
        erasures = erasures_in(self._home)
        if erasures == self._erasures and now_s < self._hello_at_s:
            return
        self._outbox = self._outbox or Outbox(self._home)
        self._start_over()
        self._erasures, self._hello_at_s, self._look_at_s = erasures, math.inf, now_s + LOOK_EVERY_S
        hello = protocol.Hello(id=new_id(), simulated=self._outbox.simulated, erasures=erasures)
        self._publish(session, "hello", hello)
        self._ledger.launch(hello.id, "hello", {}, now_s)

    def _land(self, flight: Flight, receipt: Receipt) -> None:
        self._note(last_receipt_s=time.time())
        if flight.cargo == "hello":
            self._agree(receipt)
            return
        if self._epoch not in (None, receipt.epoch):
            self._start_over()
            return
        self._ledger.confirm(flight, receipt.held, time.monotonic())
        if flight.cargo == "signal":
            self._note(signal_batches=self.progress.signal_batches + 1, obstacle="")
        else:
            events = sum(b - a + 1 for ranges in receipt.held.values() for a, b in ranges)
            backlog = self.progress.backlog and max(0, self.progress.backlog - events)
            self._note(confirmed=self.progress.confirmed + events, backlog=backlog, obstacle="")

    def _agree(self, welcome: Receipt) -> None:
        """Backfill begins once each side has all of the other's tombstones."""
        now_s, theirs = time.monotonic(), welcome.erasures or Erasures()
        self._hello_at_s, self._look_at_s = now_s + self._ledger.wait_s(), -math.inf
        self._ledger.take_stock(welcome.held)
        try:
            ours = follow(self._home, theirs, self._erase)
            backlog = self._outbox and self._outbox.count_missing(welcome.held)
        except StoreError as error:
            self._cannot_read(error)
            return
        self._erasures_done = set(ours.erased) == set(theirs.erased) == ours.ids | theirs.ids
        if self._erasures_done:
            self._hello_at_s = now_s + HELLO_EVERY_S
        else:
            self._ledger.back_off()
        if ours.ids == theirs.ids:
            self._epoch, self._batch_at_s = welcome.epoch, -math.inf
        self._note(backlog=backlog, obstacle="" if self._erasures_done else ERASING)

    def _backfill(self, session: Session, outbox: Outbox, looking: bool) -> None:
        ledger = self._ledger
        if self._hurried:
            self._hurried, self._draining, self._all_sent_s = False, True, None
        if self._all_sent_s is not None and not ledger.flights:
            self._finish_round(outbox, self._all_sent_s)
        if looking and ledger.flying("urgent") < WINDOW:
            falls = outbox.missing(ledger.tried, limit=MOST_URGENT_EVENTS, urgent_only=True)
            self._send_events(session, "urgent", falls)
        self._draining = self._draining or self._batch_is_due(outbox)
        while self._draining and self._all_sent_s is None and self._has_room():
            flights = len(ledger.flights)
            self._send_more(session, outbox)
            if len(ledger.flights) == flights:  # all is sent, or the connection may have gone
                session.wake()
                break

    def _batch_is_due(self, outbox: Outbox) -> bool:
        if time.monotonic() >= self._batch_at_s:
            return True
        waiting = outbox.missing(self._ledger.tried, limit=protocol.MOST_EVENTS)
        self._note(backlog=count(waiting))
        kinds = {record.kind for _, records in waiting for record in records}
        return count(waiting) == protocol.MOST_EVENTS or bool(kinds & COMMITTED_AT_ONCE)

    def _has_room(self) -> bool:
        return self._ledger.flying("events", "signal") < WINDOW and not self._ledger.flying(
            "signal"
        )

    def _send_more(self, session: Session, outbox: Outbox) -> None:
        ledger, read_s = self._ledger, time.time()
        limit = ledger.batch_events
        parts = outbox.missing(ledger.tried, limit=limit)
        if self._send_events(session, "events", parts) < count(parts) or count(parts) == limit:
            return
        wanted = self.send_signal
        blocks = outbox.missing_signal(ledger.tried, most_bytes=SIGNAL_BYTES) if wanted else []
        if blocks := blocks[: protocol.MOST_BLOCKS]:
            batch = protocol.SignalBatch(id=new_id(), simulated=outbox.simulated, blocks=blocks)
            self._send(session, "signal", batch, protocol.ranges_of_blocks(blocks), divisible=False)
        else:
            self._all_sent_s = read_s

    def _finish_round(self, outbox: Outbox, all_sent_s: float) -> None:
        self._draining, self._all_sent_s = False, None
        self._batch_at_s = time.monotonic() + self._batch_every_s
        # A fresh outbox has yet to learn which events cannot be sent, so it counts those too.
        unconfirmed = Outbox(self._home).count_missing(self._ledger.held)
        backlog = outbox.count_missing(self._ledger.tried)
        self._note(
            backlog=backlog, left_out=max(0, unconfirmed - backlog) + self._ledger.refused_signal
        )
        if self._erasures_done:
            self._ledger.expect_answers()
            self._note(complete_s=all_sent_s, obstacle="")

    def _send_events(self, session: Session, cargo: Cargo, parts: list[Part]) -> int:
        """How many of them were dealt with."""
        if not (parts := fitting(parts)):
            return 0
        simulated = parts[0][0].origin == "simulated"
        batch = protocol.EventBatch(id=new_id(), simulated=simulated, parts=parts)
        ranges = protocol.ranges_of_events(parts)
        if self._send(session, cargo, batch, ranges, divisible=count(parts) > 1):
            return count(parts)
        self._ledger.shrink(count(parts))
        return 0

    def _send(
        self, session: Session, cargo: Cargo, batch: Request, ranges: Holdings, *, divisible: bool
    ) -> bool:
        if self._publish(session, "signal" if cargo == "signal" else "events", batch):
            self._ledger.launch(batch.id, cargo, ranges, time.monotonic())
        elif divisible:
            return False
        else:  # it is too large for the broker, and must not hold up the rest
            self._ledger.set_aside(ranges)
        return True

    def _publish(self, session: Session, leaf: str, request: Request) -> bool:
        return session.publish(topic(self._home_id, leaf), protocol.encode(request))

    def _note(self, **news: Any) -> None:
        if self._rivals.suspected(time.monotonic()):  # sending goes on, for the sake of falls
            news |= {"obstacle": RIVALS, "complete_s": None}
        self.progress = replace(self.progress, **news)
