"""The words that the terminal, the pages and the app share.

Nothing here says danger, damage, wrong or injury: such words feed the fear behind guarding.
"""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from edge_agent.detection import exposure
from edge_agent.messages import events
from edge_agent.messages.events import MovementLabel

LOW_BATTERY_PERCENT = 20

MOVEMENTS: dict[MovementLabel, str] = {
    "bend": "Bend",
    "sit_to_stand": "Standing up",
    "stand_to_sit": "Sitting down",
    "walk": "Walk",
}
EXERCISES: dict[events.ExerciseName, str] = {
    "forward_reach": "Forward reach",
    "bend": "Bend",
    "sit_to_stand": "Sit to stand",
    "one_leg": "Standing on one leg",
}
EXPOSURES = {
    "sustained_bend": f"bent past {exposure.DEEP_DEG:.0f}° for {exposure.SUSTAINED_S:.0f} s",
    "repeated_bends": (
        f"{exposure.REPEATS} deep bends within {exposure.REPEATS_WITHIN_S / 60:.0f} minutes"
    ),
    "fast_bend_with_twist": "a fast bend with a twist",
}
CUES = {
    "guarded": "That was more careful than your usual. Time for an easy breath?",
    "unsteady": "Take a moment if you like.",
    "sustained_bend": "You have been bent for a while. Would a change feel good?",
    "repeated_bends": "That was a good run of bends. A pause, or carry on?",
    "fast_bend_with_twist": "That was a quick one. Go at whatever pace suits you.",
    "long_stillness": "You have been still for a while. Fancy a change?",
    "busy_day": "Today has been much busier than your usual. A break now may help you keep going.",
    "sensor_lost": "Lissom is not monitoring just now. Please check your sensor.",
}
FALL_CHECKS = {
    "open": "Asked: “Are you OK?”",
    "ok": "Answered: “I'm OK.”",
    "recovered": "Up and walking again, so the check is closed",
    "escalated": "No answer to “Are you OK?”. Nobody has been reached",
}
ARE_YOU_OK = (
    "Are you OK? If so, press your button twice, walk a little, or type `lissom ok`. "
    "If you need help, keep pressing, or type `lissom help-me`."
)
CARER_REACHED = "A carer has seen the alert about your fall."
CHECK_LEFT_OPEN = (
    "Are you OK? The check after a fall is still open. "
    "Type `lissom ok` if you are, and phone for help if you need it."
)
QUESTION_WAITING = "Lissom would like to know how you feel: type `lissom answer`."
ASK_FOR_HELP = "Please ask whoever set it up to have a look."
NOT_READ_LIVE = "Answers are saved, but nobody reads them as they come."
# Word for word as they are spoken, so that ratings given either way mean the same.
QUESTIONS = {
    "pain": "How is your pain right now? Zero is no pain, and ten is the worst you can imagine.",
    "worry": (
        "How worried do you feel about moving? Zero is not at all. A ten is extremely worried."
    ),
    "confidence": (
        "How confident do you feel about moving? Zero is not at all. A ten is completely confident."
    ),
}
ABSENCES: dict[events.Absence, str] = {
    "no_signal": "there is no signal from the lower back",
    "link_lost": "the sensor is out of range or switched off",
    "flat_battery": "the sensor's battery is flat",
    "not_worn": "the sensor is not being worn",
    "stopped": "Lissom is not running",
}
CALIBRATION: dict[events.CalibrationStep, str] = {
    "stand": "Stand tall and still, in whatever way is comfortable.",
    "bend": "Now lean forward as far as is easy, and come up again.",
    "done": "That's it. Lissom knows how the sensors are worn.",
    "failed": "Lissom did not catch that. Try again, or let it learn from your next walk.",
}


def duration(seconds: float) -> str:
    minutes, whole_s = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes:02} min"
    return f"{minutes} min {whole_s:02} s" if minutes else f"{whole_s} s"


def elapsed(seconds: float) -> str:
    minutes, whole_s = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{whole_s:02}" if hours else f"{minutes}:{whole_s:02}"


def time_of_day(utc_s: float) -> str:
    return f"{datetime.fromtimestamp(utc_s):%H:%M}"


def day_and_time(utc_s: float) -> str:
    return f"{time_of_day(utc_s)} on {weekday_and_date(date.fromtimestamp(utc_s))}"


def weekday_and_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


def who_is_alerted(someone: bool) -> str:
    if someone:
        return "After a fall Lissom asks “Are you OK?”, and with no answer tries to reach a carer."
    return "After a fall Lissom asks “Are you OK?”, but as things stand it alerts nobody."


def help_asked(alerts_someone: bool) -> str:
    if alerts_someone:
        return "You have asked for help. Lissom is trying to reach a carer. If you can, phone too."
    return "You have asked for help, but Lissom cannot reach anyone just now. Phone or call out."


def about_falls(situation: Mapping[str, Any]) -> str:
    """What a screen says while a running agent has a check open."""
    if all(fall["reached"] for fall in situation["falls"]):
        return f"{CARER_REACHED} If you are OK now, type `lissom ok`."
    if any(fall["called_for_help"] for fall in situation["falls"]):
        return f"{help_asked(situation['alerts_someone'])} If you are OK now, type `lissom ok`."
    return ARE_YOU_OK


def why_silent(status: Mapping[str, Any]) -> str:
    """From a running agent's status. Empty if sound can be heard."""
    situation = status["situation"]
    if not status["sound"]["output"]:
        return "There is no sound output, so not even a fall can be heard. Run `lissom doctor`."
    if until_s := situation["muted_until"]:
        return f"Sound is muted until {time_of_day(until_s)}; `lissom mute 0` ends that."
    return "These are quiet hours; `lissom mute 0` lifts them." if situation["quiet"] else ""


def doing(label: str) -> str:
    return "Moving about" if label == "other" else label.capitalize()


def place(placement: str) -> str:
    return placement.replace("_", " ")


def not_monitoring(reason: events.Absence | None) -> str:
    return f"Not monitoring: {ABSENCES[reason]}" if reason else "Not monitoring"


def loss(received: int, lost: int) -> str:
    return f"{lost:,} ({lost / (received + lost):.1%})" if lost else "0"


def no_data(placement: str, seconds: float) -> str:
    return f"No data from the {place(placement)} for {duration(seconds)}"


def not_worn(placement: str, seconds: float) -> str:
    return f"The {place(placement)} sensor was not worn for {duration(seconds)}"
