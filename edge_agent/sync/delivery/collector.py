"""The study's side of delivery."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from edge_agent.messages.commands import new_id
from edge_agent.store.collected import CollectedHome
from edge_agent.store.errors import DamagedError, DiskError, StoreError
from edge_agent.store.exchange import Holdings, Stream
from edge_agent.store.forgetting import forget
from edge_agent.store.vetting import check_block, check_record, check_stream
from edge_agent.sync.delivery import protocol
from edge_agent.sync.delivery.contacts import Contacts
from edge_agent.sync.delivery.erasures import follow
from edge_agent.sync.delivery.inbox import Inbox, Letter
from edge_agent.sync.delivery.protocol import Erasures, EventBatch, Hello, Receipt, SignalBatch
from edge_agent.sync.delivery.shelf import Shelf
from edge_agent.sync.payloads import PayloadError, pack
from edge_agent.sync.session import Received, Session
from edge_agent.sync.share import EVERY_HOME, Share
from edge_agent.sync.topics import COLLECTORS, parse, topic

# Of storing, before reading again. Short, so that messages wait in our queue, not the broker's.
TURN_S = 0.01
SWEEP_EVERY_S = 1.5
REQUESTS: dict[str, type[Hello | EventBatch | SignalBatch]] = {
    "hello": Hello,
    "events": EventBatch,
    "signal": SignalBatch,
}

Item = TypeVar("Item")
log = logging.getLogger(__name__)


@dataclass
class Counts:
    homes: int = 0
    events: int = 0
    duplicates: int = 0  # or erased already
    signal_blocks: int = 0
    refused: int = 0  # malformed events and blocks, in messages that were otherwise sound
    rejected: int = 0  # messages that were oversized, malformed or over-expanding
    dropped: int = 0  # messages for which the queue had no room
    failed: int = 0  # messages that could not be stored


class Collector:
    """A service of the session. It holds the folder until it is closed."""

    def __init__(self, folder: Path, name: str = "collector", share: Share = EVERY_HOME) -> None:
        self.counts = Counts()
        self.subscriptions = [
            each for leaf in (*REQUESTS, "status") for each in share.filters(leaf)
        ]
        self._name, self._share, self._token = name, share, new_id()
        self._shelf = Shelf(folder)
        self._inbox, self._contacts = Inbox(), Contacts(folder)
        self._sweep_at_s = 0.0
        self._logged: dict[str, str] = {}  # each home's trouble, so that it is said once

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._contacts.save()
        self._shelf.close()

    def connected(self, session: Session) -> None:
        announcement = pack(protocol.Announcement(started_s=time.time()))
        session.publish(f"{COLLECTORS}/{self._name}", announcement, retain=True)

    def receive(self, session: Session, message: Received) -> None:
        if message.retained:  # from who knows when, and nobody waits for its receipt
            return
        try:
            self._take_in(Letter(*parse(message.topic), message.payload))
        except PayloadError:
            self.counts.rejected += 1

    def step(self, session: Session) -> None:
        if time.monotonic() >= self._sweep_at_s:
            for home_id in self._shelf.to_remind():
                _reply(session, home_id, Receipt(id=None, epoch=self._shelf.epoch(home_id)))
            self._contacts.save_if_due()
            self._sweep_at_s = time.monotonic() + SWEEP_EVERY_S
        until_s = time.monotonic() + TURN_S
        while self._inbox and time.monotonic() < until_s:
            self._answer(session, self._inbox.take())
        if self._inbox:
            session.wake()

    def closing(self, session: Session) -> None:
        """What is still queued has no receipt, so it will come again."""

    def _take_in(self, letter: Letter) -> None:
        if letter.home_id not in self._share:
            return
        if len(letter.payload) > protocol.MOST_BYTES:
            raise PayloadError("The message is too large.")
        if letter.leaf == "status":
            self._contacts.hear(letter.home_id, letter.payload)
        elif not self._inbox.put(letter):
            self.counts.dropped += 1

    def _answer(self, session: Session, letter: Letter) -> None:
        home_id = letter.home_id
        try:
            request = protocol.decode(letter.payload, REQUESTS[letter.leaf])
        except PayloadError:
            self.counts.rejected += 1
            return
        held: Holdings = {}
        erasures, trouble = None, ""
        try:
            with self._shelf.using(home_id, request.simulated) as home:
                if isinstance(request, Hello):
                    erasures = self._exchange_tombstones(home, request.erasures)
                    held = home.holdings() | home.signal_holdings()
                elif isinstance(request, EventBatch):
                    held = self._store_events(home, request.parts)
                else:
                    held = self._store_signal(home, request)
        except StoreError as error:
            held, erasures, trouble = {}, None, self._trouble(home_id, error)
        self.counts.homes = len(self._shelf)
        epoch = self._shelf.epoch(home_id)
        receipt = Receipt(
            id=request.id,
            epoch=epoch,
            held=held,
            erasures=erasures,
            trouble=trouble,
            collector=self._token,
        )
        _reply(session, home_id, receipt)

    def _exchange_tombstones(self, home: CollectedHome, theirs: Erasures) -> Erasures:
        ours = Erasures()
        if theirs.tombstones or home.tombstones():
            ours = follow(home.folder, theirs, partial(forget, home.folder))
        self._shelf.told(home.home_id, len(ours.tombstones))
        return ours

    def _store_events(self, home: CollectedHome, parts: list[protocol.Part]) -> Holdings:
        try:
            new = home.receive(parts)
        except ValueError:  # rare, so only now is each event judged alone
            offered = protocol.count(parts)
            parts = [
                (stream, [record for record in records if _passes(check_record, record)])
                for stream, records in parts
                if _belongs(stream, home)
            ]
            self.counts.refused += offered - protocol.count(parts)
            new = home.receive(parts)
        self.counts.events += new
        self.counts.duplicates += protocol.count(parts) - new
        self._logged.pop(home.home_id, None)
        return protocol.ranges_of_events(parts)

    def _store_signal(self, home: CollectedHome, batch: SignalBatch) -> Holdings:
        blocks = [b for b in batch.blocks if _belongs(b.stream, home) and _passes(check_block, b)]
        self.counts.refused += len(batch.blocks) - len(blocks)
        self.counts.signal_blocks += home.receive_signal(blocks)
        return protocol.ranges_of_blocks(blocks)

    def _trouble(self, home_id: str, error: StoreError) -> str:
        """A word for the home, which is not to learn the collector's paths."""
        self.counts.failed += 1
        if self._logged.get(home_id) != str(error):
            self._logged[home_id] = str(error)
            log.warning("Home %s is not being stored. %s", home_id, error)
        if isinstance(error, DamagedError):
            return "damaged"
        return "disk" if isinstance(error, DiskError) else "unusable"


def _reply(session: Session, home_id: str, receipt: Receipt) -> None:
    session.publish(topic(home_id, "receipt"), protocol.encode(receipt))


def _belongs(stream: Stream, home: CollectedHome) -> bool:
    return _passes(check_stream, stream) and (stream.origin == "simulated") == home.simulated


def _passes(check: Callable[[Item], object], item: Item) -> bool:
    try:
        check(item)
    except ValueError:
        return False
    return True
