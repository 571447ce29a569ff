"""Each event in a sentence. The rules of `wording` hold here too."""

from edge_agent.messages import events
from edge_agent.report.vitals import describe
from edge_agent.report.wording import (
    CALIBRATION,
    CUES,
    EXPOSURES,
    FALL_CHECKS,
    MOVEMENTS,
    doing,
    duration,
    loss,
    no_data,
    not_monitoring,
    not_worn,
    place,
    time_of_day,
)

CALLED_FOR_HELP = "Asked for help"
PROMPT_STEPS: dict[events.PromptState, str] = {
    "shown": "The question was put",
    "snoozed": "The question was put off for a while",
    "resumed": "Asked again: “How are you feeling?”",
    "skipped": "The question was skipped",
    "expired": "The question went unanswered",
    "superseded": "The question was dropped, since an answer came meanwhile",
}


def sentence(event: events.Event) -> str:
    match event:
        case events.Activity():
            return f"{doing(event.label)} for {duration(event.end - event.t)}"
        case events.Movement():
            markers = event.markers
            size = f"{markers.range_deg:.0f}° in {markers.duration_s:.1f} s"
            size = duration(markers.duration_s) if event.label == "walk" else size
            careful = ", more careful than usual" if event.guarded else ""
            return f"{MOVEMENTS[event.label]}: {size}{careful}"
        case events.Unsteady():
            return "Lost balance"
        case events.Fall():
            return f"Fall, known {event.raised - event.t:.1f} s after the impact"
        case events.FallCheck():
            return CALLED_FOR_HELP if event.called_for_help else FALL_CHECKS[event.state]
        case events.Exposure():
            return EXPOSURES[event.reason].capitalize()
        case events.Cue():
            return f"Soft cue: “{CUES[event.reason]}”"
        case events.Prompt():
            return "Asked: “How are you feeling?”"
        case events.Answer():
            ratings = {"pain": event.pain, "worry": event.worry, "confidence": event.confidence}
            given = ", ".join(f"{name} {n}" for name, n in ratings.items() if n is not None)
            return f"Answered: {given or 'no ratings'}" + (
                f". “{event.note}”" if event.note else ""
            )
        case events.PainEstimate():
            return (
                f"Lissom's estimate of pain at {time_of_day(event.t)}: about "
                f"{event.estimated_pain:.0f}. It is only an estimate, and your rating counts"
            )
        case events.GuardingLabel():
            return f"The movement was marked as {'more careful' if event.careful else 'as usual'}"
        case events.PromptStep():
            return PROMPT_STEPS[event.state] + (f", by {event.medium}" if event.medium else "")
        case events.Advice():
            return f"Advice from the clinic: “{' '.join(event.text.split())}”"
        case events.FallLabel():
            return f"The fall was marked as {'a false alarm' if event.false_alarm else 'real'}"
        case events.Reached():
            return f"A contact has seen the alert: {event.carer}"
        case events.Muted():
            return f"Muted until {time_of_day(event.until)}" if event.until else "Sound is on"
        case events.BadDay():
            return "A bad day: the plan is eased" if event.on else "The plan is as usual again"
        case events.ExerciseStep():
            return f"{place(event.exercise).capitalize()}: {place(event.instruction)}"
        case events.Repetition():
            size = f"{event.range_deg:.0f}° in {event.end - event.t:.1f} s"
            return f"{place(event.exercise).capitalize()} {event.number}: {size}"
        case events.Exercise():
            return (
                f"{place(event.exercise).capitalize()}: {event.repetitions} of {event.planned} done"
            )
        case events.Physiology():
            return f"Body: {describe(event.vitals)}"
        case events.Gap(reason="not_worn"):
            return not_worn(event.placement, event.end - event.t)
        case events.Gap():
            return no_data(event.placement, event.end - event.t)
        case events.Monitoring():
            return "Monitoring" if event.active else not_monitoring(event.reason)
        case events.Remounted():
            return f"The {place(event.placement)} sensor is on another way round; learning it again"
        case events.Calibration():
            return CALIBRATION[event.step]
        case events.Sensor():
            return _sensor(event)
        case events.DailyLoad():
            return f"{event.date}: active for {duration(event.active_s)}"
        case events.Started():
            return f"Lissom {event.release} started"
        case events.ModelChanged():
            return f"Now using the model {event.model}" if event.model else "Pain estimates are off"
        case events.PlanChanged():
            return "A new plan came from the study"
        case events.Doses():
            return f"Exercises in the plan: {', '.join(map(place, event.exercises)) or 'none'}"
        case events.Storage():
            return f"Recording {'again' if event.recording else 'has stopped'}. {event.reason}"
    return "End of the recording"


def _sensor(event: events.Sensor) -> str:
    parts = ["streaming" if event.streaming else "not streaming"]
    if event.battery_percent is not None:
        parts.append(f"battery {event.battery_percent}%")
    if event.lost or not event.streaming:
        parts.append(f"{loss(event.received, event.lost)} samples lost")
    return f"{place(event.placement).capitalize()} ({event.make or 'sensor'}): {', '.join(parts)}"
