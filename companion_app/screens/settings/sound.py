"""Volume, quiet hours, and how often Lissom asks."""

from functools import partial

from companion_app.screens.settings.page import Parts, SettingsPage
from companion_app.widgets import Bar, Button, Card, Hero, Notice, Stepper, SwitchRow, Text, listed
from edge_agent.desk.requests import MOST_PROMPTS_A_DAY, HomeSettings, PlayTestSound
from edge_agent.report.wording import NOT_READ_LIVE

USUAL_QUIET_HOURS = ("22:00", "07:00")
STEP_MIN, DAY_MIN = 30, 24 * 60


def prompts_in_words(most: int) -> str:
    return f"Up to {most} a day" if most else "Never"


class SoundPage(SettingsPage):
    title = "Sound"

    def more_facts(self) -> object:
        return self.link.status and dict(self.link.status["sound"])

    def parts(self, settings: HomeSettings) -> tuple[Parts, Parts]:
        def step(by: int) -> None:
            self.change(volume=min(max(round(settings.volume * 10) + by, 1), 10) / 10)

        volume = Card(
            Text("Volume", "strong"),
            Stepper("Volume", f"{settings.volume:.0%}", step),
            Bar(settings.volume),
            Button("Play a few notes", self._play, "tonal", "play"),
        )
        hero = Hero("headphones", "Can you hear it?", "Put your earbuds in, and play a few notes.")
        return [hero], [volume, self._output()]

    def _output(self) -> Notice | None:
        if not (status := self.shell.fresh_status):
            return None
        sound = status["sound"]
        if not sound["output"]:
            return Notice("Connect earbuds or a speaker.", "mute", "warm", "There is no sound")
        speaker = "" if sound["private"] else " With no earbuds, questions are not spoken."
        return Notice(f"Playing through {sound['output']}.{speaker}", "sound")

    def _play(self) -> None:
        self.shell.ask(PlayTestSound())


class QuietHoursPage(SettingsPage):
    title = "Quiet hours"

    def parts(self, settings: HomeSettings) -> tuple[Parts, Parts]:
        hours = settings.quiet_hours
        about = [
            listed(
                SwitchRow(
                    "moon", "Keep quiet", "At the same time each day", bool(hours), self._flip
                )
            ),
            Text("Monitoring goes on, and a fall check still sounds.", colour="muted"),
        ]
        return about, [
            Card(Text(name, "strong"), Stepper(name, time, partial(self._step, hours or (), end)))
            for end, (name, time) in enumerate(zip(("From", "Until"), hours or (), strict=False))
        ]

    def _flip(self, on: bool) -> None:
        self.change(quiet_hours=USUAL_QUIET_HOURS if on else ())

    def _step(self, hours: tuple[str, ...], end: int, by: int) -> None:
        hour, minute = map(int, hours[end].split(":")[:2])
        moved = "{:02}:{:02}".format(*divmod((hour * 60 + minute + by * STEP_MIN) % DAY_MIN, 60))
        if moved != hours[1 - end]:
            self.change(quiet_hours=(hours[0], moved) if end else (moved, hours[1]))


class PromptsPage(SettingsPage):
    title = "Check-ins"

    def parts(self, settings: HomeSettings) -> tuple[Parts, Parts]:
        def step(by: int) -> None:
            self.change(prompts_a_day=min(max(settings.prompts_a_day + by, 0), MOST_PROMPTS_A_DAY))

        hero = Hero("prompt", "How often may Lissom ask?", "It waits until you are settled.")
        most = Stepper("Check-ins", prompts_in_words(settings.prompts_a_day), step)
        return [hero], [Card(most), Notice(NOT_READ_LIVE)]
