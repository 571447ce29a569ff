import json
import re
import shutil
import wave

import numpy as np
import pytest

from edge_agent.report import wording
from firmware_bridge.simulator import Wearer
from tests.browser import chromium
from tests.helpers import run, write_plain


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo") / "home"
    result = run("lissom", "demo", "--fast", "--home", home)
    assert (result.returncode, result.stderr) == (0, "")
    return home, result.stdout


def stored(home):
    return [
        json.loads(line) for line in run("lissom", "export", "--home", home).stdout.splitlines()
    ]


def in_a_browser(page, tmp_path):
    """The page's document once a real browser has run whatever is in it."""
    return chromium(tmp_path, "--dump-dom", page.as_uri())


def test_the_morning_is_found_told_and_stored(demo):
    home, screen = demo
    events = stored(home)
    assert {event["origin"] for event in events} == {"simulated"}
    today = [event for event in events if event["t"] > events[-1]["t"] - 600]
    bends = [event["guarded"] for event in today if event.get("label") == "bend"]
    assert bends == [False] * 3 + [True] * 3
    kinds = ("prompt", "answer", "unsteady", "fall", "fall_check")
    story = [event for event in today if event["kind"] in kinds]
    assert [event.get("state", event["kind"]) for event in story] == [
        *("prompt", "answer", "unsteady", "unsteady", "fall", "open", "recovered")
    ]
    assert story[0]["prompt_id"] == story[1]["prompt_id"]
    assert all(
        words in screen for words in ("made up", "Are you OK?", "more careful", "report.html")
    )


def test_the_sound_lasts_the_morning_and_is_loudest_at_the_fall(demo):
    with wave.open(str(demo[0] / "sound.wav")) as wav:
        assert wav.getsampwidth() == 2
        samples = np.frombuffer(wav.readframes(wav.getnframes()), np.int16) / 32768
        rate_hz = wav.getframerate()
    assert len(samples) / rate_hz == pytest.approx(120, abs=0.5)
    assert 88 < np.abs(samples).argmax() / rate_hz < 118
    assert 0.01 < np.abs(samples[: 80 * rate_hz]).max() < np.abs(samples).max() < 0.71


def test_the_report_stands_alone_and_everything_is_private(demo, tmp_path):
    page = in_a_browser(demo[0] / "report.html", tmp_path)
    assert all(
        words in page for words in ("Simulated wearer", "1 fall", "pain 6", "proxy", "<polyline")
    )
    assert not re.search(r"https?:|src=|href=", page)
    assert {path.stat().st_mode & 0o077 for path in (demo[0], *demo[0].iterdir())} == {0}


def test_the_demo_runs_again_in_its_home_and_never_in_a_real_one(demo, tmp_path):
    again = shutil.copytree(demo[0], tmp_path / "again")
    assert run("lissom", "demo", "--fast", "--home", again).returncode == 0
    assert [event["kind"] for event in stored(again)].count("answer") == 2

    file = write_plain(tmp_path / "real.csv", *Wearer().walk(5).record())
    run("lissom", "analyse", file, "--home", tmp_path / "real", check=True)
    refused = run("lissom", "demo", "--fast", "--home", tmp_path / "real")
    assert refused.returncode == 1
    assert "real data" in refused.stderr
    assert {event["origin"] for event in stored(tmp_path / "real")} == {"recording"}


def test_no_word_for_the_wearer_frightens():
    texts = [*wording.CUES.values(), *wording.FALL_CHECKS.values(), *wording.EXPOSURES.values()]
    assert not re.search("danger|damage|wrong|injur", " ".join(texts), re.IGNORECASE)
