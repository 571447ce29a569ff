"""The agent's side of the link to a companion."""

import json
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import asdict
from typing import Any

from edge_agent.agent import Outcome
from edge_agent.command_json import parse_command
from edge_agent.messages.commands import Command, ImOk, LabelFall, new_id
from edge_agent.messages.events import Event, FallCheck, event_to_json
from edge_agent.sync.companion.lateness import verdict
from edge_agent.sync.companion.messages import (
    ASKING_LASTS_S,
    FRESH_S,
    Answering,
    Ask,
    Enquiry,
    Lasting,
    Live,
    Refusal,
    ScreenFrame,
    Stamp,
)
from edge_agent.sync.payloads import PayloadError, pack, unpack
from edge_agent.sync.session import Received, Session
from edge_agent.sync.topics import topic

MOST_ASK_BYTES = 2**15
LONGEST_ID = 64
FRAMES_EVERY_S = 1 / 20
MOST_EVENTS_HELD = 200
MOST_UNACKNOWLEDGED = 50  # beyond that the link has stalled, and alerts must not wait behind news
COMMANDS_REMEMBERED = 1000
MOST_ANSWERS = 200  # being worked out, or waiting to go
MOST_AHEAD_OF_AN_ANSWER = 8  # unacknowledged messages


class CompanionChannel:
    """A `Service`. `publish` and `update` may be called from any thread, and never wait.

    It takes and sends nothing on a connection that no pairing file made.

    Args:
        obey: Called on the session's thread.
        answer: So is this. Without it, enquiries are ignored.
    """

    def __init__(
        self,
        home_id: str,
        *,
        obey: Callable[[Command], None],
        answer: Answering | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.subscriptions = [topic(home_id, "ask")]
        self._topic, self._obey, self._clock = topic(home_id, "live"), obey, clock
        self._run, self._answer = new_id(), answer
        self._answers: dict[str, Future[dict[str, Any]]] = {}  # only on the session's thread
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._asked_s = self._frames_asked_s = self._framed_s = -math.inf
        self._status: Mapping[str, Any] | None = None
        self._status_is_news = False
        self._events: deque[Event] = deque(maxlen=MOST_EVENTS_HELD)
        self._frames: dict[str, ScreenFrame] = {}
        self._acknowledged: list[str] = []
        self._refused: dict[str, Refusal] = {}
        self._saved: dict[str, bool] = {}  # for each command taken, whether it is on disk
        self._escalated_s: dict[str, float] = {}

    @property
    def wants_frames(self) -> bool:
        return self._is_asking(self._frames_asked_s)

    def update(self, status: Mapping[str, Any]) -> None:
        with self._lock:
            self._status, self._status_is_news = status, True
        self._wake()

    def publish(self, outcome: Outcome) -> None:
        now_s = self._clock()
        with self._lock:
            for event in outcome.events:
                if isinstance(event, FallCheck) and event.state == "escalated":
                    self._note_escalation(event.fall_id, now_s)
            saved = [each for each in outcome.acknowledged if each in self._saved]
            self._saved |= dict.fromkeys(saved, True)
            if not self._is_asking(self._asked_s):
                return
            self._events += outcome.events
            self._acknowledged += saved
            if self.wants_frames:
                for frame in outcome.frames:
                    if isinstance(frame, ScreenFrame):
                        self._frames[type(frame).__name__.lower()] = frame
            news = bool(self._events or self._acknowledged or self._frames)
        if news:
            self._wake()

    def connected(self, session: Session) -> None:
        self._session = session
        with self._lock:
            self._frames = {}

    def receive(self, session: Session, message: Received) -> None:
        if message.retained or session.access.authority is None:
            return
        ask = unpack(message.payload, Ask, most_bytes=MOST_ASK_BYTES)
        self._status_is_news |= not self._is_asking(self._asked_s)
        self._asked_s = self._clock()
        if ask.frames:
            self._frames_asked_s = self._asked_s
        if ask.command is not None:
            self._take(ask.command, ask.stamp)
        if ask.enquiry:
            self._enquire(ask.enquiry, ask.stamp)

    def step(self, session: Session) -> None:
        if not self._is_asking(self._asked_s):
            with self._lock:
                self._events.clear()
                self._frames = {}
            self._answers.clear()
        elif session.unacknowledged < MOST_UNACKNOWLEDGED:
            self._send_news(session)
            self._send_frames(session)
            self._send_answers(session)

    def closing(self, session: Session) -> None:
        self.step(session)

    def _note_escalation(self, fall_id: str, now_s: float) -> None:
        """A stamp from before an older one is too old for any command that names a fall."""
        lately = {other: s for other, s in self._escalated_s.items() if now_s - s <= FRESH_S}
        self._escalated_s = lately | {fall_id: now_s}

    def _take(self, plain: dict[str, Any], stamp: Stamp | None) -> None:
        command_id = plain.get("id")
        if not isinstance(command_id, str) or len(command_id) > LONGEST_ID:
            raise PayloadError("The command has no id.")
        try:
            command = parse_command(json.dumps(plain))
        except ValueError:
            self._refused[command_id] = "unknown"
            raise PayloadError("That is not a command that a companion may give.") from None
        with self._lock:
            if not self._admits(command, stamp):
                return
            self._saved[command_id] = False
            if len(self._saved) > COMMANDS_REMEMBERED:
                del self._saved[next(iter(self._saved))]
        self._obey(command)

    def _admits(self, command: Command, stamp: Stamp | None) -> bool:
        if self._saved.get(command.id):
            self._acknowledged.append(command.id)
            return False
        if command.id in self._saved:  # the monitor takes the lasting ones only once
            return isinstance(command, Lasting)
        # "I'm OK" does not undo an escalation that its giver had not yet seen.
        named = command.fall_id if isinstance(command, ImOk | LabelFall) else ""
        age_s = self._age_s(stamp, not_before_s=self._escalated_s.get(named, -math.inf))
        if (what := verdict(command, age_s, self._status)) == "expired":
            self._refused[command.id] = "expired"
        return what == "obey"

    def _age_s(self, stamp: Stamp | None, not_before_s: float = -math.inf) -> float:
        """At most. It is infinite where the stamp proves nothing."""
        if stamp and stamp.run == self._run and not_before_s <= stamp.at_s <= self._clock():
            return self._clock() - stamp.at_s
        return math.inf

    def _enquire(self, enquiry: Enquiry, stamp: Stamp | None) -> None:
        if self._answer and enquiry.id not in self._answers and len(self._answers) < MOST_ANSWERS:
            answer = self._answer(enquiry.id, enquiry.request, self._age_s(stamp))
            self._answers[enquiry.id] = answer
            answer.add_done_callback(lambda _: self._wake())

    def _send_answers(self, session: Session) -> None:
        """A message each, since one may be large. One that is lost is asked for again."""
        for enquiry_id, answer in list(self._answers.items()):
            if answer.done() and session.unacknowledged < MOST_AHEAD_OF_AN_ANSWER:
                del self._answers[enquiry_id]
                live = Live(stamp=self._stamp(), answers={enquiry_id: answer.result()})
                session.publish(self._topic, pack(live), expiry_s=FRESH_S)

    def _send_news(self, session: Session) -> None:
        with self._lock:
            status = dict(self._status) if self._status and self._status_is_news else None
            events, acknowledged, refused = list(self._events), self._acknowledged, self._refused
            self._events.clear()
            self._status_is_news, self._acknowledged, self._refused = False, [], {}
        if status or events or acknowledged or refused:
            news = Live(
                stamp=self._stamp(),
                status=status,
                events=tuple(map(event_to_json, events)),
                acknowledged=tuple(acknowledged),
                refused=refused,
            )
            session.publish(self._topic, pack(news), expiry_s=FRESH_S)

    def _send_frames(self, session: Session) -> None:
        if self._frames and self._clock() - self._framed_s >= FRAMES_EVERY_S:
            with self._lock:
                frames, self._frames, self._framed_s = self._frames, {}, self._clock()
            plain = {kind: asdict(frame) for kind, frame in frames.items()}
            session.publish(self._topic, pack(Live(stamp=self._stamp(), frames=plain)), qos=0)

    def _stamp(self) -> Stamp:
        return Stamp(run=self._run, at_s=self._clock())

    def _is_asking(self, asked_s: float) -> bool:
        return self._clock() - asked_s < ASKING_LASTS_S

    def _wake(self) -> None:
        if self._session and self._is_asking(self._asked_s):
            self._session.wake()
