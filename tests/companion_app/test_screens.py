"""The awkward moments, which a staged link brings about at will."""

import time

import pytest

from companion_app.preferences import FILE_NAME, Preferences, load_preferences
from companion_app.second_tap import PAUSE_S, SecondTap
from tests.companion_app.staged import ADVICE, MARKUP
from tests.companion_app.tour import PROMPT, as_new, open_staged_app, stage, stage_cue, stage_fall
from tests.companion_app.window import PANEL
from tests.helpers import wait_for


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("screens")


@pytest.fixture(scope="module")
def _window(folder):
    with open_staged_app(folder) as opened:
        yield opened


@pytest.fixture
def window(_window):
    return as_new(_window)


def sent(window, kind):
    return window.evaluate(f"[asdict(c) for c in link.sent if c.kind == {kind!r}]")


def asked(window, name):
    return window.evaluate(f"[asdict(r) for r in link.asked if type(r).__name__ == {name!r}]")


def test_a_fall_takes_over_the_first_run_and_promises_only_what_is_so(tmp_path):
    with open_staged_app(tmp_path, set_up=False) as window:
        window.go("Get started", "Nearby")
        window.go("Next", "Start")
        window.go("Start", "Stand tall")
        stage_fall(window)
        window.see("Nobody will be told")
        window.find("42")  # by the agent's clock, which is a day out
        assert sent(window, "calibrate")[-1]["cancel"]
        window.key("Escape")
        stage(window, "link.stage(alerts_someone=True)")
        window.see("Nobody has been told yet")

        stage(window, "link.is_stale = True")
        window.see("cannot tell if anyone knows")
        assert "seconds" not in window.words()
        window.say_ok("Sending")
        stage(
            window,
            "from companion_app.link import Result",
            "link.inbox.append(Result(link.waiting.pop(), 'unconfirmed'))",
        )
        window.see("did not get through")
        window.go("I need help", "Your call has not got through")
        window.go("Put this aside", "Step 2 of 5")
        stage(window, "link.is_stale = False", "link.deliver()")
        stage_fall(window, escalated=True, called_for_help=True)
        window.see("Nobody has been reached yet")
        stage_fall(window, escalated=True, called_for_help=True, reached=True)
        window.see("Your contact has seen the alert")

        stage(window, "deliver, link.deliver = link.deliver, list")
        window.say_ok("Sending")
        stage(window, "link.stage(falls=[])")
        assert "Take your time" not in window.words()
        stage(window, "deliver()")
        window.see("Take your time")
        assert "may have had an alert" in window.words()
        window.go("Close", "Step 2 of 5")


def test_a_fall_can_be_called_a_false_alarm_later_from_today(window):
    stage_fall(window)
    stage(window, "link.stage(falls=[])")
    window.see("The check has closed")
    window.go("Close", "Was it a false alarm?")
    window.go("Was it a false alarm?", "Did you fall?")
    window.go("No, a false alarm", "Noted as a false alarm")
    assert [(c["fall_id"], c["false_alarm"]) for c in sent(window, "label_fall")] == [("f1", True)]
    window.see_no("Was it a false alarm?")


def test_a_fall_that_the_app_never_showed_can_be_labelled_or_called_about(window):
    falls = "[requests.ClosedFall(f'f{n}', t - n, t - n + 9) for n in (60, 90_000)]"
    today = "link.replies[requests.GetToday]"
    stage(
        window,
        "t = link.status['t']",
        f"{today} = replace({today}, unlabelled_falls={falls})",
        "shell.today.doubt()",
    )
    window.go("Was it a false alarm?", "Did you fall?")  # the earlier
    assert "I need help" not in window.words()
    window.go("Yes, I fell", "Noted as a fall")
    assert [(c["fall_id"], c["false_alarm"]) for c in sent(window, "label_fall")] == [
        ("f90000", False)
    ]
    window.go("Was it a false alarm?", "Did you fall?")
    window.go("I need help", "Lissom is not calling anyone")  # it was taken, and opened no check
    assert [c["fall_id"] for c in sent(window, "need_help")] == ["f60"]


