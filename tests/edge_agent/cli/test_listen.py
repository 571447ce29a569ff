import os
import pty
import re
import select
import subprocess
import sys
import termios

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.io import wavfile

from edge_agent.cli.listen import listen
from edge_agent.messages.frames import Focus
from edge_agent.one_line_errors import OneLineErrors
from edge_agent.replay import Timeline
from edge_agent.sound import RATE_HZ
from edge_agent.sound.music import AttentionMusic
from firmware_bridge.recordings import find_recordings
from firmware_bridge.simulator import Wearer
from tests.helpers import typed, wait_for, write_plain
from tests.sound_server import PulseAudio, no_sound_system


@pytest.fixture
def recording(tmp_path):
    chunk = Wearer().walk(6).stand(3).bend().stand(4).record()[0]
    return write_plain(tmp_path / "walk.csv", chunk)


def invoke(recording, *arguments):
    arguments = ["listen", recording, "--home", recording.parent / "home", *arguments]
    return CliRunner().invoke(OneLineErrors(commands=[listen]), list(map(str, arguments)))


@pytest.mark.parametrize("speed", [1, 0.5, -1])
def test_speed_changes_the_gains_time_and_not_the_notes(recording, models, speed):
    path = recording.with_suffix(".wav")
    result = invoke(recording, "--from", 4, "--to", 14, "--speed", speed, "--wav", path)
    assert result.exit_code == 0, result.output
    sound, length_s = wavfile.read(path)[1] / 32767, 10 / abs(speed)
    assert len(sound) / RATE_HZ == pytest.approx(length_s + 1, abs=0.1)
    assert np.abs(sound[-10:]).max() < 1e-3

    solos = []
    for shares in np.eye(4):
        music = AttentionMusic()
        music.follow(Focus(0, dict(zip("abcd", shares, strict=True)), 1))
        solos.append(music.render(len(sound)))
    timeline = Timeline.of_signal(find_recordings([str(recording)])[0].read_all(), models)
    heard, attended = [], []
    for time_s in np.arange(1.5, length_s - 0.5, 0.25):
        moment = slice(round(time_s * RATE_HZ), round((time_s + 0.1) * RATE_HZ))
        voices = np.transpose([solo[moment] for solo in solos])
        gains = np.linalg.lstsq(voices, sound[moment])[0]
        assert np.std(sound[moment] - voices @ gains) < 0.2 * np.std(sound[moment])
        heard.append(gains / gains.sum())
        movement_s = (4 if speed > 0 else 14) + (time_s - 0.2) * speed
        attended.append(list(timeline.at(movement_s).shares.values())[:4])
    heard, attended = (np.ravel(each - np.mean(each, axis=0)) for each in (heard, attended))
    assert np.corrcoef(heard, attended)[0, 1] > 0.85


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--speed", "0"], "--speed runs"),
        (["--speed", "nan"], "--speed runs"),
        (["--from", "9", "--to", "3"], "--speed -1"),
        (["--from", "900"], "no movement"),
        (["--wav", "walk.csv"], "ends in .wav"),
        (["--wav", "missing/out.wav"], "No such file"),
        (["missing.csv"], "one recording at a time"),
    ],
)
def test_a_mistake_gets_one_line(recording, monkeypatch, arguments, words):
    monkeypatch.chdir(recording.parent)
    result = invoke(recording, *arguments)
    assert result.exit_code
    assert words in result.stderr
    assert result.stderr.count("\n") == 1
    assert recording.read_text().startswith("time_s")


@pytest.mark.skipif(sys.platform != "linux", reason="needs PulseAudio")
def test_in_a_terminal_it_plays_and_obeys_the_keys(recording):
    ours, theirs = pty.openpty()
    before, screen = termios.tcgetattr(theirs), bytearray()

    def shows(pattern):
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 65536))
        return re.search(pattern, screen.decode(errors="replace"))

    with no_sound_system() as folder, PulseAudio(folder) as pulse:
        pulse.plug("room")
        tape = pulse.record("room")
        command = typed("lissom", "listen", recording, "--from", 1, "--to", 9, "--home", folder)
        environment = os.environ | {"TERM": "xterm"}
        player = subprocess.Popen(command, stdin=theirs, stdout=theirs, env=environment)
        try:
            wait_for(lambda: shows(r"×1 .*bend .*[▁-█].*thigh"))
            wait_for(lambda: shows("") and tape().any())
            left, right, down = b"\x1b[D", b"\x1bOC", b"\x1b[B"
            os.write(ours, b" " + left * 5 + right * 3)
            wait_for(lambda: shows(r"7\.0 s held"))
            os.write(ours, down * 7 + b" ")
            wait_for(lambda: shows(r"×-4(?s:.*) 1\.0 s end"))
            os.write(ours, b"q")
            wait_for(lambda: shows("") and player.poll() is not None)
            assert player.returncode == 0
            assert termios.tcgetattr(theirs) == before
        finally:
            player.kill()
            player.wait()
            os.close(ours)
            os.close(theirs)
