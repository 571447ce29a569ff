"""Icons, from Font Awesome's free solid font (SIL Open Font License)."""

from importlib.resources import files

from kivy.metrics import dp
from kivy.uix.label import Label

from companion_app.theme import Colour, theme
from companion_app.widgets.layout import Filled

FONT = str(files("font_font_awesome") / "files" / "FontAwesome5-Free-Solid.otf")
GLYPHS = {
    "add": 0xF067, "alert": 0xF06A, "back": 0xF060, "bad_day": 0xF0C2, "balance": 0xF24E,
    "battery_empty": 0xF244, "battery_full": 0xF240, "battery_half": 0xF242, "battery_low": 0xF243,
    "bell": 0xF0F3, "bell_off": 0xF1F6, "box": 0xF0A0, "breath": 0xF06C, "calibrate": 0xF05B,
    "carer": 0xF500, "check": 0xF00C, "clock": 0xF017, "close": 0xF00D, "done": 0xF058,
    "erase": 0xF2ED, "export": 0xF56E, "feel": 0xF118, "file": 0xF15B, "flag": 0xF024,
    "headphones": 0xF025, "heart": 0xF004, "help": 0xF4C4, "history": 0xF1DA, "info": 0xF05A,
    "link": 0xF0C1, "lock": 0xF023, "lying": 0xF236, "moon": 0xF186, "move": 0xF554,
    "music": 0xF001, "mute": 0xF026, "next": 0xF054, "note": 0xF304, "pause": 0xF04C,
    "phone": 0xF3CD, "play": 0xF04B, "previous": 0xF053, "prompt": 0xF075, "remove": 0xF068,
    "repeat": 0xF01E, "search": 0xF002, "sensor": 0xF519, "settings": 0xF013, "share": 0xF1E0,
    "sitting": 0xF4B8, "sound": 0xF028, "standing": 0xF183, "stop": 0xF04D, "stretch": 0xF1AE,
    "sun": 0xF185, "text_size": 0xF031, "today": 0xF015, "trends": 0xF201, "unlinked": 0xF127,
    "walking": 0xF554, "wave": 0xF21E,
}  # fmt: skip


class Icon(Label):
    """A glyph in a square. It keeps its size when text grows, and never stands without words."""

    def __init__(self, name: str, colour: Colour = "accent", size_dp: float = 20) -> None:
        side = round(dp(size_dp * 1.3))
        super().__init__(
            text=chr(GLYPHS[name]),
            font_name=FONT,
            font_size=dp(size_dp),
            color=theme.colour(colour),
            size_hint=(None, None),
            size=(side, side),
        )


class Badge(Filled, Icon):
    """An icon on a soft disc."""

    def __init__(
        self, name: str, colour: Colour = "accent", fill: Colour = "accent_soft", size_dp: int = 44
    ) -> None:
        super().__init__(name, colour, size_dp * 0.43)
        self.size = dp(size_dp), dp(size_dp)
        self.paint(fill, size_dp / 2)