def test_a_second_fall_raises_the_window_and_takes_no_tap_that_was_on_its_way(window):
    stage_fall(window)
    x, y = window.middle("I need help")
    stage(window, "link.stage(falls=[])")
    window.see("The check has closed")
    stage(
        window,
        "from unittest.mock import patch",
        "from kivy.core.window import Window",
        "shell.set_paused(True)",
        "link.stage(falls=[{'fall_id': 'f2', 'escalated': False, 'deadline': 0}])",
        "with patch('companion_app.shell.STARTLE_S', 600), patch.object(Window, 'restore') as up:",
        "    shell.follow_status()",
        "shell.set_paused(False)",
        "shell.ignore_taps(0)",
    )
    window.click(x, y)
    assert (window.evaluate("up.called"), sent(window, "need_help")) == (True, [])
    stage(window, "shell._deaf_until_s -= 600")
    window.click(x, y)
    assert [c["fall_id"] for c in sent(window, "need_help")] == ["f2"]


def test_no_press_hold_or_rub_says_that_the_wearer_is_ok_and_help_stays_one_tap(window):
    def after_a_pause(x, y):
        time.sleep(PAUSE_S)
        window.click(x, y)

    stage_fall(window)
    ok, call = window.middle("I'm OK"), window.middle("I need help")
    window.go("I'm OK", "One more tap")
    sure = window.middle("Yes, I'm OK")
    assert (window.middle("I need help"), ok[1] - sure[1] > 140) == (call, True)
    after_a_pause(*ok)  # the same place again
    window.see("Are you OK?")
    after_a_pause(*sure)
    window.xdotool("mousemove", *ok, "mousedown", 1, "sleep", 1, "mousemove", *sure, "mouseup", 1)
    window.settle()

    window.go("I'm OK", "One more tap")
    stage(
        window,
        "from kivy.base import EventLoop",
        "from types import SimpleNamespace",
        "EventLoop.touches.append(hip := SimpleNamespace(is_touch=True, pos=(9, 600)))",
    )
    after_a_pause(*sure)
    window.see("Something else is touching")
    stage(window, "EventLoop.touches.remove(hip)")
    window.click(*call)
    assert (len(sent(window, "need_help")), sent(window, "im_ok")) == (1, [])
    window.say_ok("Are you OK?")
    assert len(sent(window, "im_ok")) == 1


def test_the_second_tap_forgives_a_bounce_and_not_a_flurry_or_a_long_wait():
    def says_ok(*touches):
        """Each is its time after the first tap, and whether it is on the target."""
        second = SecondTap()
        second.expect(0)
        for at_s, on_target in touches:
            second.pressed(at_s, on_target=on_target, alone=True)
            second.lifted(at_s + 0.05)
            if second.counts(at_s + 0.05):
                return True
        return False

    assert says_ok((1, True))
    assert says_ok((0.1, False), (0.3, False), (12, True))
    assert says_ok((0.2, True), (1, True))
    assert not says_ok(*((0.3 * n, n % 2 == 0) for n in range(1, 60)))
    assert not says_ok((1, False), (2, True))
    assert not says_ok((25, True))


def test_a_slow_call_for_help_outlasts_the_countdown_and_a_full_disk(window):
    stage(window, "link.stage(alerts_someone=True)", "link.deliver = list")  # nothing is saved
    stage_fall(window)
    window.until(lambda: window.evaluate("shell.takes_taps"))
    window.xdotool("mousemove", *window.middle("I need help"), "mousedown", 1)
    window.settle()
    stage_fall(window, escalated=True)
    window.see("Nobody has been reached yet")
    window.xdotool("mouseup", 1)
    window.see("Sending your call for help")

    stage_fall(window, escalated=True, called_for_help=True, reopened=1)
    window.see("Nobody has been reached yet")
    stage_fall(window, escalated=True, called_for_help=True, reopened=1, reached=True)
    window.see("Your contact has seen the alert")
    window.go("I need help", "Sending your call for help")
    assert len(sent(window, "need_help")) == 2
    stage_fall(window, escalated=True, called_for_help=True, reopened=2)
    stage(window, "link.stage(falls=[])")
    window.go("Close", "How I feel")


