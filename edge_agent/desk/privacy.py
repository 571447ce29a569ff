"""What is stored and who sees it, in sentences that follow the settings."""

from collections.abc import Sequence

from edge_agent.settings import Settings
from edge_agent.sync.consent import SIGNAL_LEAVES, SIGNAL_STAYS, WHAT_FOLLOWS, WHAT_LEAVES

NOTHING_LEAVES = (
    "Nothing leaves this device, and nobody is told of a fall.",
    "Anyone who can unlock this device can see it all.",
)
LESSONS = {
    "pain": "the estimate of your pain",
    "injury_risk": "when to ask about a fall",
    "protective": "when a movement counts as more careful",
}


def stored(settings: Settings) -> tuple[str, ...]:
    days = settings.storage.keep_signal_days
    kept = f"{days:g} day{'s' * (days != 1)}" if days else "a few minutes"
    return (
        "Your activity, movements, falls, exercises, answers and notes, until you erase them.",
        "Heart and breathing summaries, if you wear a sensor for those.",
        f"Your sensor's full readings, for {kept}. Those from the minutes around a fall or an "
        "answer stay until you erase them.",
        "No sound, pictures or location.",
    )


def leaving(settings: Settings) -> tuple[str, ...]:
    signal = SIGNAL_LEAVES if settings.sync.send_signal else SIGNAL_STAYS
    return (*WHAT_LEAVES, signal, *WHAT_FOLLOWS)


def unlearnt(tasks: Sequence[str]) -> tuple[str, ...]:
    """What joining a study would cost, given the tasks of the personal models that go."""
    lessons = "; ".join(LESSONS.get(task, "how you move") for task in tasks)
    words = (
        f"Joining removes what was tuned to you: {lessons}. "
        "Your record stays, and the study team can tune Lissom again."
    )
    return (words,) if tasks else ()
