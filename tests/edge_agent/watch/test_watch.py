"""`lissom watch` and `lissom test-alert` as typed, with a study's broker and Apprise."""

import os
import pty
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from edge_agent.live.control import ask_status, connect
from edge_agent.messages.commands import ImOk, NeedHelp
from edge_agent.store import read_events
from edge_agent.sync.pairing import load_pairing
from edge_agent.watch.folder import WatchFolder
from edge_agent.watch.watcher import Watcher
from firmware_bridge.simulator import Wearer
from firmware_bridge.virtual import VirtualRadio, VirtualSensor
from tests.edge_agent.sync.household import house
from tests.helpers import json_lines, run, typed, wait_for, write_plain

BACK = "D4:22:CD:00:00:01"


@pytest.fixture
def home(broker, tmp_path, models):
    file = broker.enrol("home")
    pairing = load_pairing(file)
    with house(tmp_path / "home", pairing.home_id, models) as made, made.online(pairing.access):
        made.pairing_file = file
        yield made


def test_from_a_virtual_sensor_to_a_person_and_back(broker, carer, tmp_path):
    folder, pairing = tmp_path / "home", broker.enrol("home")
    (kin := carer("kin")).start("--json")
    assert run("lissom", "pair", pairing, "--home", folder).returncode == 0
    fall = write_plain(tmp_path / "fall.csv", Wearer().stand(3).fall().lie(60).record()[0])
    command = typed("lissom", "run", "--home", folder, "--sensor", f"lower_back={BACK}")

    def situation():
        return ask_status(folder)["situation"]

    with (
        VirtualRadio([VirtualSensor("movella", BACK, recording=fall)]) as radio,
        subprocess.Popen(command, env=os.environ | radio.environment) as agent,
    ):
        try:
            wait_for(lambda: ask_status(folder))
            wait_for(lambda: situation()["alerts_someone"])
            [fallen] = wait_for(lambda: situation()["falls"])
            with connect(folder) as wearer:
                wearer.command(NeedHelp("help", fallen["fall_id"]))
            wait_for(lambda: kin.pager.got("they have asked for help"))
            assert not situation()["falls"][0]["reached"]
            assert kin.watch("--acknowledge").stdout.startswith("Alert 1 is acknowledged")
            assert situation()["falls"][0]["reached"]
            wait_for(lambda: [each.event.carer for each in read_events(folder, ["reached"])])
            with connect(folder) as wearer:
                wearer.command(ImOk("ok", fallen["fall_id"]))
            wait_for(lambda: kin.pager.got("I'm OK"))
        finally:
            agent.kill()
    wait_for(lambda: kin.latest("home")["state"] == "lost")
    assert kin.latest("home")["stale"]
    assert kin.latest("home")["batteries"]


def test_an_alert_outlives_a_failing_notifier_a_killed_watch_and_a_dead_broker(broker, carer, home):
    kin, other = carer("kin", home.id), carer("other")
    kin.pager.code = 500
    watch = kin.start("--json")
    home.say(NeedHelp, home.fall())
    wait_for(lambda: kin.latest("notifier").get("problem") and kin.latest("alert"))
    assert not home.presence.someone_is_watching
    other.start("--json", "--repeat-every", 0.01)
    wait_for(lambda: len(other.pager.got("a fall")) > 1 and home.presence.someone_is_watching)
    assert "hush" not in kin.log.read_text() + (kin.folder / "watch/state.json").read_text()

    watch.kill()
    watch.wait()
    broker.kill()
    kin.pager.code = 200
    kin.start("--json")
    wait_for(lambda: kin.pager.got("a fall") and other.latest("home")["stale"])
    assert not other.latest("watch")["connected"]
    assert not home.presence.someone_is_watching
    (kin.folder / "watch/acknowledge-1").touch()
    wait_for(lambda: kin.latest("alert").get("awaits_home"))

    broker.start()
    wait_for(lambda: other.latest("alert")["acknowledged_by"] == "kin")
    assert [event.carer for event in wait_for(lambda: home.stored("reached"))] == ["kin"]


def test_a_watch_that_cannot_print_notifies_and_lets_a_revoked_home_go(broker, carer, home):
    kin = carer("kin", home.id)
    with Path("/dev/full").open("w") as full:
        watch = kin.start(stdout=full)
    home.say(NeedHelp, home.fall())
    wait_for(lambda: kin.pager.got("asked for help"))
    broker.revoke(home.id)
    wait_for(lambda: WatchFolder(kin.folder).load().left == {home.id})
    watch.terminate()
    assert watch.wait(30) == 0
    again = Watcher(home.session.access, WatchFolder(kin.folder), carer="kin", home_ids=[home.id])
    with again.running():
        assert again.view.homes == []


def test_once_and_acknowledge_need_no_running_watch(broker, carer, home):
    kin = carer("kin")
    assert kin.watch("--name", f"{home.id}=[red]Flat 2").returncode == 0
    home.say(NeedHelp, home.fall())
    [row] = [r for r in json_lines(kin.watch("--once", "--json").stdout) if r["kind"] == "home"]
    assert (row["name"], row["stale"], row["open_falls"]) == ("[red]Flat 2", False, 1)
    assert "[red]Flat 2: a fall" in kin.watch("--acknowledge").stdout
    assert home.monitor.situation.falls[0].reached
    assert kin.pager.bodies == []
    broker.kill()
    cut_off = kin.watch("--once")
    assert (cut_off.returncode, cut_off.stderr.count("\n")) == (1, 1)
    assert cut_off.stdout.startswith("NOT CONNECTED")
    assert "not known" in cut_off.stdout
    assert "battery (81%)" in cut_off.stdout


def test_once_says_so_in_a_pipe_when_there_is_no_home(carer):
    assert "No home has been heard of" in carer("kin").watch("--once").stdout


def test_a_test_alert_passes_only_when_a_person_presses_the_key(carer, home):
    arguments = ["test-alert", "--pairing", home.pairing_file, "--home", home.home]
    alone = run("lissom", *arguments, "--wait", 0.02)
    assert alone.returncode == 1
    assert "Nobody acknowledged" in alone.stderr or "No test alert was sent" in alone.stderr

    kin, (keyboard, terminal), screen = carer("kin"), pty.openpty(), bytearray()

    def read_screen():
        with suppress(OSError):
            while shown := os.read(keyboard, 65536):
                screen.extend(shown)

    kin.environment |= {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"}
    watch = kin.start(stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    threading.Thread(target=read_screen, daemon=True).start()
    connection = wait_for(lambda: home.session._connection)
    with subprocess.Popen(typed("lissom", *arguments, "--wait", 1), stdout=subprocess.PIPE) as test:
        wait_for(lambda: b"Press A" in screen and b"Notifications sent: 1" in screen)
        assert test.poll() is None
        wait_for(
            lambda: time.sleep(1.2) or (os.write(keyboard, b"a") and b"Acknowledged" in screen)
        )
        assert b"A person has acknowledged it: kin" in test.stdout.read()
    assert test.returncode == 0
    assert kin.pager.got("nobody has fallen")
    assert home.session._connection is connection
    assert home.stored("fall_check") == home.stored("reached") == []
    assert b"1 open" not in screen

    wait_for(lambda: home.presence.someone_is_watching)
    watch.send_signal(signal.SIGINT)
    assert watch.wait(30) == 0
    wait_for(lambda: not home.presence.someone_is_watching)
    os.close(keyboard)
