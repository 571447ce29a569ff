"""A wearer's first day, with real clicks, bleak over a private D-Bus, and Mosquitto with TLS."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest

from companion_app.preferences import Preferences, load_preferences, save_preferences
from edge_agent.settings import SensorSettings, load_settings, plan_path, save_sensors
from edge_agent.sync.pairing import home_pairing, load_pairing
from firmware_bridge.simulator import Wearer
from firmware_bridge.virtual import VirtualRadio, VirtualSensor
from tests.broker import study_broker
from tests.companion_app.window import PANEL, PHONE, open_app
from tests.helpers import events_in, run, typed, write_plain

BACK = "D4:22:CD:00:00:01"
SENSOR = SensorSettings(address=BACK, placement="lower_back", make="movella")
ADVICE = "Ring [b]the desk[/b] today."


def write_plan(home):
    """One bend, and a prompt after it at whatever time of day the test runs."""
    waking = [f"{datetime.now() + timedelta(hours=hours):%H:%M}" for hours in (-3, 9)]
    home.mkdir()
    plan_path(home).write_text(
        f"urgent_care = {ADVICE!r}\n"
        f"[questions]\nwaking_hours = {waking}\nat_random = 0\nafter_guarded_spell = false\n"
        "[[exercises]]\nname = 'bend'\nrepetitions = 1\n"
    )


@contextmanager
def wearing(folder, wearer):
    """The environment in which this wearer's sensor is in range."""
    recording = write_plain(folder / "wearer.csv", wearer.record()[0])
    with VirtualRadio([VirtualSensor("movella", BACK, recording=recording)]) as radio:
        yield {"DBUS_SYSTEM_BUS_ADDRESS": radio.environment["DBUS_SYSTEM_BUS_ADDRESS"]}


def bending():
    """Over and over, so that each step may begin whenever the test gets to it."""
    wearer = Wearer(mounting=np.eye(3))
    for _ in range(16):
        wearer.stand(7.5).bend(60, hold_s=3, pace=1.3)
    return wearer


def falling():
    return Wearer(mounting=np.eye(3)).stand(4).fall().lie(4)


def calibrate_and_test_the_sound(window):
    window.go("Next", "Step 2")
    window.tap("Start")
    window.see("All done")
    window.go("Next", "Volume")
    [usual] = (line for line in window.words().splitlines() if line.endswith("%"))
    window.tap("Volume: less")
    window.see_no(usual)
    window.tap("Next")


def exercise_and_check_in(window, home):
    window.go("Finish", "Monitoring")
    window.go("Bend", "Your plan says once")
    window.go("Start", "Step 2")
    window.look(PANEL if window.evaluate("shell.width < shell.height") else PHONE)
    window.see("That was 1 of 1", within_s=120)  # holding still sets each anchor
    window.tap("Done")
    # A calibration that began late has taken a held bend for standing, which puts the prompt off.
    window.see("Time for a check-in", within_s=180)
    window.go("Time for a check-in", "How is your pain right now?")
    window.go("9", "How worried")
    window.look(dark=True)
    window.go("2", "How confident")
    window.go("5", "Thank you")
    window.see(ADVICE)
    window.tap("Done")
    window.go("Today", "Done for today")

    [prompt], [answer] = events_in(home, "prompt"), events_in(home, "answer")
    assert (prompt.reason, prompt.prompt_id) == ("after_exercise", answer.prompt_id)
    assert (answer.pain, answer.worry, answer.confidence) == (9, 2, 5)
    assert [(step.state, step.medium) for step in events_in(home, "prompt_step")] == [
        ("shown", "app")
    ]
    assert [(each.exercise, each.repetitions) for each in events_in(home, "exercise")] == [
        ("bend", 1)
    ]


def look_back_and_erase(window, home):
    window.go("Trends", "Pain")
    window.go("Move", "Replay a movement")
    window.until(lambda: events_in(home, "movement"), "bend after the exercise")
    window.go("Replay a movement", "Bend at")
    window.go(next(line for line in window.words().splitlines() if "Bend at" in line), "Play")
    window.tap("Play")
    window.until(lambda: window.evaluate("shell._top().figure.stance.lean_deg") > 30, "bend")
    window.go("Back", "Past movements")
    window.go("Back", "Look back")
    window.go("Settings", "Erase")
    window.go("Erase", "Everything")
    window.go("Everything", "cannot be undone")
    window.go("Erase for good", "Done")
    assert events_in(home, "answer") == []
    window.tap("Done")
    window.go("Today", "Your exercises")
    assert "Done for today" not in window.words()


