"""Time the app's start and its live figure, in a real window: `python -m benchmarks.app`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.processes import processor_s
from tests.companion_app.window import PANEL, PHONE, open_app, private_environment, x_server

STARTS = 5
EVERY_FRAME = {"PROBE_EVERY_FRAME": "1"}
PATIENCE_S = 60
SCREEN_BYTES = 800 * 800 * 4
DRAWN_COLOURS = 50  # a blank window has one, and text has hundreds
WATCH_FRAMES = """import time
from kivy.core.window import Window
frames = []
Window.bind(on_flip=lambda *_: frames.append((time.perf_counter(), time.thread_time())))"""


def start(*arguments):
    """Seconds until the X server shows a screen, and the CPU seconds used by then."""
    with tempfile.TemporaryDirectory() as name, x_server(folder := Path(name)) as display:
        screen = np.memmap(folder / "Xvfb_screen0", np.uint8, "r")[-SCREEN_BYTES:].view(np.uint32)
        variables = private_environment(folder) | {"DISPLAY": display}
        command = [Path(sys.executable).with_name("lissom-app"), *arguments]
        began_s = time.perf_counter()
        with subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL) as app:
            try:
                while len(np.unique(screen[::23])) < DRAWN_COLOURS:
                    if app.poll() is not None or time.perf_counter() - began_s > PATIENCE_S:
                        sys.exit("The app drew nothing.")
                    time.sleep(0.01)
                return time.perf_counter() - began_s, processor_s(app.pid)
            finally:
                app.terminate()


def report_start(form, *arguments):
    walls_s, cpus_s = zip(*(start(*arguments) for _ in range(STARTS)), strict=True)
    print(
        f"First screen, {form}: {statistics.median(walls_s):.2f} s, {max(walls_s):.2f} at worst; "
        f"{statistics.median(cpus_s):.2f} s of CPU"
    )


def report_figure(size):
    """From the third anchor to the fourth repetition."""
    with (
        tempfile.TemporaryDirectory() as folder,
        open_app(folder, "--demo", size=size, environment=EVERY_FRAME) as window,
    ):
        for words in ("Move", "Bend", "Music", "Start"):
            window.tap(words)
        window.see("0 of 5", 2 * PATIENCE_S)
        window.evaluate(WATCH_FRAMES)
        while window.evaluate("shell._top().progress.count") < 4:
            time.sleep(1)
        walls_s, cpus_s = np.diff(window.evaluate("frames"), axis=0).T
    _, each_second = np.unique(walls_s.cumsum().astype(int), return_counts=True)
    print(
        f"Figure, {size[0]}×{size[1]}: {1 / walls_s.mean():.0f} frames a second over "
        f"{walls_s.sum():.0f} s, {each_second[:-1].min()} in the worst second; longest frame "
        f"{1000 * walls_s.max():.0f} ms; {1000 * cpus_s.mean():.1f} ms of the window's CPU a frame"
    )


if __name__ == "__main__":
    print(f"Load before: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
    report_start("demo", "--demo")
    report_start("local")
    report_figure(PHONE)
    report_figure(PANEL)
    print(f"Load after: {os.getloadavg()[0]:.1f}")
