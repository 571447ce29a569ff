"""What every screen has in common."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from kivy.uix.boxlayout import BoxLayout
from kivy.uix.widget import Widget

from companion_app.theme import MARGIN_DP
from companion_app.widgets import Button, Column, Hero, IconButton, Row, Scroll, Text

if TYPE_CHECKING:
    from companion_app.shell import Shell

DOUBLE_TAP_S = 0.35
STARTLE_S = 0.7  # for a screen that comes unasked


class Screen(BoxLayout):
    """A tab, or a page pushed over the tabs. All its methods are called on the window's thread.

    Keep state in `__init__` and make widgets in `build`, which is called again when the theme, the
    size of text or the shape of the window changes.
    """

    is_first = False  # there is nothing to go back to from it

    def __init__(self, shell: "Shell") -> None:
        super().__init__(orientation="vertical")
        self.shell, self.link = shell, shell.link

    def build(self) -> None:
        """Add the widgets, most simply with `lay_out`."""

    def enter(self) -> None:
        """It has come into view. Ask for what it shows, and for frames."""

    def leave(self) -> None:
        """It is hidden: by another screen, a fall, or the app being paused."""

    def refresh(self) -> None:
        """Read `link.status`. Called after `build`, on entering, and four times a second."""

    def hear(self, news: object) -> None:
        """An event, a frame or a command's result. A hidden screen hears them too."""

    def back(self) -> bool:
        """The back key. True if the screen dealt with it."""
        return False

    def rebuild(self) -> None:
        self.clear_widgets()
        self.build()
        self.refresh()

    def header(self, title: str) -> Row:
        arrow = IconButton("back", "Back", self.shell.back)
        return Row(arrow, Text(title, "heading"), padding_dp=(MARGIN_DP, 8))

    def lay_out(
        self,
        title: str,
        *body: Widget | None,
        actions: Sequence[Widget | None] = (),
        can_go_back: bool = False,
        centred: bool = False,
    ) -> None:
        """A title and a body that scroll, over actions that stay under the thumb."""
        self.clear_widgets()
        heading = Text(title, "title") if title else None
        if can_go_back:
            self.add_widget(self.header(title))
            heading = None
        top_dp = 4 if can_go_back else MARGIN_DP
        self.scroll = Scroll(heading, *body, padding_dp=(MARGIN_DP, top_dp, MARGIN_DP, MARGIN_DP))
        self.add_widget(self.scroll)
        if centred:
            self.scroll.centre()
        if actions:
            box = Row if self.shell.wide else Column
            ordered = actions[::-1] if self.shell.wide else actions
            self.add_widget(box(*ordered, gap_dp=10, padding_dp=(MARGIN_DP, 8, MARGIN_DP, 12)))


class Page(Screen):
    """A screen that is drawn afresh whenever its `facts` change, and at no other time."""

    _drawn: object = None

    def facts(self) -> object:
        """All that `draw` shows and that may change."""
        return ()

    def draw(self) -> None:
        """Call `lay_out`."""

    def build(self) -> None:
        self._drawn = None

    def refresh(self) -> None:
        if (facts := (self.facts(),)) == self._drawn:
            return
        before = self.scroll if self._drawn else None
        self._drawn = facts
        self.draw()
        if before:
            self.scroll.scroll_y = before.scroll_y

    def start_afresh(self) -> None:
        """Draw it from the top. The second half of a double tap does not land on what is new."""
        self.shell.ignore_taps(DOUBLE_TAP_S)
        self.rebuild()

    def close(self) -> None:
        self.shell.close(self)


def not_just_now(problem: str, try_again: Callable[[], object]) -> list[Widget]:
    """In place of what a request would have brought."""
    return [Hero("unlinked", "Not just now", problem, "warm"), Button("Try again", try_again)]
