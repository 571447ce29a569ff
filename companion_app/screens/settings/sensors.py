"""The sensors in use with their batteries, and those in range."""

from functools import partial
from typing import TYPE_CHECKING

from kivy.uix.widget import Widget

from companion_app import words
from companion_app.screens.settings.page import Parts, SettingsPage, Step
from companion_app.screens.settings.placing import PlacingPage
from companion_app.widgets import Button, Column, Hero, Icon, ListRow, Notice, Text, listed
from edge_agent.desk.requests import PHONE, FindSensors, FoundSensors, HomeSettings, SensorChoice

if TYPE_CHECKING:
    from companion_app.shell import Shell

NONE_FOUND = "Switch your sensor on, bring it close, and look again."


class SensorsPage(SettingsPage):
    title = "Sensors"

    def __init__(self, shell: "Shell", step: Step | None = None) -> None:
        super().__init__(shell, step)
        self._found: FoundSensors | None = None
        self._looking = False

    def enter(self) -> None:
        super().enter()
        if not self._found:
            self._look()

    def more_facts(self) -> object:
        saved = self.shell.settings.value.sensors if self.shell.settings.value else ()
        return self._found, self._looking, [self._state(sensor) for sensor in saved]

    def parts(self, settings: HomeSettings) -> tuple[Parts, Parts]:
        used = {sensor.address for sensor in settings.sensors}
        others = [s for s in self._found.sensors if s.address not in used] if self._found else []
        problem = self._found.problem if self._found else ""
        in_use: Parts = [
            Hero("sensor", "Switch your sensor on", "Then tap it in the list. One is enough.")
        ]
        if used:
            in_use = [Text("In use", "heading"), listed(*map(self._used_row, settings.sensors))]
        notice = None
        if self._looking:
            notice = Notice("This takes a few seconds.", "search", "cool", "Looking for sensors")
        elif problem:
            notice = Notice(problem, "alert", "warm")
        elif not others and not used:
            notice = Notice(NONE_FOUND, "search", "warm", "No sensor was found")
        return in_use, [
            Text("Nearby", "heading") if others or notice else None,
            listed(*map(self._found_row, others)) if others else None,
            notice,
            None if self._looking else Button("Look again", self._look, "plain", "repeat"),
        ]

    def actions(self, settings: HomeSettings) -> Parts:
        return [self.onward(done=bool(settings.sensors))]

    def _state(self, sensor: SensorChoice) -> tuple[str, tuple[str, str] | None]:
        """Its link in words, and its battery."""
        if not (status := self.shell.fresh_status):
            return "Not known just now", None
        for each in status["sensors"]:
            if each["address"].upper() == sensor.address.upper():
                state = "Connected" if each["state"] == "streaming" else "Not connected"
                return state, words.battery(each)
        return "Not connected", None

    def _used_row(self, sensor: SensorChoice) -> Widget:
        state, battery = self._state(sensor)
        charge = None
        if battery:
            charge = Column(Icon(battery[0]), Text(battery[1], "label", hug=True), gap_dp=0)
            charge.size_hint_x = None
            charge.bind(minimum_width=charge.setter("width"))
        detail = f"{sensor.title or 'Sensor'}\n{state}"
        place = partial(self._place, sensor)
        return ListRow(_icon(sensor), words.place(sensor.placement), detail, place, charge)

    def _found_row(self, sensor: SensorChoice) -> Widget:
        title, detail = sensor.title or "Sensor", sensor.name or sensor.address
        if sensor.address == PHONE:
            title, detail = "This phone", "Worn at your waist, it needs no other sensor"
        return ListRow(_icon(sensor), title, detail, partial(self._place, sensor), Icon("add"))

    def _place(self, sensor: SensorChoice) -> None:
        placements = self._found.placements if self._found else ()
        self.shell.push(PlacingPage(self.shell, sensor, placements))

    def _look(self) -> None:
        if not self._looking:
            self._looking = True
            self.shell.ask(FindSensors(), self._looked, self._could_not_look)
            self.refresh()

    def _looked(self, found: FoundSensors) -> None:
        self._found, self._looking = found, False

    def _could_not_look(self, problem: str) -> None:
        self._looked(FoundSensors((), (), problem))


def _icon(sensor: SensorChoice) -> str:
    return "phone" if sensor.address == PHONE else "sensor" if sensor.gives_motion else "heart"
