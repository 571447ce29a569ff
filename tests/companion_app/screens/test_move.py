"""Move, clicked through in a real window. The end-to-end tests do it against a real agent."""

import numpy as np
import pytest

from tests.companion_app.screens.gym import stage
from tests.companion_app.window import PANEL, PHONE


def sent(window):
    return window.evaluate("[vars(c) | {'kind': c.kind} for c in shell.link.sent]")


def kinds(window):
    return [command["kind"] for command in sent(window)]


def figure(window, what):
    return window.evaluate(f"shell._top().figure.{what}")


def leans(window, angle_deg):
    window.until(lambda: abs(figure(window, "stance.lean_deg") - angle_deg) < 0.1, "lean")


def begin(window, exercise, instruction="go"):
    window.evaluate(f"shell.show_tab('move').choose('{exercise}')")
    window.tap("Start")
    stage(window, f"step('{exercise}', '{instruction}')")


def test_an_exercise_from_its_anchors_to_its_summary(gym):
    for words in ("Move", "Forward reach", "Music", "Start"):
        gym.tap(words)
    assert [(c["exercise"], c["sound"]) for c in sent(gym)] == [("forward_reach", "music")]
    stage(gym, "step('forward_reach', 'comfortable')", "lean(25)")
    leans(gym, 25)
    gym.see("Step 2: Comfortable")
    assert gym.faults() == []
    gym.tap("This is comfortable")
    assert kinds(gym)[1:] == ["set_anchor"]
    stage(gym, "lean(10, 25, 40)", "repeat(2)")  # the step that says "go" was missed
    gym.see("2 of 5")
    assert figure(gym, "anchors") == {"1": 0, "2": 25, "3": 40}
    assert gym.evaluate("shell.link.frames_wanted")
    stage(gym, "finish(5, 25, 40)")
    gym.see("That was 5 of 5.")
    assert "40°" in gym.words()
    assert not gym.evaluate("shell.link.frames_wanted")
    gym.go("Done", "Today's plan")


