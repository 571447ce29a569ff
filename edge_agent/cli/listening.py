"""What `lissom listen` does: play attention music under the listener's keys, or save it."""

import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

import click
from rich.live import Live
from rich.text import Text

from edge_agent.keyboard import single_keys
from edge_agent.messages.frames import Focus, Situation
from edge_agent.replay import Playhead, ReplayError, Timeline
from edge_agent.report import wording
from edge_agent.report.terminal import console, printable
from edge_agent.sensing.look_ahead import look_ahead
from edge_agent.settings import load_settings
from edge_agent.sound import Outputs, Soundscape, WavWriter
from edge_agent.sound.blocks import frames_in
from edge_agent.sound.ensemble import VOICES
from edge_agent.sound.soundscape import MUSIC_FADE_S
from firmware_bridge.recordings import find_recordings
from models_onnx.loader import Models

STEP_S = 0.05
SCRUB_S = 2.0
LONGEST_WAV_S = 6 * 3600
BARS = " ▁▂▃▄▅▆▇█"
# An arrow comes as ESC [ or ESC O, and then a letter.
KEY = re.compile(rb"\x1b[\[O]([A-D])|([ q])")
ACTIONS: dict[bytes, Callable[[Playhead], None]] = {
    b"A": Playhead.speed_up,
    b"B": Playhead.slow_down,
    b"C": partial(Playhead.scrub, by_s=SCRUB_S),
    b"D": partial(Playhead.scrub, by_s=-SCRUB_S),
    b" ": Playhead.hold_or_go,
}


def cued(files: Sequence[str], home: Path, first_s: float, last_s: float, speed: float) -> Playhead:
    recording, *others = find_recordings(files)
    if others:
        raise ReplayError("Give one recording at a time, with PLACEMENT=FILE for other sensors.")
    with console.status("Reading the recording"):
        mounting = look_ahead(recording.read())
        models = Models.load(home / "models")
        timeline = Timeline.of_signal(recording.read_all(), models, mounting, first_s, last_s)
    voices = (f"{_name(p)}: {VOICES[i % len(VOICES)].name}" for i, p in enumerate(timeline.parts))
    click.echo(", ".join(voices).capitalize() + ".")
    return Playhead(timeline, speed)


def save(playhead: Playhead, path: Path) -> None:
    length_s = (playhead.timeline.end_s - playhead.timeline.start_s) / abs(playhead.speed)
    if length_s > LONGEST_WAV_S:
        raise ReplayError("That is over six hours of music: choose less with --from and --to.")
    soundscape = Soundscape(volume=1)
    soundscape.hear((), (Situation(music=True),))
    with WavWriter(path) as wav:
        while not playhead.finished:
            soundscape.hear((), (playhead.advance(STEP_S),))
            wav.write(soundscape.render(frames_in(STEP_S)))
        soundscape.hear((), (Situation(),))
        wav.write(soundscape.render(frames_in(MUSIC_FADE_S)))
    click.echo(f"Wrote {wording.duration(length_s + MUSIC_FADE_S)} to {printable(str(path))}.")


def play(files: Sequence[str], home: Path, first_s: float, last_s: float, speed: float) -> None:
    sound = load_settings(home).sound
    playhead = cued(files, home, first_s, last_s, speed)
    with Outputs(sound.volume, sound.earbuds) as outputs:
        if not outputs.wait_until_known():
            raise ReplayError("There is no sound device: connect one, or add --wav OUT.wav.")
        outputs.hear((), (Situation(music=True),))
        with suppress(KeyboardInterrupt):
            _follow(playhead, outputs)
        outputs.hear((), (Situation(),))
        outputs.wait_until_quiet()


def _follow(playhead: Playhead, outputs: Outputs) -> None:
    """With a keyboard it waits at either end, so that the listener can scrub back."""
    keyboard = sys.stdin.isatty() and sys.stdout.isatty()
    if keyboard:
        click.echo("← → scrub, ↑ ↓ speed, space holds, q quits.")
    listening = single_keys() if keyboard else nullcontext(_no_keys)
    with listening as typed_within, Live(console=console, auto_refresh=False) as live:
        then_s = time.monotonic()
        while keyboard or not playhead.finished:
            for key in map(b"".join, KEY.findall(typed_within(STEP_S))):
                if key == b"q":
                    return
                ACTIONS[key](playhead)
            now_s = time.monotonic()
            focus, then_s = playhead.advance(now_s - then_s), now_s
            outputs.hear((), (focus,))
            live.update(_bars(playhead, focus), refresh=True)


def _no_keys(seconds: float) -> bytes:
    time.sleep(seconds)
    return b""


def _bars(playhead: Playhead, focus: Focus) -> Text:
    pace = "held" if playhead.held else "end" if playhead.finished else f"×{playhead.speed:g}"
    line = Text(f"{focus.t:6.1f} s {pace:<6}")
    most = max(focus.shares.values())
    for part, share in focus.shares.items():
        line.append(f" {_name(part).removeprefix('trunk ')} ")
        line.append(BARS[round(share / most * (len(BARS) - 1))] * 3, "cyan")
    return line


def _name(part: str) -> str:
    return printable(part.replace("_", " "))
