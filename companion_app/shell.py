"""Which screen is in view, and the link's news for it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from kivy.clock import Clock
from kivy.core.window import Window

from companion_app.chrome import Chrome, TabBar
from companion_app.errands import Errands, OnProblem
from companion_app.known import Known
from companion_app.link import Link, Result
from companion_app.preferences import load_preferences, save_preferences
from companion_app.screens.base import STARTLE_S, Screen
from companion_app.screens.check_in import Invitation
from companion_app.screens.fall import FallScreen
from companion_app.theme import theme
from companion_app.words import NOT_CONFIRMED
from edge_agent.desk.requests import GetSettings, GetToday, Reply, Request
from edge_agent.messages.commands import Command

REFRESH_S = 0.25


class Shell(Chrome):
    def __init__(self, link: Link, downloads: Path | None = None) -> None:
        super().__init__()
        self.link, self.downloads = link, downloads
        self.preferences = load_preferences(link.folder)
        self.paused = False
        self.tab = "today"
        self._tabs: dict[str, Screen] = {}
        self._pages = self._first_pages()
        self._in_view: Screen | None = None
        self._built_for: dict[Screen, object] = {}
        self._errands = Errands(link)
        self.today = Known(self._errands, GetToday())
        self.settings = Known(self._errands, GetSettings())
        self.fall, self.invitation = FallScreen(self), Invitation(self)
        self._fall_is_up = False
        self._disk = ThreadPoolExecutor(1)
        self._arrange()
        Window.bind(size=lambda *_: self._arrange())
        Clock.schedule_interval(self._pump, 0)
        Clock.schedule_interval(self.follow_status, REFRESH_S)

    @property
    def situation(self) -> dict[str, Any]:
        """The latest `Situation` as a dict, however old. Empty before the first."""
        return dict(self.link.status["situation"]) if self.link.status else {}

    @property
    def fresh_status(self) -> dict[str, Any] | None:
        """The status, if it tells how things are now."""
        return None if self.link.is_stale else self.link.status

    @property
    def in_touch(self) -> bool:
        return self.fresh_status is not None

    def show_tab(self, name: str) -> Screen:
        self.tab, self._pages = name, []
        self.clear_toast()
        self._built_for = {s: look for s, look in self._built_for.items() if s in self._hearers()}
        self._arrange()
        return self._tab_screen()

    def push(self, page: Screen) -> None:
        """Show a page over the tabs."""
        self._pages.append(page)
        self.clear_toast()
        self._arrange()

    def close(self, page: Screen) -> None:
        if page in self._pages:
            self._pages.remove(page)
            self._built_for.pop(page, None)
            self._arrange()

    def back(self) -> bool:
        """False if there is nowhere to go back to."""
        screen = self._top()
        if screen.back():
            return True
        if screen.is_first:
            return False
        if screen in self._pages:
            self.close(screen)
        elif self.tab != "today":
            self.show_tab("today")
        else:
            return False
        return True

    def ask(
        self,
        request: Request[Reply],
        on_reply: Callable[[Reply], object] | None = None,
        on_problem: OnProblem | None = None,
    ) -> None:
        """One of the two is called later, on this thread. By default a problem is a toast."""
        self._errands.ask(request, on_reply, on_problem or self.toast)

    def send(self, command: Command, on_end: Callable[[bool], object] | None = None) -> None:
        """`on_end` learns whether the agent saved it. By default a failure is a toast."""
        self._errands.send(
            command, on_end or (lambda saved: None if saved else self.toast(NOT_CONFIRMED))
        )

    def follow(
        self, future: Future[Reply], on_reply: Callable[[Reply], object], on_problem: OnProblem
    ) -> None:
        """As `ask`, for work that is under way."""
        self._errands.follow(future, on_reply, on_problem)

    def read(self, work: Callable[[], Reply], on_reply: Callable[[Reply], object]) -> None:
        """Work that touches the disk, done off this thread."""
        self._errands.follow(self._disk.submit(work), on_reply, self.toast)

    def prefer(self, **changes: Any) -> None:
        self.preferences = replace(self.preferences, **changes)
        self._disk.submit(save_preferences, self.link.folder, self.preferences)
        self._arrange()

    def forget_the_record(self) -> None:
        """Nothing that has been erased, or is another agent's, may stay on a screen."""
        self.today = Known(self._errands, GetToday())
        self._tabs.clear()
        self.fall.checks.forget()
        self._arrange()

    def start_over(self) -> None:
        """The link now leads to another agent. The wearer's choice of look goes with them."""
        self.settings = Known(self._errands, GetSettings())
        self.prefer(set_up=load_preferences(self.link.folder).set_up)
        self.tab, self._pages = "today", self._first_pages()
        self.forget_the_record()

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._arrange()

    def _first_pages(self) -> list[Screen]:
        if self.preferences.set_up or self.link.form == "demo":
            return []
        from companion_app.screens.first_run import Welcome

        return [Welcome(self)]

    def _tab_screen(self) -> Screen:
        if self.tab not in self._tabs:
            module = import_module(f"companion_app.screens.{self.tab}")
            self._tabs[self.tab] = getattr(module, f"{self.tab.capitalize()}Screen")(self)
        return self._tabs[self.tab]

    def _top(self) -> Screen:
        if self._fall_is_up:
            return self.fall
        return self._pages[-1] if self._pages else self._tab_screen()

    def _hearers(self) -> tuple[Screen, ...]:
        return self.fall, *self._tabs.values(), *self._pages

    def _arrange(self) -> None:
        theme.dark, theme.chosen_text_scale = self.preferences.dark, self.preferences.text_scale
        Window.clearcolor = theme.colour("page")
        screen, look = self._top(), (theme.dark, theme.text_scale, self.wide)
        if self._built_for.get(screen) != look:
            self._built_for[screen] = look
            screen.rebuild()
            if screen is not self._top():  # it has closed itself, and the next is in place
                return
        is_tab = screen in self._tabs.values()
        self.hold(screen, TabBar(self.tab, self.show_tab, self.wide) if is_tab else None)
        before, self._in_view = self._in_view, None if self.paused else screen
        if before is not self._in_view:
            if before:
                before.leave()
            if self._in_view:
                self._in_view.enter()
        self.follow_status()

    def _pump(self, _: float) -> None:
        for news in self.link.news():
            if isinstance(news, Result):
                self._errands.hear(news)
            for screen in self._hearers():
                screen.hear(news)
        self._errands.collect()

    def follow_status(self, *_: object) -> None:
        if self.fall.follow() or self.fall.checks.want_the_screen != self._fall_is_up:
            self._hand_over()
            return
        self.invitation.follow(may_open=self._in_view is self._tabs.get("today", False))
        on_a_tab = self._in_view in self._tabs.values()
        lost = self.link.status is not None and self.link.is_stale
        invited = on_a_tab and self.invitation.stands
        demo = self.link.form == "demo" or bool(self.link.status and self.link.status["simulated"])
        self.show_strips(demo, lost, self.invitation.accept if invited else None)
        if self._in_view:
            self._in_view.refresh()

    def _hand_over(self) -> None:
        """To a fall, or back from one."""
        self._fall_is_up = self.fall.checks.want_the_screen
        self.ignore_taps(STARTLE_S)
        self.clear_toast()
        if self._fall_is_up:
            Window.release_all_keyboards()
            if self.paused:
                Window.restore()
            Window.raise_window()
        self._arrange()
