import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from edge_agent.messages.events import Cue
from edge_agent.messages.frames import OpenFall, Say, Situation
from edge_agent.sound import RATE_HZ, Outputs, Soundscape, play_test_sound
from edge_agent.sound.outputs import device, player, server
from tests.edge_agent.sound.ears import click_dbfs
from tests.helpers import wait_for
from tests.sound_server import PipeWire, PulseAudio, no_sound_system

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs PulseAudio and ALSA")
on_both_servers = pytest.mark.parametrize("pulse", [PulseAudio, PipeWire], indirect=True)

CUE = Cue(0, "fast_bend_with_twist")
FALL = Situation(falls=(OpenFall("fall", 60, escalated=False),))
SECRET = Say(("7",) * 60)


@pytest.fixture
def folder(monkeypatch):
    monkeypatch.setattr(player, "LINGER_S", 0.3)
    monkeypatch.setattr(server, "RECONNECT_S", 0.1)
    with no_sound_system() as folder:
        yield folder


@pytest.fixture
def pulse(folder, request):
    with getattr(request, "param", PulseAudio)(folder) as pulse:
        pulse.plug("room")
        yield pulse


@pytest.fixture
def outputs(pulse):
    with Outputs() as outputs:
        wait_for(lambda: outputs.available)
        yield outputs


def wait_for_sound(tape, level=0.0):
    start = len(tape())
    wait_for(lambda: (np.abs(tape()[start:]) > level).any())


def wait_for_more(tape, seconds):
    end = len(tape()) + seconds * RATE_HZ
    wait_for(lambda: len(tape()) > end)


def mixer(pulse, name):
    percent = int(re.search(r"(\d+)%", pulse.pactl("get-sink-volume", name))[1])
    return percent, "yes" in pulse.pactl("get-sink-mute", name)


def test_a_cue_is_heard_whole_though_its_device_was_closed_and_it_closes_again(pulse):
    room = pulse.record("room")
    with Outputs() as outputs:
        outputs.hear([CUE])  # before the outputs are even known
        wait_for_sound(room)
        wait_for(lambda: not outputs.sounding and pulse.streams() == 0)
        assert (outputs.name, outputs.available, outputs.private) == ("room", True, False)
    soundscape = Soundscape()
    soundscape.hear([CUE])
    cue, heard = soundscape.render(5 * RATE_HZ), room()
    # A busy machine may leave holes, which are silent.
    np.testing.assert_allclose(heard[heard != 0][:240], cue[cue != 0][:240], atol=1e-6)
    assert heard @ heard == pytest.approx(cue @ cue, rel=0.05)


@on_both_servers
def test_not_one_private_sample_reaches_the_room_as_earbuds_vanish_and_return(
    pulse, outputs, monkeypatch
):
    room = pulse.record("room")
    pulse.plug("buds", "headset")
    wait_for(lambda: outputs.private)
    buds = pulse.record("buds")
    outputs.hear([], [SECRET])
    wait_for_sound(buds)
    # Lissom is kept from noticing, so the stream's own flags have to do it, and reopening too.
    with monkeypatch.context() as slow:
        slow.setattr(player.Player, "stop", lambda self: stopped.append(self))
        stopped = []
        pulse.unplug("buds")
        wait_for(lambda: outputs.name == "room")
        outputs.hear([], [SECRET])
        reopened = player.Player(stopped[0].sink, speaking)
        wait_for(lambda: reopened.failing)
        wait_for_more(room, 0.5)
    for each in (*stopped, reopened):
        each.stop()
    assert not outputs.private
    assert not room().any()

    outputs.hear([CUE])
    wait_for_sound(room)
    pulse.plug("buds", "headset")
    wait_for(lambda: outputs.private)
    buds = pulse.record("buds")
    outputs.hear([], [SECRET])
    wait_for_sound(buds)


def speaking():
    soundscape = Soundscape()
    soundscape.hear([], [SECRET])
    return soundscape


@on_both_servers
def test_the_server_does_move_a_stream_that_names_no_sink(pulse, monkeypatch):
    """The control for the test above."""
    pulse.plug("buds", "headset")
    pulse.pactl("set-default-sink", "buds")
    wait_for(lambda: "buds" in pulse.pactl("get-default-sink"))
    room, buds = pulse.record("room"), pulse.record("buds")
    monkeypatch.setattr(device, "SERVERLESS_BACKENDS", ("PULSEAUDIO",))
    with device.playing(None, speaking().render):
        wait_for_sound(buds)
        pulse.unplug("buds")
        wait_for_sound(room)


def test_a_private_line_ends_when_a_named_jack_switches_to_its_loudspeaker(pulse, monkeypatch):
    # A null sink has no ports, so they are added to what the real server reports.
    ports, read = ["analog-output-headphones", "analog-output-speaker"], server._sink
    monkeypatch.setattr(
        server, "_sink", lambda *info: replace(read(*info), port=ports[0], ports=tuple(ports))
    )
    room = pulse.record("room")
    with Outputs() as outputs:
        assert outputs.wait_until_known()
        assert not outputs.private
        outputs.earbuds = "Roo"
        outputs.hear([], [SECRET])
        wait_for_sound(room)
        ports.reverse()
        pulse.pactl("set-sink-volume", "room", "90%")  # any change to the sink
        wait_for(lambda: not outputs.private and pulse.streams() == 0)
        assert not outputs.sounding


