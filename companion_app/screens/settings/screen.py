"""The list of settings, each with how it stands."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from companion_app import words
from companion_app.screens.base import Page, Screen
from companion_app.screens.settings.appearance import SIZES, AppearancePage
from companion_app.screens.settings.box import BoxPage
from companion_app.screens.settings.calibration import CalibrationPage
from companion_app.screens.settings.record import ErasePage, ExportPage
from companion_app.screens.settings.sensors import SensorsPage
from companion_app.screens.settings.sharing import SharingPage
from companion_app.screens.settings.sound import (
    PromptsPage,
    QuietHoursPage,
    SoundPage,
    prompts_in_words,
)
from companion_app.widgets import Column, ListRow, Text, listed, side_by_side

if TYPE_CHECKING:
    from companion_app.shell import Shell

ABOUT = "Lissom is a tool for self-management and research. It is not a medical device."


class SettingsScreen(Page):
    def enter(self) -> None:
        self.shell.settings.doubt()

    def refresh(self) -> None:
        self.shell.settings.keep_fresh()
        super().refresh()

    def facts(self) -> dict[str, str]:
        """The line under each title."""
        chosen = self.shell.preferences
        colours = "dark" if chosen.dark else "light"
        details = {
            "Calibrate": "Stand still, then lean",
            "Lissom box": "In use" if self.link.form == "remote" else "If you have one",
            "Save a copy": "Your record, as tables",
            "Erase": "Some of it, or all",
            "Appearance": f"{SIZES[chosen.text_scale]} text, {colours}",
        }
        if not (settings := self.shell.settings.value):
            return details
        return details | {
            "Sensors": self._batteries() or ("" if settings.sensors else "None chosen"),
            "Sound": f"Volume {settings.volume:.0%}",
            "Quiet hours": " to ".join(settings.quiet_hours or ["Off"]),
            "Check-ins": prompts_in_words(settings.prompts_a_day),
            "Sharing": "With your study" if settings.paired_with else "With nobody",
        }

    def draw(self) -> None:
        details = self.facts()

        def row(icon: str, title: str, page: Callable[["Shell"], Screen]) -> ListRow:
            shell = self.shell
            return ListRow(icon, title, details.get(title, ""), lambda: shell.push(page(shell)))

        left = Column(
            listed(
                row("sensor", "Sensors", SensorsPage),
                row("calibrate", "Calibrate", CalibrationPage),
                None if self.link.form == "demo" else row("box", "Lissom box", BoxPage),
            ),
            listed(
                row("sound", "Sound", SoundPage),
                row("moon", "Quiet hours", QuietHoursPage),
                row("prompt", "Check-ins", PromptsPage),
            ),
        )
        right = Column(
            listed(row("text_size", "Appearance", AppearancePage)),
            listed(
                row("share", "Sharing", SharingPage),
                row("export", "Save a copy", ExportPage),
                row("erase", "Erase", ErasePage),
            ),
            Text(ABOUT, "caption", "muted"),
        )
        self.lay_out("Settings", side_by_side(left, right, stacked=not self.shell.wide))

    def _batteries(self) -> str:
        status, lines = self.shell.fresh_status, []
        for sensor in status["sensors"] if status else ():
            charge = words.battery(sensor)
            battery = f", battery {charge[1].lower()}" if charge else ""
            lines.append(words.place(sensor["placement"]) + battery)
        return "\n".join(lines)
