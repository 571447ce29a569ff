"""Things that tell: a notice, a bar of progress, and a screen with nothing to show yet."""

from typing import Literal

from kivy.graphics import Color, SmoothRoundedRectangle
from kivy.metrics import dp

from companion_app.theme import Colour, theme
from companion_app.widgets.icons import Badge, Icon
from companion_app.widgets.layout import Column, Filled, Row
from companion_app.widgets.text import Text

Tone = Literal["accent", "warm", "urgent", "cool", "muted"]
SOFT: dict[Tone, Colour] = {
    "accent": "accent_soft",
    "warm": "warm_soft",
    "urgent": "urgent_soft",
    "cool": "cool_soft",
    "muted": "sunken",
}


class Notice(Row):
    """A sentence or two on a soft colour, with an icon."""

    def __init__(
        self, text: str, icon: str = "info", tone: Tone = "muted", title: str = ""
    ) -> None:
        words = Column(
            Text(title, "strong") if title else None,
            Text(text, "caption") if text else None,
            gap_dp=2,
        )
        super().__init__(Icon(icon, tone), words, padding_dp=(14, 12))
        self.paint(SOFT[tone], 16)


class Bar(Filled):
    """A share from 0 to 1. Say the figure in words beside it."""

    def __init__(self, share: float, colour: Colour = "accent", height_dp: float = 12) -> None:
        super().__init__(size_hint_y=None, height=dp(height_dp))
        self._share = min(max(share, 0), 1)
        self.paint("sunken", height_dp / 2)
        with self.canvas:
            Color(*theme.colour(colour, 1 if self._share else 0))
            self._done = SmoothRoundedRectangle(radius=[dp(height_dp / 2)])
        self.bind(pos=self._lay, size=self._lay)

    def _lay(self, *_: object) -> None:
        self._done.pos = self.pos
        self._done.size = max(self.width * self._share, self.height), self.height


class Hero(Column):
    """A large icon over a heading and a sentence, centred: an outcome, or an empty screen."""

    def __init__(self, icon: str, title: str, text: str = "", tone: Tone = "accent") -> None:
        super().__init__(
            Badge(icon, tone, SOFT[tone], 72),
            Text(title, "heading", align="center"),
            Text(text, colour="muted", align="center") if text else None,
            padding_dp=(0, 12),
        )
