"""How monitoring stands, and whatever needs the wearer's attention, in words."""

from typing import NamedTuple

from companion_app import words
from companion_app.link import Link
from companion_app.widgets.notices import Tone
from edge_agent import plural
from edge_agent.messages.commands import GiveAnswer
from edge_agent.report import wording
from edge_agent.report.wording import ASK_FOR_HELP

REMEDIES = {
    "no_signal": "Is it switched on, and nearby?",
    "link_lost": "Switch it on, and keep it nearby.",
    "flat_battery": "Please charge it.",
    "not_worn": "Put it on when you are ready.",
}
PROBLEMS: dict[str | None, tuple[str, str]] = {
    "storage": ("Your record is not being saved", f"Lissom may be out of space. {ASK_FOR_HELP}"),
    "sensors": (
        "Two sensors are set for one place",
        "Lissom is using only one. Move or remove the other in Settings, under Sensors.",
    ),
    "files": (
        "A change has not taken effect",
        f"Lissom cannot use its new settings, plan or study file. {ASK_FOR_HELP}",
    ),
}
OTHER_PROBLEM = "Lissom needs a little attention", ASK_FOR_HELP
ACTIVITY_ICONS = {name: name for name in ("lying", "sitting", "standing", "walking")} | {
    "other": "move"
}


class Word(NamedTuple):
    title: str
    text: str
    icon: str
    tone: Tone


def standing(link: Link) -> Word:
    status = link.status
    if link.problem:
        return Word(
            "Out of touch" if link.form == "remote" else "Not monitoring",
            link.problem,
            "alert",
            "warm",
        )
    if not status:
        title = "Looking for your Lissom box" if link.form == "remote" else "Starting"
        return Word(title, "Nothing is known yet.", "clock", "muted")
    if link.is_stale:
        heard = f"Last heard {words.ago(link.status_age_s)}. Lissom may not be monitoring."
        return Word("Out of touch", heard, "unlinked", "muted")
    if status["monitoring"]:
        activity = status["activity"]
        doing = f"{wording.doing(activity)} just now" if activity else "Your sensor is connected"
        return Word("Monitoring", doing, ACTIVITY_ICONS.get(activity, "sensor"), "accent")
    if not status["sensors"]:
        return Word("Not monitoring", "No sensor has been chosen yet.", "sensor", "warm")
    why = wording.ABSENCES.get(status["reason"], "there is no signal").capitalize()
    return Word(
        "Not monitoring", f"{why}. {REMEDIES.get(status['reason'], '')}".strip(), "alert", "warm"
    )


def reminders(link: Link) -> tuple[Word, ...]:
    found = []
    if waiting := sum(isinstance(command, GiveAnswer) for command in link.waiting):
        title = f"{plural.count(waiting, 'answer is', 'answers are')} waiting"
        found.append(Word(title, "Answers go when Lissom is back in touch.", "clock", "cool"))
    if not (status := link.status):
        return tuple(found)
    if status["advice"]:
        found.append(Word("If you need care", status["advice"], "help", "warm"))
    if link.is_stale:
        return tuple(found)
    for sensor in status["sensors"]:
        if (charge := words.battery(sensor)) and charge[0] == "battery_low":
            text = f"{words.place(sensor['placement'])}: {charge[1]} left."
            found.append(Word("Charge your sensor soon", text, charge[0], "warm"))
    if not status["sound"]["output"] and link.form != "demo":
        text = "Not even a fall check can be heard. Connect earbuds or a speaker."
        found.append(Word("There is no sound", text, "mute", "warm"))
    # The status's own words name files and commands, for whoever looks after the device.
    kinds = status.get("problem_kinds") or [None] * bool(status["problems"])
    return (*found, *(Word(*PROBLEMS.get(kind, OTHER_PROBLEM), "alert", "warm") for kind in kinds))