@on_both_servers
def test_music_is_pulled_in_long_blocks_and_an_exercise_in_short_ones(pulse, monkeypatch):
    opened, playing = [], player.playing

    def noting(name, pull, period_ms):
        opened.append((period_ms, blocks := []))
        return playing(name, lambda count: blocks.append(pull(count)) or blocks[-1], period_ms)

    def wait_until_heard(openings):
        wait_for(lambda: len(opened) == openings and sum(map(np.any, opened[-1][1][:])) > 20)

    monkeypatch.setattr(player, "playing", noting)
    with Outputs(volume=1) as outputs:
        outputs.hear([], [Situation(music=True)])
        wait_until_heard(1)
        outputs.hear([], [Situation(music=True, exercise="bend")])
        wait_until_heard(2)
        handed = [(period_ms, blocks[:]) for period_ms, blocks in opened]
    assert [period_ms for period_ms, _ in handed] == [40, 10]
    assert not handed[0][1][-1].any()
    assert click_dbfs(np.concatenate([block for _, blocks in handed for block in blocks])) < -55


@on_both_servers
def test_a_fall_is_heard_everywhere_and_volumes_are_put_back(pulse, outputs):
    pulse.plug("buds", "headset")
    pulse.pactl("set-sink-mute", "room", "1")
    pulse.pactl("set-sink-volume", "room", "5%")
    pulse.pactl("set-sink-volume", "buds", "10%")
    wait_for(lambda: outputs.private and mixer(pulse, "buds") == (10, False))
    outputs.volume = 0
    outputs.hear([], [replace(FALL, quiet=True)])
    pulse.plug("hall")
    for name in ("room", "buds", "hall"):
        wait_for_sound(pulse.record(name), 0.02)
    wait_for(lambda: (mixer(pulse, "room"), mixer(pulse, "buds")) == ((70, False), (40, False)))
    pulse.pactl("set-sink-volume", "buds", "55%")
    wait_for(lambda: mixer(pulse, "buds") == (55, False))
    outputs.hear([], [Situation()])
    wait_for(lambda: mixer(pulse, "room") == (5, True))
    assert (mixer(pulse, "buds"), mixer(pulse, "hall")) == ((55, False), (100, False))


def test_a_fall_unmutes_lissoms_own_stream_and_stopping_puts_the_volume_back(pulse):
    pulse.pactl("set-sink-volume", "room", "0%")
    with Outputs() as outputs:
        outputs.hear([], [FALL])
        wait_for(lambda: pulse.streams() and mixer(pulse, "room") == (70, False))
        stream = pulse.pactl("list", "short", "sink-inputs").split()[0]
        pulse.pactl("set-sink-input-mute", stream, "1")
        wait_for(lambda: "Mute: no" in pulse.pactl("list", "sink-inputs"))
    wait_for(lambda: mixer(pulse, "room") == (0, False))


def test_a_fall_check_comes_back_with_a_restarted_server(pulse, outputs):
    outputs.hear([], [FALL])
    wait_for(pulse.streams)
    pulse.kill()
    wait_for(lambda: not outputs.available)
    outputs.hear([CUE])
    pulse.start()
    pulse.plug("room")
    wait_for_sound(pulse.record("room"))


def test_a_cue_for_a_hung_server_is_dropped_and_later_ones_are_heard(pulse, outputs, monkeypatch):
    room = pulse.record("room")
    with monkeypatch.context() as impatient:
        impatient.setattr(player, "STALE_S", 0.3)
        pulse.process.send_signal(signal.SIGSTOP)
        outputs.hear([CUE])
        time.sleep(0.4)
        outputs.hear([])
    assert (outputs.available, outputs.sounding) == (False, False)
    pulse.process.send_signal(signal.SIGCONT)
    wait_for(lambda: outputs.available)
    wait_for_more(room, 0.3)
    assert not room().any()
    outputs.hear([CUE])
    wait_for_sound(room)


@pytest.mark.parametrize("fate", [signal.SIGSTOP, signal.SIGKILL])
def test_a_server_that_hangs_or_dies_in_mid_sound_does_not_hold_up_the_exit(pulse, fate):
    script = (
        "from edge_agent.messages.frames import *; from edge_agent.sound import Outputs\n"
        "with Outputs() as outputs:\n"
        "    outputs.hear([], [Situation(falls=(OpenFall('fall', 60, False),))])\n"
        "    input()\n"
        "    outputs.hear([], [Situation()])"
    )
    room = pulse.record("room")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as app:
        try:
            wait_for_sound(room)
            pulse.process.send_signal(fate)
            _, complaints = app.communicate(b"\n", timeout=20)  # libpulse gives up after 30
        finally:
            app.kill()
    assert (app.returncode, complaints) == (0, b"")


def test_with_no_sound_system_nothing_is_said_on_stderr(folder, capfd):
    assert not play_test_sound(0.4)
    os.write(2, b"still here")
    assert capfd.readouterr().err == "still here"


def test_with_alsa_alone_the_default_device_plays(folder):
    tape = folder / "tape"
    (folder / "alsa.conf").write_text(
        f'pcm.default {{ type file; file "{tape}"; format raw; slave.pcm {{ type null }} }}'
    )
    # ALSA reads its configuration once in a process. Its file plugin runs flat out.
    script = (
        "from edge_agent.sound import play_test_sound\n"
        "from edge_agent.sound.outputs import player\n"
        "player.LINGER_S = 0; assert play_test_sound(0.4)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
    assert np.fromfile(tape, np.uint8).any()
