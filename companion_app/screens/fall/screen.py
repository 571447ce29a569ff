"""Asking "Are you OK?", and afterwards whether it was a fall at all."""

import time
from functools import partial
from typing import TYPE_CHECKING

from kivy.base import EventLoop
from kivy.input import MotionEvent
from kivy.uix.widget import Widget

from companion_app import words
from companion_app.screens.base import STARTLE_S, Page
from companion_app.screens.fall.checks import Answer, Checks, PastFall
from companion_app.screens.fall.countdown import Countdown
from companion_app.second_tap import SecondTap
from companion_app.theme import MARGIN_DP, TARGET_DP, theme
from companion_app.widgets import (
    Badge,
    Button,
    Card,
    Column,
    Hero,
    Notice,
    Row,
    Text,
    detached,
    side_by_side,
)
from companion_app.widgets.notices import SOFT
from edge_agent.messages.commands import ImOk, NeedHelp

if TYPE_CHECKING:
    from companion_app.shell import Shell

MAY_HAVE_ALERTED = "Your contact may have had an alert. Please let them know how you are."
WHY_TWICE = "Lissom asks twice, in case that was a bump."
CROWDED = "Something else is touching the screen. Lift it off, and tap again."
CLOSINGS = {
    "ok": ("Good. Take your time.", "Lissom has saved your answer."),
    "recovered": ("You are up and walking", "So Lissom has stopped asking."),
    "": ("The check has closed", "Lissom has stopped asking if you are OK."),
}