def see_a_fall_through(window, home, carer=None):
    window.see("Are you OK?")
    window.see("Nobody will be told")
    window.go("I need help", "You have asked for help")
    window.see("Nobody has been reached")
    if carer:
        acknowledge = "--pairing", carer, "--home", home.with_name("carer"), "--acknowledge"
        assert run("lissom", "watch", *acknowledge).returncode == 0
        window.see("Your contact has seen the alert")
        window.tap("I need help")
        window.until(lambda: not window.evaluate("shell.link.waiting"), "call again")
        window.see("Nobody has been reached")
    window.say_ok("Take your time")
    assert ("may have had an alert" in window.words()) == bool(carer)
    calls = ["escalated"] * (2 if carer else 1)
    assert [check.state for check in events_in(home, "fall_check")] == ["open", *calls, "ok"]
    window.go("No, a false alarm", "Noted as a false alarm")
    assert [label.false_alarm for label in events_in(home, "fall_label")] == [True]


def download(pairing, folder):
    (downloads := folder / "window" / "Downloads").mkdir(parents=True)
    pairing.rename(downloads / "Clinic.Pairing.JSON")


def local_day(folder, files):
    home = folder / "home"
    write_plan(home)
    download(files.home, folder)
    with (
        wearing(folder, bending()) as radio,
        open_app(folder, "--home", home, environment=radio) as window,
    ):
        window.go("Get started", "Movella")
        window.go("Movella DOT", "Seen from behind")
        window.go("Use this sensor", "Connected")
        calibrate_and_test_the_sound(window)
        window.go("Clinic.Pairing.JSON", "Share with the study?")
        assert home_pairing(home) is None
        window.go("Join", "You have joined a study")
        window.go("Next", "What is stored")
        exercise_and_check_in(window, home)
    assert home_pairing(home)
    assert [sensor.address for sensor in load_settings(home).sensors] == [BACK]
    assert load_preferences(home / "companion").set_up


def local_fall(folder, _):
    """It comes before the first run has been gone through."""
    home = folder / "home"
    save_sensors(home, [SENSOR])
    with (
        wearing(folder, falling()) as radio,
        open_app(folder, "--home", home, environment=radio) as window,
    ):
        see_a_fall_through(window, home)
        window.see("Welcome")


@contextmanager
def box_running(folder, home, wearer):
    with wearing(folder, wearer) as radio:
        command = typed("lissom", "run", "--json", "--home", home)
        with subprocess.Popen(command, env=os.environ | radio, stdout=subprocess.DEVNULL) as agent:
            try:
                yield
            finally:
                agent.kill()


@contextmanager
def app_and_box(folder, files, *arguments):
    """An open app, and the home of the box that it is paired with."""
    home = folder / "box"
    write_plan(home)
    save_sensors(home, [SENSOR])
    assert run("lissom", "pair", files.home, "--home", home).returncode == 0
    with open_app(folder, "--home", folder / "phone", *arguments, size=PANEL) as window:
        yield window, home


def remote_day(folder, files):
    download(files.companion, folder)
    with app_and_box(folder, files) as (window, home), box_running(folder, home, bending()):
        usual_volume = load_settings(home).sound.volume
        window.tap("Get started")
        for _ in range(2):
            window.tap("Skip for now")
        window.tap("Next")
        window.go("Clinic.Pairing.JSON", "Use your Lissom box?")
        window.go("Use the box", "now uses your box")
        window.go("Get started", "Connected")
        calibrate_and_test_the_sound(window)
        exercise_and_check_in(window, home)
        assert load_settings(home).sound.volume < usual_volume
        look_back_and_erase(window, home)
        window.go("Settings", "In use")
        window.go("Lissom box", "This app uses your box")
        window.go("Stop using the box", "Keep it")
        window.go("Stop", "I have a Lissom box")
        window.go("Get started", "Switch your sensor on")
    assert not list(folder.glob("phone/**/pairing.json"))


def remote_fall(folder, files):
    """With an answer that was given while the box was off."""
    save_preferences(folder / "phone" / "companion" / "box", Preferences(set_up=True))
    with app_and_box(folder, files, "--pairing", files.companion) as (window, home):
        window.go("How I feel", "Question 1")
        window.go("3", "Question 2")
        window.go("Pass", "Question 3")
        window.go("Pass", "Your answer is waiting")
        window.go("Done", "1 answer is waiting")
        with box_running(folder, home, falling()):
            see_a_fall_through(window, home, files.carer)
            window.see_no("answer is waiting")
            assert [answer.pain for answer in events_in(home, "answer")] == [3]
        window.see("This may be out of date")


def enrolled(broker):
    home = broker.enrol("home")
    home_id = load_pairing(home).home_id
    carer = broker.enrol("carer", home_id, name=f"carer-{home_id}")
    return SimpleNamespace(home=home, companion=broker.enrol("companion", home_id), carer=carer)


STORIES = (local_day, local_fall, remote_day, remote_fall)


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    """All at once, since each mostly waits for its wearer to move."""
    with study_broker(tmp_path_factory.mktemp("study")) as broker, ThreadPoolExecutor() as pool:
        files = {story: enrolled(broker) for story in STORIES}
        yield {
            story: pool.submit(story, tmp_path_factory.mktemp(story.__name__), files[story])
            for story in STORIES
        }


@pytest.mark.parametrize("story", STORIES)
def test_a_first_run_an_exercise_a_prompt_and_a_fall_in_both_forms(endings, story):
    endings[story].result()
