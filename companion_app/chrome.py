"""What surrounds every screen: the tabs, the strips above, and a passing message."""

import time
from collections.abc import Callable
from functools import partial

from kivy.clock import Clock
from kivy.core.window import Window
from kivy.input import MotionEvent
from kivy.metrics import dp
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.widget import Widget

from companion_app.theme import MARGIN_DP, theme
from companion_app.widgets import Box, Column, Filled, Icon, Row, Slot, Tappable, Text, detached
from companion_app.widgets.notices import SOFT, Tone

TABS = ("today", "move", "trends", "settings")
TOAST_S = 6.0
WIDE_DP = 640


class Chrome(BoxLayout):
    """The window's root. It holds one screen, and knows nothing of which."""

    def __init__(self) -> None:
        super().__init__(orientation="vertical")
        self._strips, self._toast = Slot(gap_dp=0), Slot()
        self._end_toast = Clock.create_trigger(lambda _: self.clear_toast(), TOAST_S)
        self._held: Widget | None = None
        self._deaf_until_s = 0.0

    @property
    def wide(self) -> bool:
        """Whether there is room for two columns, and little height."""
        return bool(Window.width >= dp(WIDE_DP) and Window.width > Window.height)

    @property
    def takes_taps(self) -> bool:
        return time.monotonic() >= self._deaf_until_s

    def ignore_taps(self, for_s: float) -> None:
        """A finger that was already on its way must not land on what has just appeared."""
        self._deaf_until_s = max(self._deaf_until_s, time.monotonic() + for_s)

    def on_touch_down(self, touch: MotionEvent) -> bool:
        return not self.takes_taps or bool(super().on_touch_down(touch))

    def toast(self, text: str) -> None:
        self._toast.show(lambda: [Toast(text)])
        self._end_toast.cancel()
        self._end_toast()

    def clear_toast(self) -> None:
        self._toast.show(list)

    def hold(self, screen: Widget, tab_bar: "TabBar | None") -> None:
        if self._held:
            detached(self._held)  # a screen knows that it is out of view by having no parent
        self._held = screen
        self.clear_widgets()
        tabs = [tab_bar] if tab_bar else []
        middle = Box("vertical", detached(self._toast), screen)
        self.add_widget(self._strips)
        self.add_widget(
            Box("horizontal", *tabs, middle) if self.wide else Box("vertical", middle, *tabs)
        )

    def show_strips(self, demo: bool, lost: bool, on_invitation: Callable[[], None] | None) -> None:
        self._strips.show(_strips, demo, lost, on_invitation, theme.dark, theme.text_scale)


class TabBar(Filled, BoxLayout):
    """Along the bottom, or down the side of a wide window."""

    def __init__(self, chosen: str, on_choice: Callable[[str], object], down: bool) -> None:
        super().__init__(orientation="vertical" if down else "horizontal")
        self.paint("surface", 0)
        for name in TABS:
            self.add_widget(_tab(name, name == chosen, partial(on_choice, name), down))
        if down:
            self.size_hint_x, self.width = None, dp(64) + 2 * theme.font_px("label")
        else:
            self.size_hint_y = None
            self.bind(minimum_height=self.setter("height"))


def _tab(name: str, chosen: bool, on_tap: Callable[[], object], down: bool) -> Widget:
    icon = Icon(name, "on_accent" if chosen else "muted", 19)
    icon.size_hint_x = 1
    pill = Row(icon, least_height_dp=32)
    pill.size_hint_x, pill.width = None, dp(56)
    pill.paint("accent" if chosen else None, 16)
    words = Text(name.capitalize(), "label", "text" if chosen else "muted", "center")
    tab = Tappable(Column(pill, words, gap_dp=3), on_tap=on_tap, padding_dp=(0, 7))
    if down:
        tab.size_hint_y = 1
    return tab


def _strips(
    demo: bool, lost: bool, on_invitation: Callable[[], None] | None, *_: object
) -> list[Widget | None]:
    return [
        _strip("Demo: a simulated wearer", "info", "cool") if demo else None,
        _strip("Out of touch. This may be out of date.", "unlinked", "warm") if lost else None,
        _invitation_strip(on_invitation) if on_invitation else None,
    ]


def _strip(text: str, icon: str, tone: Tone) -> Widget:
    row = Row(Icon(icon, tone, 13), Text(text, "label", tone), gap_dp=8, padding_dp=(MARGIN_DP, 5))
    row.paint(SOFT[tone], 0)
    return row


def _invitation_strip(on_tap: Callable[[], object]) -> Widget:
    row = Tappable(
        Icon("prompt", "on_accent", 18),
        Text("Time for a check-in", "strong", "on_accent"),
        Icon("next", "on_accent", 14),
        on_tap=on_tap,
        padding_dp=(MARGIN_DP, 8),
        least_height_dp=52,
    )
    row.paint("accent", 0)
    return row


class Toast(Row):
    """It takes a place at the top, so it neither covers nor moves the buttons under the thumb."""

    def __init__(self, text: str) -> None:
        super().__init__(Text(text, "caption", "page"), padding_dp=(MARGIN_DP, 12))
        self.paint("text", 0)
