"""A home's settings, plan and pairing file, each read and then used. A first line names it."""

import json
import ssl
from datetime import UTC
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from edge_agent.coaching.coach import Coach
from edge_agent.coaching.plan import Plan
from edge_agent.coaching.routine import Routine
from edge_agent.settings import load_plan, load_settings
from edge_agent.settings.file import change_settings, save_sensors
from edge_agent.settings.plan_file import limit_prompts
from edge_agent.settings.schema import SensorSettings
from edge_agent.store.folder import PAIRING, PLAN, SETTINGS
from edge_agent.sync.pairing import home_pairing
from firmware_bridge.errors import LissomError
from tests.edge_agent.store.sides import T0
from tests.fuzz.mqtt import check_finite
from tests.helpers import lissom

IS_TEXT = True
# With no spaces, which is how the fuzzer knows a value.
SETTINGS_TEXT = """[sound]
volume=0.4
quiet_hours=["22:00","07:00"]
earbuds="Buds"
[bluetooth]
adapter="hci1"
[storage]
keep_signal_days=7
[sync]
send_signal=false
[[sensors]]
address="20:19:07:00:80:4C"
placement="lower_back"
make="bitalino"
ports={A1="emg"}
"""
PLAN_TEXT = """goal="Walk"
urgent_care="Ring us."
[questions]
ask=["pain"]
waking_hours=["08:00",21:00:00]
most_a_day=5
at_random=3
[cues]
guarded=true
[breaks]
after_minutes=40
weekly_rise_percent=10
[[exercises]]
name="bend"
repetitions=8
hold_s=10
"""
NEW_SENSOR = SensorSettings(address="AA:00:00:00:00:01", placement="chest")


def seeds():
    template = files("edge_agent.settings").joinpath("template.toml").read_text()
    for name, text in ((SETTINGS, SETTINGS_TEXT), (SETTINGS, template), (PLAN, PLAN_TEXT)):
        yield f"{name}\n{text}".encode()
    yield f"{PAIRING}\n{_pairing_text()}".encode()


@cache
def _pairing_text():
    with TemporaryDirectory() as folder:
        study, out = Path(folder, "study"), Path(folder, "home.json")
        lissom("broker", study, "--host", "localhost", "--listen", "127.0.0.1")
        lissom("enrol", study, "home", "--out", out)
        return json.dumps(json.loads(out.read_text()), separators=",:")


def check(data, folder):
    title, _, content = data.partition(b"\n")
    if not (use := USES.get(name := title.decode("latin-1"))):
        return False
    (folder / name).write_bytes(content)
    try:
        use(folder)
    except LissomError as error:
        refusal = str(error)
    else:
        return True
    assert "\n" not in refusal, "a refusal is more than one line"
    return False


def _settings(home):
    before = load_settings(home)
    check_finite(before.model_dump())
    _live_a_moment(Routine(quiet_hours=before.sound.quiet_hours))
    change_settings(home, {"sound": {"volume": 0.5}})
    save_sensors(home, [*before.sensors[1:], NEW_SENSOR])
    after = load_settings(home)
    assert (after.sound.volume, after.storage) == (0.5, before.storage), "saving changed it"
    assert after.sensors == (*before.sensors[1:], NEW_SENSOR), "saving changed the sensors"


def _plan(home):
    plan = load_plan(home)
    check_finite(plan.model_dump())
    state = _live_a_moment(Routine(plan))
    assert Plan.last_followed(state).state() == plan.state(), "a restart changes it"
    limit_prompts(home, 1)
    assert load_plan(home).exercises == plan.exercises, "saving changed it"


def _live_a_moment(routine):
    coach = Coach({}, UTC, "model")
    coach.follow(routine)
    for now_s in (T0, T0 + 20):
        coach.advance(now_s)
    check_finite(coach.situation)
    return json.loads(json.dumps(coach.state(), allow_nan=False))


def _pairing(home):
    pairing = home_pairing(home)
    assert pairing.access.tls_context().verify_mode == ssl.CERT_REQUIRED
    pairing.save(home / PAIRING)
    assert home_pairing(home) == pairing, "saving changed it"


USES = {SETTINGS: _settings, PLAN: _plan, PAIRING: _pairing}
