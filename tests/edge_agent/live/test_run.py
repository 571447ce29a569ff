"""`lissom run` and the commands around it, on unmodified bleak and virtual sensors."""

import json
import signal
import socket
import stat
import tempfile
import time
from contextlib import chdir

import pytest

from edge_agent.live.control import connect
from edge_agent.messages.commands import GiveAnswer
from edge_agent.settings import load_settings, settings_path
from edge_agent.store import Store, read_events, read_signal
from firmware_bridge.virtual import VirtualSensor
from tests.helpers import json_lines, run, wait_for

BACK, STRAP, NEIGHBOUR = (f"D4:22:CD:00:00:0{n}" for n in (1, 2, 3))


def test_setup_then_run_monitors_with_no_further_attention(kit):
    kit = kit(
        VirtualSensor("movella", BACK),
        VirtualSensor("polar-h10", STRAP),
        VirtualSensor("witmotion", NEIGHBOUR),
    )
    answers = {BACK: "elbow\nLower Back\n", STRAP: "chest\n", NEIGHBOUR: "\n"}
    in_order = [
        line["address"] for line in json_lines(kit.lissom("sensors", "scan", "--json").stdout)
    ]
    setup = kit.lissom("setup", input="".join(answers[address] for address in in_order) + "y\n")
    assert setup.returncode == 0, setup.stderr
    for words in ("Type one of the places", "knows how the sensors are worn", "alerts nobody"):
        assert words in setup.stdout
    saved = {(s.address, s.placement, s.make) for s in load_settings(kit.home).sensors}
    assert saved == {(BACK, "lower_back", "movella"), (STRAP, "chest", "polar-h10")}

    agent = kit.start()
    assert kit.wait_until(monitoring=True)["mounting"] != "assumed"
    wait_for(
        lambda: len(kit.printed("sensor")) == 2 and kit.status()["sensors"][1]["received"] > 400
    )
    shown = kit.lissom("status").stdout
    assert shown.startswith("Monitoring")
    assert "Polar H10" in shown

    second = kit.lissom("run", "--seconds", 1)
    assert (second.returncode, second.stdout) == (1, "")
    assert second.stderr.startswith("Error: Lissom is already writing")

    agent.send_signal(signal.SIGTERM)
    assert agent.wait(20) == 0
    seen = kit.radio.observe()
    assert not any(sensor.connected or sensor.streaming for sensor in seen.values())
    assert seen[NEIGHBOUR].connects == 0
    assert kit.lissom("status").stdout.startswith("Not monitoring: Lissom is not running")
    stored = list(read_events(kit.home))
    assert {each.origin for each in stored} == {"simulated"}
    assert stored[-1].event.reason == "stopped"
    assert abs(stored[-1].event.t - time.time()) < 60
    assert sum(map(len, read_signal(kit.home, "chest"))) > 300


def test_a_lost_link_and_a_flat_battery_read_as_not_monitoring_and_loss_is_counted(kit):
    kit = kit(VirtualSensor("movesense", BACK))
    kit.start("--sensor", f"lower_back={BACK.lower()}")
    kit.wait_until(monitoring=True)
    kit.radio.inject("drop_packets", BACK, share=0.2)
    wait_for(lambda: kit.status()["sensors"][0]["lost"] > 8)
    kit.radio.inject("out_of_range", BACK, seconds=600)
    assert kit.wait_until(reason="link_lost")["activity"] is None
    assert "out of range" in kit.lissom("status").stdout
    kit.radio.inject("mend", BACK)
    kit.radio.inject("battery", BACK, percent=1)
    kit.wait_until(monitoring=True)
    kit.radio.inject("flat_battery", BACK)
    kit.wait_until(reason="flat_battery")
    assert json.loads(kit.lissom("status", "--json").stdout)["monitoring"] is False

    reasons = [event["reason"] for event in kit.printed("monitoring")]
    assert "link_lost" in reasons
    assert reasons[-1] == "flat_battery"
    assert max(gap["end"] - gap["t"] for gap in kit.printed("gap")) > 2
    assert kit.printed("sensor")[-1]["lost"] > 8