class FallScreen(Page):
    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self.checks = Checks(shell)
        self._second_tap = SecondTap()
        self._countdown: Countdown | None = None

    def follow(self) -> bool:
        """Keep up with the status, in view or not. True if a check has just opened."""
        before = {fall.fall_id for fall in self.checks.open}
        self.checks.follow()
        now = {fall.fall_id for fall in self.checks.open}
        if now != before:
            self._second_tap.give_up()
        if bool(now) != bool(before):
            self.shell.ignore_taps(STARTLE_S)  # "false alarm" appears where "Yes, I'm OK" was
            self.rebuild()
        return bool(now - before)

    def reopen(self, fall_ids: tuple[str, ...]) -> None:
        """Ask whether one of the unlabelled falls was real."""
        self.checks.recall(fall_ids)
        self.rebuild()
        self.shell.follow_status()

    def hear(self, news: object) -> None:
        self.checks.hear(news)

    def back(self) -> bool:
        self._second_tap.give_up()
        if not self.checks.open:
            self._dismiss()
        return True

    def on_touch_down(self, touch: MotionEvent) -> bool:
        touches = (each for each in EventLoop.touches if each.is_touch)
        alone = all(self._sure.collide_point(*each.pos) for each in touches)
        on_target = self._sure.collide_point(*touch.pos)
        self._second_tap.pressed(time.monotonic(), on_target=on_target, alone=alone)
        return bool(super().on_touch_down(touch))

    def on_touch_up(self, touch: MotionEvent) -> bool:
        self._second_tap.lifted(time.monotonic())
        return bool(super().on_touch_up(touch))

    def build(self) -> None:
        """The answers outlast each drawing, or a slow press would be lost as the news came."""
        super().build()
        self._answer_dp = height_dp = 72 if self._cramped else 88
        self._ok = Button("", self._ask_again, "primary", None, height_dp, "title")
        self._sure = Button("Yes, I'm OK", self._confirm, "primary", None, height_dp, "title")
        self._help = Button(
            "I need help", partial(self._say, NeedHelp), "urgent", None, height_dp, "title"
        )

    def facts(self) -> object:
        checks = self.checks
        return (
            [(fall.escalated, fall.called_for_help) for fall in checks.open],
            (checks.outlook, checks.problem, checks.latest and checks.latest.closing),
            (checks.waiting(ImOk), checks.waiting(NeedHelp), self.shell.in_touch),
            (self._asking_again, self._second_tap.crowded),
        )

    def refresh(self) -> None:
        super().refresh()
        if self._countdown and self.checks.open:
            self._countdown.show(self.checks.seconds_left)

    def draw(self) -> None:
        checks, self._countdown = self.checks, None
        if checks.open or checks.waiting(ImOk) or checks.waiting(NeedHelp):
            (self._draw_asking_again if self._asking_again else self._draw_asking)()
        elif checks.latest:
            self._draw_closed(checks.latest)

    @property
    def _cramped(self) -> bool:
        return theme.large_text and not self.shell.wide

    @property
    def _asking_again(self) -> bool:
        return self._second_tap.is_awaited(time.monotonic())

    def _draw_asking(self) -> None:
        checks, cramped = self.checks, self._cramped
        hope = checks.outlook
        called = any(fall.called_for_help for fall in checks.open)
        title = "You have asked for help" if called else "Are you OK?"
        sign: Widget | None = None if cramped else Badge(hope.icon, hope.tone, SOFT[hope.tone], 112)
        if checks.open and self.shell.in_touch and not any(f.escalated for f in checks.open):
            sign = self._countdown = Countdown(168)
        question = Text(title, "title" if called or cramped else "display", align="center")
        notices = [
            self._problem(),
            Card(
                Text(hope.title, "heading", align="center"),
                Text(hope.text, align="center"),
                fill=SOFT[hope.tone],
                gap_dp=4,
            ),
            None if self.shell.in_touch else Button("Put this aside", self._dismiss, "plain"),
        ]
        if self.shell.wide:
            body = Row(Column(question, sign, gap_dp=16), Column(*notices), gap_dp=16)
        else:
            seems = Text("It seems you have had a fall.", colour="muted", align="center")
            heading = Column(question, None if cramped else seems, gap_dp=2)
            body = Column(heading, sign, *notices, gap_dp=16)
        self._ok.label.text = "Sending…" if checks.waiting(ImOk) else "I'm OK"
        self.lay_out("", body, actions=[detached(self._ok), detached(self._help)], centred=True)

    def _draw_asking_again(self) -> None:
        """Help stays where it was. "I'm OK" leaves its place empty, and is well clear of it."""
        why = Text(WHY_TWICE, colour="muted", align="center")
        self.lay_out(
            "",
            Text("One more tap", "title", align="center"),
            Notice(CROWDED, "alert", "warm") if self._second_tap.crowded else why,
            actions=[Row(least_height_dp=self._answer_dp), detached(self._help)],
            centred=True,
        )
        clear = Column(detached(self._sure), padding_dp=(MARGIN_DP, 0, MARGIN_DP, TARGET_DP))
        self.add_widget(clear, index=1)  # outside what scrolls, which would take a shaky tap

    def _draw_closed(self, fall: PastFall) -> None:
        question = Column(
            Text("Did you fall?", "heading", align="center"),
            Text(words.moment(fall.seen_t), colour="muted", align="center"),
            Button("No, a false alarm", partial(self._label, fall, True), "tonal"),
            Button("Yes, I fell", partial(self._label, fall, False), "tonal"),
        )
        outcome = Column(
            Hero("check" if fall.closing else "info", *CLOSINGS[fall.closing]),
            Notice(MAY_HAVE_ALERTED, "carer", "warm") if fall.may_have_alerted else None,
            self._problem(),
        )
        call = Button("I need help", partial(self._say, NeedHelp), "urgent")
        self.lay_out(
            "",
            side_by_side(outcome, question, stacked=not self.shell.wide),
            actions=[Button("Close", self._dismiss, "quiet"), call if fall.may_call else None],
            centred=True,
        )

    def _problem(self) -> Notice | None:
        return Notice(self.checks.problem, "alert", "urgent") if self.checks.problem else None

    def _ask_again(self) -> None:
        if not self.checks.waiting(ImOk):
            self._second_tap.expect(time.monotonic())
            self.refresh()

    def _confirm(self) -> None:
        if self._second_tap.counts(time.monotonic()):
            self._say(ImOk)

    def _say(self, kind: Answer) -> None:
        self._second_tap.give_up()
        self.checks.say(kind)
        self.refresh()

    def _label(self, fall: PastFall, false_alarm: bool) -> None:
        self.checks.label(fall, false_alarm)
        self._dismiss()

    def _dismiss(self) -> None:
        self.checks.dismiss()
        self.shell.follow_status()