def test_a_contact_is_promised_only_while_a_fall_would_be_noticed(window):
    stage(window, "link.stage(alerts_someone=True)")
    window.see("will try your contact")
    stage(window, "link.status.update(monitoring=False, reason='flat_battery')")
    window.see("battery is flat")
    assert "Nobody would be told" in window.words()


def test_the_agents_problems_are_told_in_a_wearers_words(window):
    stage(window, "link.status['problems'] = ['Mend it, or run `lissom rollback pain`.']")
    window.see("needs a little attention")
    stage(window, "link.status['problem_kinds'] = ['storage']")
    window.see("Your record is not being saved")
    assert "rollback" not in window.words()


def test_a_careful_cue_can_be_corrected_even_out_of_touch(window):
    stage_cue(window)
    window.go("More careful than usual?", "Was Lissom right?")
    stage(window, "link.is_stale = True")
    window.go("No, as usual", "How I feel")
    assert "More careful" not in window.words()
    [label] = sent(window, "label_guarding")
    assert (label["movement_id"], label["careful"]) == ("m1", False)
    stage(window, "link.is_stale = False", "link.deliver()")
    window.see("Noted as your usual")


def test_a_day_that_cannot_be_read_is_not_blamed_on_the_link(window):
    stage(
        window,
        "from concurrent.futures import Future",
        "(refusal := Future()).set_exception(Exception('Lissom cannot read its records.'))",
        "link.ask = lambda _: refusal",
        "shell.forget_the_record()",
    )
    window.see("cannot read its records")
    assert "in touch" not in window.words()


def test_a_prompt_can_be_snoozed_skipped_corrected_and_answered_out_of_touch(window):
    stage(window, f"link.stage(prompt={PROMPT})")
    window.see("How is your pain right now?")
    assert [(c["prompt_id"], c["medium"]) for c in sent(window, "prompt_shown")] == [("p1", "app")]
    window.go("Later", "ask again in a while")
    stage(window, "link.stage(prompt=None)")
    stage(window, f"link.stage(prompt={PROMPT})")
    window.go("Skip", "How I feel")
    assert [c["how"] for c in sent(window, "put_off_prompt")] == ["snooze", "skip"]

    stage(window, f"link.stage(prompt={PROMPT | {'prompt_id': 'p2'}})")
    window.go("7", "Question 2")
    window.go("Back", "Question 1")
    window.go("0", "Question 2")
    window.go("Add a note", "Your note")
    window.type("[b]stiff")
    window.go("Keep this note", "Change your note")
    window.go("Pass", "Question 3")
    stage(window, "link.is_stale = True")
    window.go("10", "Your answer is waiting")
    assert ADVICE in window.words()
    [answer] = sent(window, "answer")
    given = [answer[name] for name in ("prompt_id", "pain", "worry", "confidence", "note")]
    assert given == ["p2", 0, None, 10, "[b]stiff"]

    window.go("Done", "1 answer is waiting")
    shown = window.words()
    assert MARKUP in shown
    assert "Do not count on anyone" in shown
    assert not any(live in shown for live in ("Monitoring", "Walking", "Time for a check-in"))
    window.go("Mute", "cannot be changed just now")
    assert sent(window, "mute") == []
    stage(window, "link.is_stale = False", "link.deliver()")
    window.see_no("answer is waiting")


def test_a_check_in_that_is_left_half_done_is_sent_with_its_age(window):
    window.go("How I feel", "Question 1")
    window.go("4", "Question 2")
    stage(window, "shell._pages[-1]._touched_t -= 3600")
    window.see("How I feel")
    [answer] = sent(window, "answer")
    assert (answer["prompt_id"], answer["pain"], answer["worry"]) == (None, 4, None)
    assert answer["given_ago_s"] >= 3600


