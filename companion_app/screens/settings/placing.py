"""Where one sensor is worn, with a picture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from companion_app import words
from companion_app.screens.settings.confirm import Asking, Confirm
from companion_app.screens.settings.page import Parts, SettingsPage
from companion_app.widgets import Button, Card, Choice, Notice, Text
from companion_app.widgets.person import Wearing, seen_from_behind
from edge_agent.desk.requests import PHONE, HomeSettings, SensorChoice, SetSensors

if TYPE_CHECKING:
    from companion_app.shell import Shell

TRUNK = "lower_back"
HOW = {
    TRUNK: "Wear it snugly in the middle of your lower back, at belt height. Any way up will do.",
    "chest": "Wear it on a strap round your chest, just below the breastbone.",
}
HOW_ELSEWHERE = "Strap it on snugly, so that it does not slide about."
HOW_FOR_A_PHONE = "Wear it snugly in a belt pouch at your waist. It must not swing about."
GOES_ON = "Lissom will go on with the sensor on your lower back."
NOT_ENOUGH = "With no sensor on your lower back, Lissom cannot monitor, or notice a fall."


class PlacingPage(SettingsPage):
    title = "Where it goes"

    def __init__(self, shell: "Shell", sensor: SensorChoice, placements: Sequence[str]) -> None:
        super().__init__(shell)
        self._sensor, self._placements = sensor, placements
        self._choosing = self._saving = False

    def more_facts(self) -> object:
        return self._sensor, self._choosing, self._saving

    def parts(self, settings: HomeSettings) -> tuple[Parts, Parts]:
        placement, is_phone = self._sensor.placement, self._sensor.address == PHONE
        view = "Seen from behind" if seen_from_behind(placement) else "As in a mirror"
        picture = Card(Wearing(placement, 250), Text(view, "label", "muted", "center"), gap_dp=4)
        if self._choosing:
            options = {each: words.place(each) for each in self._placements}
            choice = Choice(options, placement, self._choose, 1)
            return ([picture], [choice]) if self.shell.wide else ([choice], [])
        elsewhere = Button("Wear it elsewhere", self._offer_places, "plain")
        replaces = "It will take the place of the sensor that is there now."
        enough = _monitors((*self._others(settings), self._sensor))
        return [picture], [
            Text(words.place(placement), "heading"),
            Text(HOW_FOR_A_PHONE if is_phone else HOW.get(placement, HOW_ELSEWHERE)),
            Notice(replaces, tone="warm") if any(map(self._clashes, settings.sensors)) else None,
            None if enough else Notice(NOT_ENOUGH, tone="warm"),
            elsewhere if self._placements and not is_phone else None,
        ]

    def actions(self, settings: HomeSettings) -> Parts:
        others = self._others(settings)
        use = Button("Saving…" if self._saving else "Use this sensor", partial(self._save, others))
        if others == settings.sensors:
            return [use]
        return [use, Button("Stop using it", partial(self._remove, others), "plain")]

    def _others(self, settings: HomeSettings) -> tuple[SensorChoice, ...]:
        return tuple(each for each in settings.sensors if each.address != self._sensor.address)

    def _clashes(self, other: SensorChoice) -> bool:
        mine = self._sensor
        same_place = other.placement == mine.placement and other.address != mine.address
        return same_place and other.gives_motion and mine.gives_motion

    def _offer_places(self) -> None:
        self._choosing = True
        self.start_afresh()

    def _choose(self, placement: str) -> None:
        self._sensor, self._choosing = replace(self._sensor, placement=placement), False
        self.start_afresh()

    def _save(self, others: tuple[SensorChoice, ...]) -> None:
        if not self._saving:
            self._saving = True
            kept = (other for other in others if not self._clashes(other))
            self.shell.ask(SetSensors((*kept, self._sensor)), self._saved, self._refused)
            self.refresh()

    def _remove(self, others: tuple[SensorChoice, ...]) -> None:
        effect = GOES_ON if _monitors(others) else NOT_ENOUGH
        asking = Asking("sensor", "Stop using this sensor?", (effect,), "Stop using it", "Keep it")
        remove = partial(self.link.ask, SetSensors(others))
        self.shell.push(Confirm(self.shell, asking, remove, self._saved))

    def _saved(self, settings: HomeSettings) -> None:
        self.shell.settings.learn(settings)
        self.close()

    def _refused(self, problem: str) -> None:
        self._saving = False
        self.shell.toast(problem)


def _monitors(sensors: Sequence[SensorChoice]) -> bool:
    return any(sensor.placement == TRUNK and sensor.gives_motion for sensor in sensors)
