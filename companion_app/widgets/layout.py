"""Boxes that are as tall as what they hold, so that larger text pushes and is never clipped."""

from collections.abc import Callable, Iterable, Sequence

from kivy.effects.scroll import ScrollEffect
from kivy.graphics import Color, SmoothRoundedRectangle
from kivy.metrics import dp
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.scrollview import ScrollView
from kivy.uix.widget import Widget

from companion_app.theme import GAP_DP, MARGIN_DP, RADIUS_DP, Colour, theme

Padding = float | Sequence[float]  # in dp: all round, (across, up), or (left, top, right, bottom)


class Filled(Widget):
    """Mixed into a widget, gives it a rounded background."""

    _ink: Color | None = None

    def paint(self, fill: Colour | None, radius_dp: float = RADIUS_DP) -> None:
        """The radius is that of the first call."""
        if self._ink is None:
            with self.canvas.before:
                self._ink = Color()
                self._shape = SmoothRoundedRectangle(radius=[dp(radius_dp)], segments=12)
            self._fit()
            self.bind(pos=self._fit, size=self._fit)
        self._ink.rgba = theme.colour(fill) if fill else (0, 0, 0, 0)

    def _fit(self, *_: object) -> None:
        self._shape.pos, self._shape.size = self.pos, self.size


class Column(Filled, BoxLayout):
    """Children from top to bottom. None stands for one that is left out."""

    direction = "vertical"

    def __init__(
        self,
        *children: Widget | None,
        gap_dp: float = GAP_DP,
        padding_dp: Padding = 0,
        least_height_dp: float = 0,
    ) -> None:
        sides = padding_dp if isinstance(padding_dp, Sequence) else [padding_dp]
        super().__init__(
            orientation=self.direction,
            spacing=dp(gap_dp),
            padding=[dp(side) for side in sides],
            size_hint_y=None,
            height=dp(least_height_dp),
        )
        self._least_height = dp(least_height_dp)
        self.bind(minimum_height=self._grow)
        self.hold(*children)

    def apply_class_lang_rules(self, *_: object, **__: object) -> None:
        """Kivy styles widgets by their class's name, and would take our `Button` for its own."""

    def hold(self, *children: Widget | None) -> None:
        """Replace what it holds."""
        self.clear_widgets()
        for child in children:
            if child is not None:
                self._place(child)
                self.add_widget(child)

    def _place(self, child: Widget) -> None:
        child.pos_hint = {"center_x": 0.5} | child.pos_hint

    def _grow(self, *_: object) -> None:
        self.height = max(self.minimum_height, self._least_height)


class Row(Column):
    """Children from left to right, centred in height. Those with no width of their own share it."""

    direction = "horizontal"

    def _place(self, child: Widget) -> None:
        child.pos_hint = child.pos_hint or {"center_y": 0.5}


class Box(BoxLayout):
    """It fills the room that it is given, and its children share that."""

    def __init__(self, orientation: str, *children: Widget) -> None:
        super().__init__(orientation=orientation)
        for child in children:
            self.add_widget(child)


class Card(Column):
    def __init__(
        self,
        *children: Widget | None,
        fill: Colour = "surface",
        gap_dp: float = GAP_DP,
        padding_dp: Padding = MARGIN_DP,
    ) -> None:
        super().__init__(*children, gap_dp=gap_dp, padding_dp=padding_dp)
        self.paint(fill)


class Slot(Column):
    """A part that is built again only when what it shows has changed, so taps are not lost."""

    def __init__(self, gap_dp: float = GAP_DP) -> None:
        super().__init__(gap_dp=gap_dp)
        self._shown: object = Slot

    def show(self, build: Callable[..., Iterable[Widget | None]], *facts: object) -> None:
        """Hold `build(*facts)`."""
        if (build, facts) != self._shown:
            self._shown = build, facts
            self.hold(*build(*facts))


class Scroll(ScrollView):
    """A column that scrolls, with the page's margins."""

    def __init__(
        self, *children: Widget | None, gap_dp: float = GAP_DP, padding_dp: Padding = MARGIN_DP
    ) -> None:
        super().__init__(
            do_scroll_x=False,
            effect_cls=ScrollEffect,
            always_overscroll=False,
            scroll_timeout=5000,  # ms: a slow thumb rests before it swipes
            scroll_wheel_distance=dp(48),
            bar_width=dp(4),
            bar_margin=dp(3),
            bar_color=theme.colour("outline"),
            bar_inactive_color=theme.colour("outline"),  # a fade would redraw all for a second
        )
        self.column = Column(*children, gap_dp=gap_dp, padding_dp=padding_dp)
        self.add_widget(self.column)

    def centre(self) -> None:
        """Share any height that is to spare between the top and the bottom."""
        left, top, right, bottom = self.column.padding

        def fit(*_: object) -> None:
            # Not the column's own height, which lags behind its padding.
            parts = self.column.children
            needed = sum(part.height for part in parts) + self.column.spacing * (len(parts) - 1)
            spare = max(self.height - needed - top - bottom, 0)
            self.column.padding = [left, top + spare // 2, right, bottom]

        self.bind(height=fit)
        self.column.bind(minimum_height=fit)


class Rule(Filled):
    """A hairline between the rows of a card."""

    def __init__(self) -> None:
        super().__init__(size_hint_y=None, height=1)
        self.paint("line", 0)


def detached(widget: Widget) -> Widget:
    """Ready to be placed again."""
    if widget.parent:
        widget.parent.remove_widget(widget)
    return widget


def listed(*rows: Widget | None) -> Card:
    """A card of rows, with a hairline between each two."""
    ruled = [part for row in rows if row is not None for part in (Rule(), row)]
    return Card(*ruled[1:], gap_dp=4, padding_dp=(MARGIN_DP, 6))


def side_by_side(*children: Widget | None, stacked: bool = False) -> Column:
    """A row of equal parts, tops aligned; or a column, where there is no room for that."""
    if stacked:
        return Column(*children)
    for child in children:
        if child is not None:
            child.pos_hint = {"top": 1}
    return Row(*children)