def test_a_note_is_not_lost_by_going_back_or_by_leaving_it(window):
    window.go("How I feel", "Question 1")
    window.go("Add a note", "Your note")
    window.type("sore")
    window.go("Keep this note", "Change your note")
    window.go("Back", "Thank you")
    window.go("Done", "How I feel")

    window.go("How I feel", "Question 1")
    window.go("4", "Question 2")
    window.go("Add a note", "Your note")
    window.type("stiff")
    window.look(PANEL, dark=True)
    stage(window, "shell._pages[-1]._touched_t -= 3600")
    window.see("How I feel")
    answers = [(c["pain"], c["note"], c["given_ago_s"] >= 3600) for c in sent(window, "answer")]
    assert answers == [(None, "sore", False), (4, "stiff", True)]


def test_settings_reach_the_agent_and_erasing_asks_first(window, folder):
    window.go("Settings", "Volume 60%")
    x, y = map(round, window.find("Check-ins")["box"][:2])
    window.xdotool("mousemove", x, y, "mousedown", 1, "sleep", 0.5)  # a slow swipe, from a button
    for step in (("mousemove", x, y - 60), ("mousemove", x, y - 120), ("mouseup", 1)):
        window.settle()
        window.xdotool(*step)
    window.until(lambda: window.find("Check-ins")["box"][1] < y, "scroll")
    window.go("Quiet hours", "Until")
    window.go("From: less", "21:30")
    stage(window, "link.is_stale = True")
    window.go("From: less", "out of reach")
    assert "21:00" not in window.words()
    stage(window, "link.is_stale = False")
    window.go("Done", "21:30 to 07:00")

    phone = "requests.SensorChoice('phone', 'phone')"
    stage(window, f"link.replies[requests.FindSensors] = requests.FoundSensors(({phone},), ())")
    window.go("Sensors", "82%")
    window.go("This phone", "take the place of the sensor")
    window.go("Use this sensor", "In use")
    assert [s["address"] for s in asked(window, "SetSensors")[-1]["sensors"]] == ["phone"]
    window.go("Done", "Calibrate")

    window.go("Save a copy", "Save now")
    window.go("Save now", "Your copy is saved")
    assert asked(window, "Export") == [{"folder": str(folder / "window" / "Downloads")}]  # none yet
    window.go("Done", "Calibrate")

    stage(window, "before = shell._tabs['today']")
    window.go("Erase", "Everything")
    window.go("Everything", "cannot be undone")
    window.go("Keep it", "The last 7 days")
    assert asked(window, "Erase") == []
    window.go("The last 7 days", "cannot be undone")
    window.go("Erase for good", "It is gone")
    assert asked(window, "Erase") == [{"everything": False, "days": 7}]
    assert window.evaluate("shell.today.value is None and before not in shell._tabs.values()")
    window.go("Done", "Calibrate")

    window.go("Appearance", "Size of text")
    before = window.find("Size of text")["widest_word"]
    window.tap("Largest")
    wait_for(lambda: load_preferences(folder / "home") == Preferences(True, False, 1.5))
    assert window.find("Size of text")["widest_word"] / before == pytest.approx(1.5, abs=0.1)


def test_old_screens_are_freed_while_the_window_is_still_and_not_as_new_ones_open(window):
    full = "gc.get_stats()[2]['collections']"
    stage(window, "import gc", "gc.collect()", f"before = {full}")
    stage(
        window,
        "for _ in range(12): shell._top().rebuild()",
        f"while_opening = {full} - before",
    )
    assert window.evaluate("while_opening") == 0
    window.until(lambda: window.evaluate(f"{full} > before"), "collect")


@pytest.mark.parametrize("saved", [b"", b"[1]", b"\xff", b'{"text_scale": 90, "dark": "no"}'])
def test_preferences_that_cannot_be_read_are_the_defaults(tmp_path, saved):
    (tmp_path / FILE_NAME).write_bytes(saved)
    assert load_preferences(tmp_path) == Preferences()


def test_a_broken_screen_ends_nothing_and_a_fall_still_takes_over(tmp_path):
    with open_staged_app(tmp_path) as window:
        stage(window, "from kivy.base import ExceptionManager as E", "E.handlers = HANDLERS")
        window.evaluate("setattr(shell.show_tab('today'), 'refresh', lambda: 1 / 0)")
        window.see("That did not work")
        stage_fall(window)
        window.see("Are you OK?")
