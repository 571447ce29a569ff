"""The home's side: its status, its alerts, and whether anyone is there to be told."""

import logging
import math
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from edge_agent.messages.commands import Acknowledge, Command, new_id
from edge_agent.messages.events import Event, is_urgent
from edge_agent.sync.carers.coverage import Coverage
from edge_agent.sync.carers.ledger import Ledger
from edge_agent.sync.carers.messages import (
    HEARTBEAT_S,
    LAPSES_AFTER_S,
    MOST_BYTES,
    Alerts,
    CarerWord,
    FallAlert,
    Status,
)
from edge_agent.sync.carers.past import read_past
from edge_agent.sync.payloads import pack, unpack
from edge_agent.sync.session import Received, Session
from edge_agent.sync.topics import topic
from firmware_bridge.errors import LissomError

RECALL_EVERY_S = 600.0  # the clock may have been set since, which moves the last 24 hours
SOONEST_S = 0.5  # between one status and the next
OBEY_AGAIN_S = 5.0

log = logging.getLogger(__name__)


class Presence:
    """A `Service`. `update`, `hear` and `forget` may be called from any thread, and never wait.

    Args:
        obey: Called on the session's thread.
        home: Where coverage and falls from before this start are read. Nothing waits for that.
    """

    def __init__(
        self,
        home_id: str,
        *,
        simulated: bool,
        obey: Callable[[Command], None],
        home: Path | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.subscriptions = [topic(home_id, "reached")]
        self.will = topic(home_id, "status"), pack(Status(link="lost", simulated=simulated))
        self._home_id, self._simulated, self._home = home_id, simulated, home
        self._obey, self._clock = obey, clock
        self._lock = threading.Lock()
        self._ledger, self._coverage = Ledger(), Coverage(clock())
        self._agent: Mapping[str, Any] = {}
        self._session: Session | None = None
        self._watches: dict[str, float] = {}  # when each that can notify was last heard
        self._obeyed_s: dict[str, float] = {}
        self._told_falls: tuple[FallAlert, ...] | None = None
        self._told_gist: object = None
        self._told_s = self._recalled_s = -math.inf
        self._recalling: threading.Thread | None = None

    @property
    def someone_is_watching(self) -> bool:
        connected = self._session is not None and self._session.connected
        latest_s = max(self._watches.values(), default=-math.inf)
        return connected and not self._simulated and self._clock() - latest_s < LAPSES_AFTER_S

    def update(self, status: Mapping[str, Any]) -> None:
        """The agent's status, with `sync.last_receipt_s` and `updates` where there are any."""
        with self._lock:
            self._agent = status
            self._coverage.note(self._clock(), monitoring=status["monitoring"])
            self._ledger.follow(status["situation"]["falls"], status["t"])
        self._recall_if_due(status["t"])
        self._wake()

    def hear(self, events: Sequence[Event]) -> None:
        if any(map(is_urgent, events)):
            with self._lock:
                self._ledger.hear(events)
            self._wake()

    def forget(self) -> None:
        """After an erasure: start again from the next status and what the store still holds."""
        with self._lock:
            self._agent, self._ledger = {}, Ledger()
            self._coverage, self._recalled_s = Coverage(self._clock()), -math.inf

    def connected(self, session: Session) -> None:
        self._watches, self._session = {}, session
        self._told_falls, self._told_s = None, -math.inf

    def receive(self, session: Session, message: Received) -> None:
        if message.retained:  # from who knows when
            return
        word, now_s = unpack(message.payload, CarerWord, most_bytes=MOST_BYTES), self._clock()
        others = {
            watch: heard_s
            for watch, heard_s in self._watches.items()
            if watch != word.watch and now_s - heard_s < LAPSES_AFTER_S
        }
        self._watches = others | ({word.watch: now_s} if word.can_notify else {})
        if word.wants_status:
            self._told_gist = None
        if word.acknowledges:
            self._acknowledge(word, now_s)

    def step(self, session: Session) -> None:
        if not (agent := self._agent):
            return
        now_s = self._clock()
        heartbeat = now_s - self._told_s >= HEARTBEAT_S
        self._tell_falls(session, again=heartbeat)
        if now_s - self._told_s < SOONEST_S:
            return
        gist = self._gist(agent)
        if (heartbeat or gist != self._told_gist) and self._tell_status(session, "online"):
            self._told_gist, self._told_s = gist, now_s

    def closing(self, session: Session) -> None:
        self._tell_falls(session, again=False)
        self._tell_status(session, "stopped")

    def _acknowledge(self, word: CarerWord, now_s: float) -> None:
        with self._lock:
            waiting = {
                f.id: f for f in self._ledger.falls if f.state != "asking" and not f.reached_by
            }
        fall = waiting.get(word.acknowledges or "")
        self._obeyed_s = {key: s for key, s in self._obeyed_s.items() if now_s - s <= OBEY_AGAIN_S}
        if fall and fall.id not in self._obeyed_s:
            self._obeyed_s[fall.id] = now_s
            self._obey(Acknowledge(new_id(), fall.fall_id, word.carer, fall.reopened))

    def _tell_falls(self, session: Session, *, again: bool) -> None:
        with self._lock:
            falls = self._ledger.falls if self._agent else None  # unknown, which is not "none"
        if falls is not None and (again or falls != self._told_falls):
            alerts = pack(Alerts(simulated=self._simulated, falls=falls))
            if session.publish(topic(self._home_id, "alerts"), alerts, retain=True):
                self._told_falls = falls

    def _gist(self, agent: Mapping[str, Any]) -> dict[str, Any]:
        """The part of the status that is sent as soon as it changes."""
        charged = [s for s in agent["sensors"] if s["battery_percent"] is not None]
        return {
            "monitoring": agent["monitoring"],
            "reason": agent["reason"],
            "batteries": {sensor["placement"]: sensor["battery_percent"] for sensor in charged},
            "open_falls": len(agent["situation"]["falls"]),
            "watched": self.someone_is_watching,
            "updates": agent.get("updates") or {},
        }

    def _tell_status(self, session: Session, link: Literal["online", "stopped"]) -> bool:
        fields: dict[str, Any] = {}
        if agent := self._agent:
            now_s, fields = self._clock(), self._gist(agent)
            with self._lock:
                fields["coverage"] = self._coverage.share(now_s, agent["t"])
                fields["unmonitored_s"] = round(self._coverage.unmonitored_s(now_s), 1)
            if (receipt_s := (agent.get("sync") or {}).get("last_receipt_s")) is not None:
                fields["synced_ago_s"] = max(0.0, round(agent["t"] - receipt_s, 1))
        if link == "stopped":
            fields |= {"monitoring": False, "reason": "stopped", "watched": False}
        status = Status(link=link, simulated=self._simulated, **fields)
        return session.publish(self.will[0], pack(status), retain=True)

    def _wake(self) -> None:
        if self._session:
            self._session.wake()

    def _recall_if_due(self, utc_s: float) -> None:
        busy = self._recalling is not None and self._recalling.is_alive()
        if self._home and not busy and self._clock() - self._recalled_s > RECALL_EVERY_S:
            self._recalled_s = self._clock()
            self._recalling = threading.Thread(
                target=self._recall, args=[self._home, utc_s], name="recall", daemon=True
            )
            self._recalling.start()

    def _recall(self, home: Path, utc_s: float) -> None:
        try:
            past = read_past(home, utc_s)
        except (LissomError, OSError, sqlite3.Error) as error:
            log.warning("Carers are told only of this run, as the store cannot be read: %s", error)
            return
        with self._lock:
            self._coverage.stored = past.monitored
            self._ledger.recall(past.of_falls)
        self._told_gist = None
        self._wake()
