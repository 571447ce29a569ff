import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import correlate

from edge_agent.messages.events import Cue
from edge_agent.sound import RATE_HZ, Soundscape, open_speaker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs PulseAudio and ALSA")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "PulseAudio never became ready"
        time.sleep(0.02)


@pytest.fixture
def folder(monkeypatch):
    """Hides the machine's own sound devices. Not `tmp_path`, which is too long for a socket."""
    with tempfile.TemporaryDirectory() as name:
        Path(name, "alsa.conf").touch()
        monkeypatch.setenv("ALSA_CONFIG_PATH", f"{name}/alsa.conf")
        monkeypatch.setenv("PULSE_SERVER", f"unix:{name}/socket")
        for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"):
            monkeypatch.setenv(variable, name)
        for bus in ("SESSION", "SYSTEM"):
            monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", f"unix:path={name}/no-bus")
        yield Path(name)


@pytest.fixture
def pulseaudio(folder):
    if not (shutil.which("pulseaudio") and shutil.which("parec")):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs PulseAudio: apt-get install pulseaudio pulseaudio-utils")
    with running(
        "pulseaudio",
        "-n",
        "--exit-idle-time=-1",
        "--realtime=no",
        "--high-priority=no",
        f"--load=module-null-sink sink_name=ears rate={RATE_HZ} channels=1 norewinds=1",
        f"--load=module-native-protocol-unix socket={folder}/socket auth-anonymous=1",
    ) as server:
        wait_until((folder / "socket").exists)
        yield server


@pytest.fixture
def recorded(pulseaudio, folder):
    """`recorded()` returns all that has reached the sink so far."""
    tape = folder / "tape"
    options = f"-d ears.monitor --format=float32le --rate={RATE_HZ} --channels=1 --latency-msec=30"
    with tape.open("wb") as file, running("parec", *options.split(), stdout=file):
        wait_until(lambda: tape.stat().st_size)
        yield lambda: np.fromfile(tape, np.float32)


@pytest.fixture
def cue():
    soundscape = Soundscape()
    soundscape.hear([Cue(0, "fast_bend_with_twist")])
    return soundscape.render(RATE_HZ)


def test_no_device_gives_none_and_no_noise(folder, capfd):
    assert open_speaker() is None
    os.write(2, b"still here")
    assert capfd.readouterr().err == "still here"


def test_every_block_is_heard_in_order_by_the_time_the_speaker_closes(recorded, cue):
    with open_speaker() as speaker:
        for block in np.split(cue, 10):
            speaker.play(block)
    # A busy machine may leave holes, so each piece is looked for on its own.
    heard = recorded()
    pieces = np.split(cue, 20)
    energy = correlate(heard**2, np.ones(len(pieces[0])), "valid")
    errors = [energy - 2 * correlate(heard, piece, "valid") + piece @ piece for piece in pieces]
    starts = [
        error.argmin()
        for error, piece in zip(errors, pieces, strict=True)
        if error.min() < 1e-3 * (piece @ piece)
    ]
    assert len(starts) >= 17
    assert starts == sorted(starts)
    assert heard @ heard == pytest.approx(cue @ cue, rel=0.05)


def test_sound_that_comes_faster_than_it_plays_is_dropped(recorded, cue):
    with open_speaker() as speaker:
        for block in np.split(np.tile(cue, 20), 200):
            speaker.play(block)
    assert 0.5 * RATE_HZ < np.count_nonzero(recorded()) < 4 * RATE_HZ


def test_a_device_that_vanishes_holds_nothing_up(pulseaudio):
    script = (
        "import numpy; from edge_agent.sound import open_speaker\n"
        "with open_speaker() as speaker:\n"
        "    input('playing\\n')\n"
        "    speaker.play(numpy.zeros(4800, 'float32'))"
    )
    with running(
        sys.executable, "-c", script, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as app:
        assert app.stdout.readline() == b"playing\n"
        pulseaudio.terminate()
        pulseaudio.wait()
        app.communicate(b"\n", timeout=20)
        assert app.returncode == 0
