"""The kit that every screen is made of."""

from companion_app.widgets.buttons import Button, Choice, IconButton, ListRow, Tappable, titled
from companion_app.widgets.controls import Stepper, SwitchRow
from companion_app.widgets.icons import Badge, Icon
from companion_app.widgets.layout import (
    Box,
    Card,
    Column,
    Filled,
    Row,
    Rule,
    Scroll,
    Slot,
    detached,
    listed,
    side_by_side,
)
from companion_app.widgets.notices import Bar, Hero, Notice
from companion_app.widgets.text import Text

__all__ = [
    "Badge", "Bar", "Box", "Button", "Card", "Choice", "Column", "Filled", "Hero", "Icon",
    "IconButton", "ListRow", "Notice", "Row", "Rule", "Scroll", "Slot", "Stepper", "SwitchRow",
    "Tappable", "Text", "detached", "listed", "side_by_side", "titled",
]  # fmt: skip
