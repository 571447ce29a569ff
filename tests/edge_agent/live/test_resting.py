"""What the agent does without, to save battery and memory."""

import re

from edge_agent.cli import wearer_talk
from edge_agent.live.attach import in_background
from edge_agent.live.control import ask_status
from edge_agent.live.runner import LiveAgent
from edge_agent.settings import SensorSettings, save_sensors
from firmware_bridge.virtual import VirtualSensor
from tests.broker import open_broker
from tests.companion_app.link.users import FallingPhone
from tests.helpers import events_in, wait_for

HEAVY = {"cryptography", "jinja2", "pandas.core", "rich", "scipy", "tomlkit"}
HEAVY |= {"numpy.ma", "numpy.random"}


def test_neither_a_fall_nor_its_answer_waits_for_a_resting_step(tmp_path, monkeypatch):
    save_sensors(tmp_path, [SensorSettings(address="phone", make="phone", placement="lower_back")])
    monkeypatch.setattr("edge_agent.live.runner.RESTING_STEP_S", 120)
    with in_background(LiveAgent(tmp_path, sources=[FallingPhone()])):
        wait_for(lambda: ask_status(tmp_path)["situation"]["falls"])
        wearer_talk.im_ok(tmp_path)
        wait_for(lambda: "ok" in [check.state for check in events_in(tmp_path, "fall_check")])
        monkeypatch.undo()
        wearer_talk.help_me(tmp_path)  # wakes it, so that it can stop


def test_the_running_agent_loads_no_heavy_library_that_it_does_not_use(kit, tmp_path):
    kit = kit(sensor := VirtualSensor("movella", "D4:22:CD:00:00:01"))
    kit.environment["PYTHONVERBOSE"] = "1"  # names each module as it is loaded
    with open_broker(tmp_path / "broker") as broker:
        wanted = f"lower_back={sensor.address}"
        ran = kit.lissom("run", "--sensor", wanted, "--broker", broker.url, "--seconds", 2)
    assert ran.returncode == 0
    assert ran.stdout
    loaded = set(re.findall(r"(?m)^import '([\w.]+)'", ran.stderr))
    assert {"onnxruntime", "paho", "sqlite_utils"} <= loaded
    assert not loaded & HEAVY
