"""Before an exercise: what it is, and which sound to do it to."""

from typing import TYPE_CHECKING

from kivy.uix.widget import Widget

from companion_app.screens.move.catalogue import EXERCISES, SOUNDS
from companion_app.screens.move.figure import Figure
from companion_app.screens.move.practice import PracticePage
from companion_app.screens.move.stage import StagePage
from companion_app.theme import theme
from companion_app.widgets import Button, Choice, Column, Notice, Slot, Text
from edge_agent.messages.commands import ExerciseSound, StartExercise, new_id
from edge_agent.messages.events import ExerciseName
from edge_agent.report.phrases import times

if TYPE_CHECKING:
    from companion_app.shell import Shell


class PreparePage(StagePage):
    def __init__(self, shell: "Shell", exercise: ExerciseName) -> None:
        super().__init__(shell)
        self._exercise = exercise
        self._chosen: ExerciseSound | None = None  # None leaves it to the plan

    def build(self) -> None:
        entry = EXERCISES[self._exercise]
        self._how, self._about_sound = Text(), Text("", "caption", "muted")
        titles = {sound: title for sound, (title, _) in SOUNDS.items()}
        across = 2 if theme.large_text else 3
        self._sounds = Choice(titles, None, self._choose, across)
        self._silence, self._start = Slot(gap_dp=8), Slot()
        self.lay_out_stage(
            entry.title,
            Figure(entry.picture, chair=self._exercise == "sit_to_stand", span=(-0.5, 0.7, 1.06)),
            self._how,
            Column(
                Text("Sound", "strong"), self._silence, self._sounds, self._about_sound, gap_dp=6
            ),
            actions=[self._start],
            figure_share=0.7,
        )

    def refresh(self) -> None:
        today = self.shell.today.value
        plan = today.exercises if today else ()
        planned = next((each for each in plan if each.name == self._exercise), None)
        sound = self._chosen or (planned.sound if planned else "wave")
        amount = f" Your plan says {times(planned.repetitions)}." if planned else ""
        self._how.text = EXERCISES[self._exercise].how + amount
        self._about_sound.text = SOUNDS[sound][1]
        if self._sounds.chosen != sound:
            self._sounds.mark(sound)
        self._silence.show(self.explain_silence, self.silence())
        self._start.show(self._offer, self._obstacle())

    def _choose(self, sound: ExerciseSound) -> None:
        self._chosen = sound
        self.refresh()

    def _obstacle(self) -> str:
        if self.link.problem:
            return self.link.problem
        if not (status := self.shell.fresh_status):
            return "You can start as soon as Lissom answers."
        return "" if status["monitoring"] else "To start, wear your sensor and switch it on."

    def _offer(self, obstacle: str) -> list[Widget]:
        if obstacle:
            return [Notice(obstacle, "sensor", "warm")]
        return [Button("Start", self._begin, icon="play")]

    def _begin(self) -> None:
        page = PracticePage(self.shell, self._exercise)
        page.start(StartExercise(new_id(), self._exercise, sound=self._chosen))
        self.shell.push(page)
        self.shell.close(self)
