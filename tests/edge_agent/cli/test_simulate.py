import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from edge_agent.cli.simulate import simulate
from edge_agent.one_line_errors import OneLineErrors

ADDRESS = "D4:22:CD:00:00:01"
DOT = ["--device", "movella", "--address", ADDRESS]
LAUNCH = [sys.executable, "-c", "from edge_agent.cli.simulate import simulate; simulate()"]
HEADER = "time_s,acc_x_mps2,acc_y_mps2,acc_z_mps2\n"
WAITER = """
import signal, sys, time
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda received, _: sys.exit(received))
print("ready", flush=True)
time.sleep(60)
"""
LISTENER = f"""
import asyncio, struct
from bleak import BleakClient

async def main():
    packets = asyncio.Queue()
    async with BleakClient("{ADDRESS}", timeout=30) as client:
        uuid = "1517{{}}-4947-11e9-8646-d663bd873d93".format
        await client.start_notify(uuid(2003), lambda _, data: packets.put_nowait(data))
        await client.write_gatt_char(uuid(2001), bytes([1, 1, 21]), response=True)
        acc = struct.unpack_from("<3f", await packets.get(), 4)
        print(*map(round, acc), (await client.read_gatt_char(uuid(3001)))[0])

asyncio.run(main())
"""


@pytest.fixture
def scratch():
    """Stands in for the temporary folder. A socket's path must be short."""
    with tempfile.TemporaryDirectory(suffix=" a,b") as folder:
        yield Path(folder)


def launch(scratch, *arguments):
    environment = os.environ | {"TMPDIR": str(scratch), "PATH": os.defpath}
    return subprocess.Popen(
        [*LAUNCH, *DOT, *arguments], env=environment, stdout=subprocess.PIPE, text=True
    )


def leftovers(scratch):
    """Files in the folder, and processes that were given it."""
    found = list(scratch.iterdir())
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [path] if f"TMPDIR={scratch}\0".encode() in path.read_bytes() else []
        except OSError:  # not ours, or already gone
            continue
    return found


def test_a_client_hears_the_recording_and_the_faults_and_has_the_output_to_itself(
    scratch, tmp_path
):
    recording = tmp_path / "lying.csv"
    recording.write_text(HEADER + "".join(f"{n / 50},0,-9.8,{n % 2 / 50}\n" for n in range(200)))
    options = ["--recording", recording, "--fault", f"battery=17@0@{ADDRESS.lower()}"]
    with launch(scratch, *options, "--", sys.executable, "-c", LISTENER) as process:
        assert process.communicate(timeout=60)[0] == "0 -10 0 17\n"
    assert process.returncode == 0
    assert not leftovers(scratch)


def test_the_command_finds_lissom_and_a_home_and_its_status_is_passed_on(scratch):
    script = 'command -v lissom; test -d "$LISSOM_SIMULATED_HOME" && exit 7'
    with launch(scratch, "--", "sh", "-c", script) as process:
        assert process.communicate(timeout=60)[0].endswith("/lissom\n")
    assert process.returncode == 7


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 2), (signal.SIGTERM, 15), (signal.SIGKILL, -9)]
)
def test_signals_reach_the_command_and_nothing_is_left_behind(scratch, number, status):
    with launch(scratch, "--", sys.executable, "-c", WAITER) as process:
        assert process.stdout.readline() == "ready\n"
        assert len(leftovers(scratch)) >= 5
        process.send_signal(number)
        assert process.wait(30) == status
    deadline_s = time.monotonic() + 20
    while leftovers(scratch) and time.monotonic() < deadline_s:
        time.sleep(0.02)
    assert not leftovers(scratch)


def test_sensors_need_no_make_or_address_and_places_are_read_as_elsewhere(monkeypatch):
    seen = []

    def note(radio, *_):
        seen.append(list(radio.observe()))
        return 0

    monkeypatch.setattr("firmware_bridge.virtual.running.run_beside", note)
    two = ["--device", "movella", "--placement", "Lower-back"]
    two += ["--device", "witmotion", "--placement", "left thigh"]
    for options in ([], two):
        assert CliRunner().invoke(simulate, [*options, "--", "true"]).exit_code == 0
    assert seen == [[ADDRESS], [ADDRESS, "D4:22:CD:00:00:02"]]


def refusal(*arguments, command="true"):
    result = CliRunner().invoke(
        OneLineErrors(commands=[simulate]), ["simulate", *arguments, "--", command]
    )
    assert result.exit_code != 0
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--device", "fitbit", "--address", ADDRESS], "no make 'fitbit'"),
        (["--device", "movella", "--address", "D4:22"], "not a Bluetooth address"),
        ([*DOT, "--device", "movesense"], "one --address for each"),
        ([*DOT, *DOT], "given twice"),
        ([*DOT, "--placement", "nose"], "no placement 'nose'"),
        ([*DOT, "--recording", "missing.csv"], "missing.csv"),
        ([*DOT, "--recording", __file__], "test_simulate.py"),
        ([*DOT, "--fault", "stall"], "Write --fault like"),
        ([*DOT, "--fault", "drift=fast@1"], "Write --fault like"),
        ([*DOT, "--fault", "gremlins@1"], "no fault 'gremlins'"),
        ([*DOT, "--fault", "stall=3@1"], "takes no value"),
        ([*DOT, "--fault", "stall@1@AA:00:00:00:00:09"], "No virtual sensor"),
    ],
)
def test_a_mistake_gives_one_line(arguments, message):
    assert message in refusal(*arguments)


def test_whatever_is_missing_is_named(monkeypatch, tmp_path):
    assert "Cannot run 'no-such-command'" in refusal(*DOT, command="no-such-command")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install dbus-daemon" in refusal(*DOT)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "need Linux" in refusal(*DOT)
