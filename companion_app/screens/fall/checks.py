"""The fall checks as the app knows them, and the wearer's answers on their way. No widgets."""

import math
import time
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from companion_app.screens.fall.outlook import PHONE_OR_CALL, Outlook, outlook
from companion_app.words import NOT_CONFIRMED
from edge_agent.coaching.fall_check import ANSWER_WITHIN_S, HELP_STANDS_S
from edge_agent.desk.requests import FALLS_RECALLED_S
from edge_agent.messages.commands import ImOk, LabelFall, NeedHelp, new_id
from edge_agent.messages.events import FallCheck, FallLabel
from edge_agent.messages.frames import OpenFall

if TYPE_CHECKING:
    from companion_app.shell import Shell

NOT_THROUGH = "That did not get through. Please tap again."
NOT_CALLING = f"Lissom is not calling anyone. {PHONE_OR_CALL}"

Answer = type[ImOk | NeedHelp]


@dataclass
class PastFall:
    """The check that the screen is about."""

    fall_ids: tuple[str, ...]
    seen_t: float
    closed_t: float = math.inf  # on this device's clock
    closing: str = ""
    may_have_alerted: bool = False

    @property
    def may_call(self) -> bool:
        return time.time() < self.closed_t + HELP_STANDS_S


class Checks:
    def __init__(self, shell: "Shell") -> None:
        self._shell, self._link = shell, shell.link
        self.open: tuple[OpenFall, ...] = ()
        self.latest: PastFall | None = None
        self.problem = ""
        self._lingers_until_t = 0.0
        self._put_aside = False
        self._labelled: set[str] = set()
        self._heard_calls: set[str] = set()  # the agent is acting on them, saved or not

    @property
    def want_the_screen(self) -> bool:
        asking = bool(self.open or self.waiting(NeedHelp))
        return not self._put_aside and (asking or time.time() < self._lingers_until_t)

    @property
    def seconds_left(self) -> int:
        left_s = min(fall.deadline for fall in self.open) - self._agents_now_s()
        return math.ceil(min(max(left_s, 0), ANSWER_WITHIN_S))

    @property
    def outlook(self) -> Outlook:
        return outlook(
            self.open,
            alerts_someone=self._shell.situation.get("alerts_someone", False),
            in_touch=self._shell.in_touch,
            help_waiting=self.waiting(NeedHelp),
        )

    def follow(self) -> None:
        """Keep up with the status."""
        plain = self._shell.situation.get("falls", ())
        fields = OpenFall.__dataclass_fields__
        falls = tuple(OpenFall(**{k: v for k, v in each.items() if k in fields}) for each in plain)
        before, self.open = self.open, falls
        self._put_aside &= not self._shell.in_touch
        if falls:
            self._follow_open(continued=bool(before))
        if self.latest and bool(falls) != bool(before):
            if falls:
                self.latest.closing = ""
            self.latest.closed_t = math.inf if falls else time.time()
            self._lingers_until_t, self.problem = time.time() + HELP_STANDS_S, ""

    def hear(self, news: object) -> None:
        if isinstance(news, FallLabel):
            self._labelled.add(news.fall_id)
        elif isinstance(news, FallCheck) and self.latest and news.fall_id in self.latest.fall_ids:
            self.latest.closing = "recovered" if news.state == "recovered" else self.latest.closing

    def unlabelled(self) -> tuple[PastFall, ...]:
        """Recent falls that the wearer has yet to call real or not, the latest first."""
        latest, today = self.latest, self._shell.today.value
        falls = [latest] if latest and time.time() < latest.seen_t + FALLS_RECALLED_S else []
        for fall in today.unlabelled_falls if today else ():
            if not (latest and fall.fall_id in latest.fall_ids):
                closed_t = time.time() - (self._agents_now_s() - fall.closed_t)
                falls.append(PastFall((fall.fall_id,), fall.t, closed_t))
        falls.sort(key=lambda fall: -fall.seen_t)
        return tuple(fall for fall in falls if not self._labelled.issuperset(fall.fall_ids))

    def recall(self, fall_ids: tuple[str, ...]) -> None:
        """Make one of the `unlabelled` the `latest`."""
        for fall in self.unlabelled():
            if fall.fall_ids == fall_ids and not self.open:
                self.latest, self.problem = fall, ""
                self._linger()

    def forget(self) -> None:
        """The record was erased."""
        self.latest = self.latest if self.open else None

    def dismiss(self) -> None:
        """An open check comes back as soon as the link does."""
        self._lingers_until_t, self._put_aside = 0, not self._shell.in_touch

    def waiting(self, kind: Answer) -> bool:
        """With a full disk, a call for help is acted on and is never saved."""
        heard = self._heard_calls if self._shell.in_touch else ()
        return any(isinstance(c, kind) and c.id not in heard for c in self._link.waiting)

    def say(self, kind: Answer) -> None:
        waiting = [c.fall_id for c in self._link.waiting if isinstance(c, ImOk | NeedHelp)]
        if not self.waiting(kind):
            self.problem = ""
            if self.latest:
                self.latest.closing = ""
            for fall_id in self.latest.fall_ids if self.latest else waiting:
                self._shell.send(kind(new_id(), fall_id), partial(self._ended, kind))

    def label(self, fall: PastFall, false_alarm: bool) -> None:
        def ended(saved: bool) -> None:
            if not saved:
                self._labelled -= {*fall.fall_ids}
            noted = "Noted as a false alarm." if false_alarm else "Noted as a fall. Go gently."
            self._shell.toast(noted if saved else NOT_CONFIRMED)

        self._labelled |= {*fall.fall_ids}
        for fall_id in fall.fall_ids:
            self._shell.send(LabelFall(new_id(), fall_id, false_alarm), ended)

    def _agents_now_s(self) -> float:
        status = self._link.status
        return float(status["t"] + self._link.status_age_s) if status else time.time()

    def _follow_open(self, continued: bool) -> None:
        fall_ids = tuple(fall.fall_id for fall in self.open)
        if not self.latest or self.latest.fall_ids != fall_ids:
            alerted = bool(continued and self.latest and self.latest.may_have_alerted)
            self.latest = PastFall(fall_ids, time.time(), may_have_alerted=alerted)
        watched = self._shell.situation["alerts_someone"]
        alerts = (fall.reached or (fall.escalated and watched) for fall in self.open)
        self.latest.may_have_alerted |= any(alerts)
        if self._shell.in_touch:
            calling = {f.fall_id for f in self.open if f.called_for_help and not f.reached}
            calls = (c for c in self._link.waiting if isinstance(c, NeedHelp))
            self._heard_calls |= {call.id for call in calls if call.fall_id in calling}

    def _ended(self, kind: Answer, saved: bool) -> None:
        if kind is NeedHelp and not self._shell.situation.get("falls"):
            self.problem = NOT_CALLING  # the agent no longer knows of that fall
            self._linger()
        elif not saved and self.open:
            self.problem = NOT_THROUGH
        elif saved and kind is ImOk and self.latest:
            self.latest.closing = "ok"

    def _linger(self) -> None:
        self._lingers_until_t, self._put_aside = time.time() + HELP_STANDS_S, False
