"""How things stand, the day so far, and the few things that a wearer does daily."""

from datetime import date
from functools import partial
from typing import Any

from kivy.uix.widget import Widget

from companion_app import words
from companion_app.screens.base import Screen
from companion_app.screens.today import cards
from companion_app.screens.today.careful import CarefulPage, when
from companion_app.screens.today.standing import Word, reminders, standing
from companion_app.widgets import (
    Button,
    Column,
    ListRow,
    Notice,
    Slot,
    SwitchRow,
    Text,
    listed,
    side_by_side,
)
from edge_agent.desk.requests import CuedMovement, Today
from edge_agent.messages import events
from edge_agent.messages.commands import LabelGuarding, Mute, SetBadDay, new_id
from edge_agent.report.wording import weekday_and_date

MUTE_MINUTES = 60
MOST_FALLS_LISTED = 3
NOT_IN_TOUCH = "Your day and your exercises will show once Lissom is in touch."
CHANGES_TODAY = (
    *(events.Exercise, events.BadDay, events.PlanChanged, events.DailyLoad),
    *(events.FallCheck, events.Cue, events.GuardingLabel),
)


class TodayScreen(Screen):
    _labelled_id = ""  # saved, though the day that is shown may be from before

    def build(self) -> None:
        self._date = Text("", "caption", "muted")
        self._now, self._switches, self._day, self._falls = Slot(), Slot(), Slot(), Slot()
        heading = Column(Text("Today", "title"), self._date, gap_dp=0)
        feel = Button("How I feel", self.shell.invitation.accept, "tonal", "feel", 64)
        if self.shell.wide:
            left = Column(self._now, feel, self._switches, self._falls)
            self.lay_out("", heading, side_by_side(left, self._day))
        else:
            self.lay_out("", heading, self._now, feel, self._switches, self._day, self._falls)

    def enter(self) -> None:
        self.shell.today.doubt()

    def hear(self, news: object) -> None:
        if isinstance(news, events.GuardingLabel):
            self._labelled_id = news.movement_id
        if isinstance(news, CHANGES_TODAY):
            self.shell.today.doubt()

    def refresh(self) -> None:
        shell, status, today = self.shell, self.shell.fresh_status, self.shell.today
        if shell.in_touch:
            today.keep_fresh()
        day = date.fromisoformat(today.value.date) if today.value else date.today()
        self._date.text = weekday_and_date(day)
        no_sensor = bool(status and not (status["sensors"] or status["monitoring"]))
        self._now.show(self._draw_now, standing(self.link), reminders(self.link), no_sensor)
        self._switches.show(self._draw_switches, self._quiet(), shell.situation.get("bad_day"))
        self._day.show(self._draw_day, today.value, today.problem, shell.in_touch, self._cued())
        unlabelled = shell.fall.checks.unlabelled()[:MOST_FALLS_LISTED]
        falls = [(fall.fall_ids, words.moment(fall.seen_t)) for fall in unlabelled]
        self._falls.show(self._draw_falls, words.fall_cover(self.link), falls)

    def _draw_now(self, word: Word, notes: tuple[Word, ...], no_sensor: bool) -> list[Widget]:
        return [
            cards.standing_card(word),
            *([Button("Find a sensor", self._find_sensor, icon="search")] if no_sensor else []),
            *(Notice(note.text, note.icon, note.tone, note.title) for note in notes),
        ]

    def _draw_switches(self, quiet: str, bad_day: bool | None) -> list[Widget]:
        muted = f"{quiet}. A fall still sounds." if quiet else "Quiet for an hour"
        eased = "Your plan is eased. Go gently." if bad_day else "Ease today's plan"
        return [
            listed(
                SwitchRow("mute", "Mute", muted, bool(quiet), self._mute),
                SwitchRow("bad_day", "Bad day", eased, bool(bad_day), self._ease),
            )
        ]

    def _draw_day(
        self, today: Today | None, problem: str, in_touch: bool, cued: CuedMovement | None
    ) -> list[Widget | None]:
        if not today:
            return [Notice((problem or "Fetching your day…") if in_touch else NOT_IN_TOUCH)]
        stale = bool(problem) or not in_touch
        return [
            cards.activity_card(today, stale),
            cards.plan_card(today, self._exercise),
            listed(self._cue_row(cued)) if cued else None,
        ]

    def _cue_row(self, cued: CuedMovement) -> ListRow:
        def ask() -> None:
            self.shell.push(CarefulPage(self.shell, cued))

        return ListRow("heart", "More careful than usual?", when(cued), ask)

    def _draw_falls(
        self, cover: words.Cover, falls: list[tuple[tuple[str, ...], str]]
    ) -> list[Widget | None]:
        ask = self.shell.fall.reopen
        rows = [
            ListRow("history", "Was it a false alarm?", f"A fall check. {when}.", partial(ask, ids))
            for ids, when in falls
        ]
        if self.link.form == "demo":
            rows.append(ListRow("play", "Try a fall", "See what happens", self.link.demo_fall))
        return [cards.fall_card(cover), listed(*rows) if rows else None]

    def _cued(self) -> CuedMovement | None:
        """Unless it has been answered."""
        cued = self.shell.today.value and self.shell.today.value.unlabelled_cue
        answered = [c.movement_id for c in self.link.waiting if isinstance(c, LabelGuarding)]
        return cued if cued and cued.movement_id not in (*answered, self._labelled_id) else None

    def _quiet(self) -> str:
        situation = self.shell.situation
        if self.link.status and (until_s := situation["muted_until"]):
            left_s = until_s - self.link.status["t"] - self.link.status_age_s
            return f"{words.minutes(max(left_s, 60))} to go" if left_s > -5 else ""
        return "Quiet hours" if situation.get("quiet") else ""

    def _mute(self, on: bool) -> None:
        self._control(Mute(new_id(), MUTE_MINUTES if on else 0))

    def _ease(self, on: bool) -> None:
        self._control(SetBadDay(new_id(), on))

    def _control(self, command: Mute | SetBadDay) -> None:
        if self.shell.in_touch:
            self.shell.send(command)
        else:
            self.shell.toast("Lissom is out of touch, so that cannot be changed just now.")

    def _exercise(self, name: events.ExerciseName) -> None:
        move: Any = self.shell.show_tab("move")
        move.choose(name)

    def _find_sensor(self) -> None:
        from companion_app.screens.settings.sensors import SensorsPage

        self.shell.push(SensorsPage(self.shell))
