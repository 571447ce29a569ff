"""What the wearer types, with and without a running agent."""

import json
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from edge_agent.cli import wearer_talk
from edge_agent.live.attach import in_background
from edge_agent.live.control import ask_status
from edge_agent.live.runner import LiveAgent
from edge_agent.settings import SensorSettings, plan_path, save_sensors
from edge_agent.store import Store
from firmware_bridge.simulator import Wearer
from firmware_bridge.virtual import VirtualSensor
from tests.companion_app.link.users import FallingPhone
from tests.helpers import events_in, run, typed, wait_for, write_plain

BACK = "D4:22:CD:00:00:01"


def test_an_open_fall_check_survives_a_kill_and_a_lost_sensor_until_it_is_answered(kit, tmp_path):
    fall = write_plain(tmp_path / "fall.csv", Wearer().stand(4).fall().lie(4).record()[0])
    kit = kit(VirtualSensor("movella", BACK, recording=fall))
    assert "Muted until" in kit.lissom("mute", 30).stdout
    agent = kit.start("--sensor", f"lower_back={BACK}")
    wait_for(lambda: kit.status()["situation"]["falls"] and events_in(kit.home, "fall_check"))
    agent.send_signal(signal.SIGKILL)
    agent.wait()
    kit.radio.inject("out_of_range", BACK, seconds=600)
    assert "still open" in kit.lissom("status").stdout
    assert "still open" in kit.lissom("bad-day").stdout
    assert [check.state for check in events_in(kit.home, "fall_check")] == ["open"]

    kit.start("--sensor", f"lower_back={BACK}")
    shown = kit.lissom("status").stdout
    assert shown.startswith("Are you OK?")
    assert "alerts nobody" in shown
    assert json.loads(kit.lissom("status", "--json").stdout)["situation"]["muted_until"]
    assert "cannot reach anyone" in kit.lissom("help-me").stdout
    wait_for(lambda: events_in(kit.home, "fall_check")[-1].called_for_help)
    assert kit.lissom("ok").stdout.startswith("Good.")
    wait_for(lambda: events_in(kit.home, "fall_check")[-1].state == "ok")
    assert not kit.status()["situation"]["falls"]

    assert "marked as a false alarm" in kit.lissom("ok", "--false-alarm").stdout
    [label] = events_in(kit.home, "fall_label")
    assert (label.false_alarm, label.fall_id) == (
        True,
        events_in(kit.home, "fall_check")[0].fall_id,
    )


def test_the_plan_is_recorded_and_help_is_taken_with_no_room_to_print_or_save(kit, tmp_path):
    fall = write_plain(tmp_path / "fall.csv", Wearer().stand(3).fall().lie(60).record()[0])
    kit = kit(VirtualSensor("movella", BACK, recording=fall))
    command = typed("lissom", "run", "--sensor", f"lower_back={BACK}")
    with (
        Path("/dev/full").open("w") as full,
        subprocess.Popen(command, env=kit.environment, stdout=full, stderr=full) as agent,
    ):
        try:
            wait_for(lambda: kit.status() and events_in(kit.home, "doses"))
            plan_path(kit.home).write_text('goal = "My own words"\n[[exercises]]\nname = "bend"')
            wait_for(
                lambda: events_in(kit.home, "doses")[1:] and kit.status()["situation"]["falls"]
            )
            resource.prlimit(agent.pid, resource.RLIMIT_FSIZE, (0, 0))
            assert kit.lissom("help-me").stdout.startswith("You have asked for help")
            assert kit.lissom("ok").stdout.startswith("Good.")
            assert wait_for(lambda: kit.status()["problems"])
        finally:
            agent.kill()
    assert [each.exercises for each in events_in(kit.home, "doses")] == [(), ("bend",)]
    assert "My own words" not in kit.lissom("export").stdout


def test_help_is_found_for_a_closed_fall_that_a_full_disk_never_held(tmp_path, monkeypatch):
    save_sensors(tmp_path, [SensorSettings(address="phone", make="phone", placement="lower_back")])
    monkeypatch.setattr(Store, "commit", lambda *_: [])
    with in_background(LiveAgent(tmp_path, sources=[FallingPhone()])):
        wait_for(lambda: ask_status(tmp_path)["situation"]["falls"])
        wearer_talk.im_ok(tmp_path)
        assert events_in(tmp_path, "fall_check") == []
        wearer_talk.help_me(tmp_path)
        assert ask_status(tmp_path)["situation"]["falls"][0]["called_for_help"]


def test_the_wearer_can_report_at_any_time_and_a_very_high_rating_brings_the_advice(tmp_path):
    plan_path(tmp_path).write_text('urgent_care = "Ring [bold]the desk[/bold]."\n')
    asked = run("lissom", "answer", "--home", tmp_path, input="11\n3\n\n 7\n=1+1\n")
    assert "from 0 to 10" in asked.stdout
    assert "nobody reads them" in asked.stdout
    assert "the desk" not in asked.stdout
    high = run("lissom", "answer", "--pain", 10, "--home", tmp_path)
    assert "Ring [bold]the desk[/bold]." in high.stdout
    assert "nothing was saved" in run("lissom", "answer", "--home", tmp_path, input="\n" * 4).stdout
    answers = [(a.pain, a.worry, a.confidence, a.note) for a in events_in(tmp_path, "answer")]
    assert answers == [(3, None, 7, "=1+1"), (10, None, None, "")]


def test_ratings_are_kept_when_the_input_ends_before_the_note(tmp_path):
    run("lissom", "answer", "--home", tmp_path, input="4\n2\n")
    assert [(a.pain, a.worry) for a in events_in(tmp_path, "answer")] == [(4, 2)]


def test_a_broken_plan_gives_way_to_the_last_good_one_and_a_deleted_one_to_the_default(tmp_path):
    def advice():
        return run("lissom", "answer", "--pain", 10, "--home", tmp_path).stdout

    plan_path(tmp_path).write_text('urgent_care = "Ring the desk."\n')
    assert "the desk" in advice()
    plan_path(tmp_path).write_text("urgent_care = \n")
    assert "the desk" in advice()
    plan_path(tmp_path).unlink()
    assert "the desk" not in advice()


def test_a_bad_day_can_be_set_with_no_agent_running(tmp_path):
    for arguments in ([], ["--off"]):
        assert run("lissom", "bad-day", *arguments, "--home", tmp_path).returncode == 0
    assert [event.on for event in events_in(tmp_path, "bad_day")] == [True, False]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["answer", "--pain", 11], "from 0 to 10"),
        (["answer", "--snooze"], "No question is waiting"),
        (["answer", "--note", "x" * 2001], "at most 2000"),
        (["music"], "not running"),
        (["run", "--seconds", "nan"], "not a number"),
        (["help-me"], "only after a fall"),
    ],
)
def test_a_mistake_gives_one_line(tmp_path, arguments, words):
    result = run("lissom", *arguments, "--home", tmp_path)
    assert result.returncode
    assert len(result.stderr.splitlines()) == 1
    assert words in result.stderr