def test_a_running_agent_follows_its_settings_takes_commands_and_feeds_the_watchdog(kit):
    kit = kit(VirtualSensor("witmotion", BACK), VirtualSensor("heart-rate", STRAP))
    assert kit.lissom("sensors", "add", f"lower_back={BACK}", "--make", "witmotion").returncode == 0
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        systemd.bind(f"{folder}/notify")
        systemd.settimeout(30)
        kit.environment["NOTIFY_SOCKET"] = f"{folder}/notify"
        kit.start()
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
    assert stat.S_IMODE((kit.home / "lissom.sock").stat().st_mode) == 0o600

    assert kit.lissom("sensors", "add", f"chest={STRAP}", "--make", "heart-rate").returncode == 0
    wait_for(lambda: [s["state"] for s in kit.status()["sensors"]] == ["streaming"] * 2)
    settings_path(kit.home).write_text("[sound]\nvolumme = 1\n")
    assert "volumme" in wait_for(lambda: kit.status()["problems"])[0]
    assert kit.status()["problem_kinds"] == ["files"]
    assert len(kit.wait_until(monitoring=True)["sensors"]) == 2

    with socket.socket(socket.AF_UNIX) as client, chdir(kit.home):
        client.connect("lissom.sock")
        bad = [b"\xff", b"[]", b'{"kind": []}', b'{"kind": "answer", "id": "a", "pain": 11}']
        client.sendall(b"\n".join([*bad, b""]))
        with client.makefile() as lines:
            replies = (json.loads(line) for line in lines)
            assert [next(r for r in replies if "refused" in r) for _ in bad]
    with connect(kit.home) as agent:
        agent.send(GiveAnswer("mine", pain=3))
        wait_for(lambda: agent.receive().get("acknowledged") == "mine")
    assert [each.event.pain for each in read_events(kit.home, ["answer"])] == [3]


def test_virtual_sensors_never_reach_a_real_home(kit, tmp_path):
    with Store(tmp_path / "real", origin="live"):
        pass
    kit = kit(VirtualSensor("witmotion", BACK))
    for command in (["run", "--sensor"], ["sensors", "add", "--make", "witmotion"]):
        result = kit.lissom(*command, f"lower_back={BACK}", "--home", tmp_path / "real")
        assert result.returncode == 1
        assert "holds real data" in result.stderr
    assert not settings_path(tmp_path / "real").exists()


def test_with_no_bluetooth_the_agent_waits_and_says_that_it_is_not_monitoring(tmp_path):
    result = run(
        "lissom", "run", "--sensor", f"lower_back={BACK}", "--seconds", 6, "--home", tmp_path
    )
    assert result.returncode == 0
    assert "Not monitoring: the sensor is out of range" in result.stdout
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run"], "lissom setup"),
        (["calibrate"], "lissom setup"),
        (["setup"], "bluetooth"),
        (["run", "--sensor", BACK], "PLACEMENT=ADDRESS"),
        (["run", "--sensor", "chest=banana"], "'banana' is not like"),
        (["run", "--sensor", f"chest={BACK}", "--sensor", f"lower_back={BACK}"], "twice"),
        (["sensors", "add", f"chest={BACK}", "--make", "fitbit"], "witmotion"),
        (["sensors", "remove", BACK], "No saved sensor"),
        (["sensors", "add"], "at least one"),
    ],
)
def test_a_mistake_gives_one_line(tmp_path, arguments, words):
    result = run("lissom", *arguments, "--home", tmp_path)
    assert result.returncode
    assert result.stderr.splitlines()[-1].startswith("Error: ")
    assert words in result.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_an_agent_held_up_for_seconds_loses_nothing_and_nor_does_a_change_of_sensors(kit):
    kit = kit(VirtualSensor("movesense", BACK), VirtualSensor("witmotion", NEIGHBOUR))
    kit.lissom("sensors", "add", f"lower_back={BACK}", "--make", "movesense")
    agent = kit.start()
    kit.wait_until(monitoring=True)
    before = len(kit.printed("monitoring"))
    agent.send_signal(signal.SIGSTOP)
    time.sleep(4)
    agent.send_signal(signal.SIGCONT)
    with settings_path(kit.home).open("a") as settings:
        settings.write(f'[[sensors]]\naddress = "{NEIGHBOUR}"\nplacement = "lower_back"\n')
    assert f"{NEIGHBOUR} is not used" in wait_for(lambda: kit.status()["problems"])[0]
    wait_for(lambda: not kit.radio.observe()[NEIGHBOUR].connected)
    assert kit.radio.observe()[BACK].connects == 1
    assert "link_lost" not in [event["reason"] for event in kit.printed("monitoring")[before:]]
    kit.wait_until(monitoring=True)
