"""A walk through the screens on the staged link, for the design checks and for screenshots."""

from contextlib import contextmanager

from companion_app.preferences import Preferences, save_preferences
from tests.companion_app.staged import ADVICE
from tests.companion_app.window import PHONE, open_app

STAGED = "tests.companion_app.staged:open_staged"
PROMPT = {"prompt_id": "p1", "questions": ["pain", "worry", "confidence"]}
PRELUDE = """
from dataclasses import asdict, replace
from edge_agent.messages import events
from edge_agent.desk import requests
link = shell.link
None"""


@contextmanager
def open_staged_app(folder, set_up=True, size=PHONE):
    save_preferences(folder / "home", Preferences(set_up=set_up))
    with open_app(folder, "--home", folder / "home", link=STAGED, size=size) as window:
        window.evaluate(PRELUDE)
        yield window


def as_new(window):
    """So that one window can serve many tests."""
    stage(
        window,
        "shell.link.__init__(shell.link.folder, shell.link.form)",
        "shell.fall = type(shell.fall)(shell)",
        "shell.invitation = type(shell.invitation)(shell)",
        "shell.start_over()",
        "shell.show_tab('today')",
    )
    window.look(PHONE)
    return window


def stage(window, *statements):
    window.evaluate("\n".join([*statements, "shell.follow_status()"]))


def stage_fall(window, escalated=False, **more):
    fall = {"fall_id": "f1", "escalated": escalated} | more
    stage(window, f"link.stage(falls=[{fall} | {{'deadline': link.status['t'] + 42}}])")


def stage_cue(window):
    today, cued = "link.replies[requests.GetToday]", "requests.CuedMovement('m1', 1.8e9, 'bend')"
    stage(window, f"{today} = replace({today}, unlabelled_cue={cued})", "shell.today.doubt()")


def first_run(window, folder):
    yield "welcome"
    window.go("I have a Lissom box", "No file was found")
    yield "find-box"
    window.go("Back", "Get started")
    stage(window, "link.settings = replace(link.settings, sensors=())")
    window.go("Get started", "WT901BLE68")
    yield "find-sensors"
    window.go("WitMotion", "Seen from behind")
    yield "place-sensor"
    window.go("Wear it elsewhere", "Left thigh")
    yield "choose-place"
    window.go("Left thigh", "As in a mirror")
    window.see("cannot monitor")
    yield "place-on-thigh"
    window.go("Wear it elsewhere", "Chest")
    window.go("Lower back", "Seen from behind")
    window.see_no("cannot monitor")
    window.go("Use this sensor", "In use")
    yield "sensors"
    window.go("Next", "Start")
    yield "calibrate"
    window.go("Start", "Stand tall")
    stage(window, "link.inbox.append(events.Calibration(0, 'bend'))")
    window.see("Now lean")
    yield "calibrate-lean"
    stage(window, "link.inbox.append(events.Calibration(0, 'done'))")
    window.go("Next", "Volume")
    yield "sound"
    (folder / "window" / "Downloads").mkdir()
    (folder / "window" / "Downloads" / "clinic.pairing.json").write_text("{}")
    window.go("Next", "clinic.pairing.json")
    yield "study"
    window.go("clinic.pairing.json", "Share with the study?")
    yield "study-consent"
    window.go("Not now", "Skip for now")
    window.go("Skip for now", "What is stored")
    yield "good-to-know"
    window.go("Finish", "Your exercises")


def today(window):
    yield "today"
    stage_cue(window)
    window.go("More careful than usual?", "Was Lissom right?")
    yield "careful"
    window.go("Back", "How I feel")
    stage(
        window,
        "link.status.update(monitoring=False, reason='not_worn')",
        "link.status.update(problem_kinds=['storage', 'sensors', 'files'])",
        "link.status['sensors'][0]['battery_percent'] = 15",
        "link.stage(bad_day=True, quiet=True, muted_until=link.status['t'] + 1800)",
        f"link.stage(prompt={PROMPT}, prompt_on_hold=True)",
    )
    yield "today-not-worn"
    window.go("Time for a check-in", "Question 1")
    yield "check-in"
    window.go("Add a note", "Your note")
    yield "note"
    window.go("Keep this note", "Question 1")
    window.go("9", "Question 2")
    window.go("4", "Question 3")
    yield "check-in-confidence"
    window.go("6", "Thank you")
    stage(window, f"link.inbox.append(events.Advice(0, {ADVICE!r}))", "link.stage(prompt=None)")
    window.see(ADVICE)
    yield "check-in-advice"
    window.go("Done", "Your exercises")
    stage(window, "link.is_stale, link.status_age_s = True, 400")
    yield "today-stale"
    stage(window, "link.is_stale, link.status_age_s = False, 0", "link.stage(alerts_someone=True)")


def fall(window):
    stage_fall(window)
    yield "fall"
    stage_fall(window, escalated=True, called_for_help=True)
    yield "fall-help"
    stage(window, "link.is_stale = True")
    yield "fall-out-of-touch"
    stage(window, "link.is_stale = False")
    stage_fall(window, escalated=True, reached=True)
    yield "fall-reached"
    window.go("I'm OK", "One more tap")
    yield "fall-once-more"
    window.key("Escape")
    window.say_ok("Your contact has seen")
    stage(window, "link.stage(falls=[])")
    window.see("Take your time")
    yield "fall-closed"
    window.go("Close", "Your exercises")


def settings(window):
    stage(window, "link.settings = replace(link.settings, paired_with='study.example')")
    window.go("Settings", "With your study")
    yield "settings"
    for title in ("Quiet hours", "Check-ins", "Appearance", "Sharing", "Save a copy", "Erase"):
        window.tap(title)
        window.find("Back")
        yield title.lower().replace(" ", "-")
        if title != "Erase":
            window.go("Back", "Calibrate")
    window.go("Everything", "cannot be undone")
    yield "erase-everything"
    stage(window, "link.form = 'remote'", "shell.show_tab('settings')")
    window.go("Lissom box", "Given a new file?")
    yield "box"
    window.go("Stop using the box", "carries on")
    yield "leave-box"


def tour(window, folder):
    """Yields each screen's name while it is in view. It starts at the first run."""
    yield from first_run(window, folder)
    for part in (today, fall, settings):
        yield from part(window)
