"""The exercises and their sounds, in words and pictures."""

from typing import NamedTuple

from kivy.metrics import dp

from companion_app.screens.move.body import Stance
from companion_app.screens.move.figure import Figure
from edge_agent.desk.requests import PlannedExercise
from edge_agent.messages.commands import ExerciseSound
from edge_agent.messages.events import ExerciseName
from edge_agent.report.phrases import times
from edge_agent.report.wording import EXERCISES as TITLES


class Entry(NamedTuple):
    title: str
    icon: str
    gist: str
    how: str
    picture: Stance
    anchored: bool = False


EXERCISES: dict[ExerciseName, Entry] = {
    "forward_reach": Entry(
        TITLES["forward_reach"],
        "stretch",
        "Reach ahead, and come back",
        "Stand with your arms out in front. Reach forward and come back. You choose how far.",
        Stance(28, reaching=1),
        anchored=True,
    ),
    "bend": Entry(
        TITLES["bend"],
        "move",
        "Bend, and come up again",
        "From standing, bend forward and come up again. You choose how far.",
        Stance(55),
        anchored=True,
    ),
    "sit_to_stand": Entry(
        TITLES["sit_to_stand"],
        "sitting",
        "Rise from a chair",
        "Use a steady chair. Lean forward, stand up, and sit down again.",
        Stance(22, seated=1),
    ),
    "one_leg": Entry(
        TITLES["one_leg"],
        "balance",
        "Each leg in turn",
        "Stand beside something you can hold. Lift one foot while Lissom keeps the time.",
        Stance(lifted=1),
    ),
}
SOUNDS: dict[ExerciseSound, tuple[str, str]] = {
    "wave": ("Melody", "Notes rise and fall as you move."),
    "flat": ("One note", "The same soft note marks your way."),
    "breath": (
        "Breath",
        "Wind follows your breathing, if a chest sensor measures it. If not, the melody plays.",
    ),
    "music": ("Music", "Instruments come forward and fade as you move."),
    "none": ("Voice only", "Only the instructions and the count."),
}


def thumbnail(name: ExerciseName) -> Figure:
    stance = EXERCISES[name].picture
    middle = 0.2 * stance.reaching + stance.lean_deg / 400 - 0.15 * stance.seated
    span = middle - 0.5, middle + 0.5, 1.08
    figure = Figure(stance, chair=name == "sit_to_stand", span=span, fill="page")
    figure.size_hint, figure.size = (None, None), (dp(72), dp(72))
    return figure


def dose(planned: PlannedExercise) -> str:
    amount = times(planned.repetitions).capitalize()
    if planned.sessions_done >= planned.sessions:
        return f"{amount}. Done for today."
    if planned.sessions_done:
        return f"{amount}. {planned.sessions_done} of {planned.sessions} rounds done."
    return amount if planned.sessions == 1 else f"{amount}, {times(planned.sessions)} a day"