def test_a_line_is_as_heavy_as_its_share_of_attention(gym):
    def ink_behind_the_hips(share):
        stage(gym, f"lean(0, 25, 40, trunk_rise={share})")
        gym.until(lambda: abs(figure(gym, "shares.get('trunk_rise', 9)") - share) < 0.01)
        left, top, right, bottom = map(round, gym.find("Figure")["box"])
        patch = gym.pixels()[(top + bottom) // 2 + 20 : bottom, left : (left + right) // 2]
        return (np.abs(patch - [0x44, 0x47, 0x9A]).sum(axis=2) < 60).sum()

    begin(gym, "bend")
    thin, middling, thick = map(ink_behind_the_hips, (0.1, 0.45, 0.8))
    assert 0 < thin < middling / 2
    assert (thick - middling) / (middling - thin) == pytest.approx(1, abs=0.3)
    assert "Thigh" not in gym.words()  # which has no sensor


def test_the_count_outlasts_a_lost_sensor_and_going_back_stops(gym):
    begin(gym, "sit_to_stand")
    assert sent(gym)[0]["sound"] is None  # left to the plan
    stage(gym, "lean(20)", "repeat(1)", "status.update(monitoring=False)")
    gym.see("Waiting for your sensor")
    assert "1 of 5" in gym.words()
    assert figure(gym, "faded")
    gym.key("Escape")
    gym.see("Stopped there")
    assert kinds(gym)[1:] == ["stop_exercise"]
    stage(gym, "finish(2)")
    gym.see("You did 2")


def test_the_figure_rises_with_a_repetition_and_sits_at_the_next_lean(gym):
    def seated_after(*steps):
        stage(gym, *steps)
        gym.settle()
        return gym.evaluate("shell._top().progress.stance.seated")

    gym.evaluate("shell.show_tab('move').choose('sit_to_stand')")
    gym.tap("Start")
    assert seated_after("step('sit_to_stand', 'go')", "lean(2)", "lean(35)")
    assert not seated_after("repeat(1)", "lean(20)", "lean(3)")
    assert seated_after("lean(25)", "lean(0)")


def test_out_of_touch_it_neither_starts_nor_claims_to_have_stopped(gym):
    begin(gym, "one_leg")
    stage(gym, "lean(2, hold_left_s=6.2)")
    gym.see("7 s")
    stage(gym, "is_stale = True")
    gym.see("The figure cannot follow you")
    gym.go("Stop", "has not heard you stop")
    gym.tap("Done")
    gym.go("Bend", "as soon as Lissom answers")
    assert "Start" not in gym.words().split("\n")


def test_an_exercise_under_way_is_joined_and_its_missed_end_is_noticed(gym):
    stage(gym, "stage(exercise='bend')")
    gym.tap("Move")
    gym.tap("Go back to it")
    stage(gym, "lean(30, 25, 40)")
    gym.see("Today's maximum")
    assert "of 5" not in gym.words()  # the count is not known, and is not nought
    stage(gym, "stage(exercise=None)")
    gym.see("Stopped there")
    assert sent(gym) == []


def test_anchors_from_earlier_can_be_chosen_again(gym):
    begin(gym, "bend")
    stage(gym, "lean(0, 25, 40)")
    gym.tap("Choose how far again")
    assert sent(gym)[-1]["new_anchors"]
    stage(gym, "finish(0, 25, 40)", "step('bend', 'stand')")  # the old one's end is not this one's
    gym.see("Step 1: Standing")


def test_a_fall_leaves_no_praise_to_come_back_to(gym):
    begin(gym, "bend")
    stage(gym, "finish(5, 25, 40)")
    gym.see("Well done")
    stage(gym, "fall()")
    gym.see("Today's plan")


def test_a_replay_scrubs_runs_both_ways_and_ends_its_music(gym):
    def heard():
        asked = "[r.focus and r.focus.t for r in shell.link.asked if hasattr(r, 'focus')]"
        return gym.evaluate(asked)

    def share():
        return gym.evaluate("shell._top().scrubber.share")

    gym.tap("Move")
    gym.go("Replay a movement", "more careful than your usual")
    gym.evaluate("setattr(shell.link, 'is_stale', True)")
    gym.tap(next(line for line in gym.words().split("\n") if line.startswith("Walk at")))
    gym.see("Not just now")
    gym.evaluate("setattr(shell.link, 'is_stale', False)")
    gym.tap("Try again")
    gym.tap("Slow")
    assert heard() == []
    left, top, right, bottom = gym.find("Place in the movement")["box"]
    y, middle = round((top + bottom) / 2), round((left + right) / 2)
    gym.xdotool("mousemove", round(left + 40), y, "mousedown", 1)
    gym.until(lambda: share() > 0, "take hold")
    gym.xdotool("mousemove", middle, y - 80, "mouseup", 1)  # a thumb strays from the track
    leans(gym, 6)
    assert share() == pytest.approx(0.5, abs=0.01)
    gym.until(lambda: len(heard()) > 1, "hold the music")
    assert heard()[-1] == pytest.approx(gym.evaluate("shell._top().t"), abs=0.05)
    gym.tap("Normal")
    gym.tap("Backwards")
    gym.until(lambda: share() == 0 and heard()[-1] is None, "reach the start")
    gym.tap("Silent")
    asked = len(heard())
    gym.tap("Play")
    gym.until(lambda: share() == 1, "reach the end")
    assert len(heard()) == asked


def test_the_figure_keeps_to_its_card_however_it_stands(gym):
    code = """import random
from companion_app.screens.move.body import Body, Stance
from companion_app.screens.move.figure import SPAN_WITH_ARC
draw = random.Random(6).uniform
bodies = [Body(Stance(draw(-60, 200), reaching=draw(0, 1))) for _ in range(200)]
[(p.real, p.imag) for b in bodies for s in b.shapes().values() for p in s.points], SPAN_WITH_ARC"""
    points, (left, right, top) = gym.evaluate(code)
    assert np.all((np.min(points, axis=0) > (left, 0)) & (np.max(points, axis=0) < (right, top)))


@pytest.mark.parametrize(("size", "dark"), [(PHONE, True), (PANEL, False)])
def test_nothing_is_clipped_or_faint_at_the_largest_text(gym, size, dark):
    gym.look(size, dark, 1.5)
    gym.evaluate("shell.show_tab('move').choose('forward_reach')")
    faults = gym.faults()
    gym.tap("Start")
    stage(gym, "step('forward_reach', 'go')", "lean(20, 25, 40)")
    gym.see("Choose how far again")
    assert faults + gym.faults() == []
