"""The real app in a real window under Xvfb, clicked with xdotool.

with open_app(tmp_path, "--demo") as window:
    window.tap("Trends")
    window.see("Week")
    assert window.faults() == []
    window.screenshot(tmp_path / "trends.png")
"""

import json
import os
import re
import select
import struct
import subprocess
import sys
import time
import zlib
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.companion_app.faults import faults_in, in_view
from tests.programs import needs

ROOT = Path(__file__).parents[2]
PHONE, PANEL = (360, 740), (800, 480)
PATIENCE_S = 60
SECOND_TAP = "companion_app.second_tap"


class Window:
    def __init__(self, process, environment, folder):
        self.process, self._environment, self._folder = process, environment, folder

    def evaluate(self, code):
        """The value of the last line, run on the window's thread with `shell` and `app` at hand."""
        print(json.dumps(code), file=self.process.stdin, flush=True)
        ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE_S)
        line = ready and self.process.stdout.readline()
        assert line, f"The app ended or froze.\n{self.log()}"
        reply = json.loads(line)
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def log(self):
        return (self._folder / "app.log").read_text()

    def widgets(self):
        return self.evaluate("widgets(shell)")

    def words(self):
        """All the text of the screen, scrolled into view or not."""
        return self.evaluate("words(shell)")

    def see(self, text, within_s=PATIENCE_S):
        self.until(lambda: text in self.words(), f"see {text!r}", within_s)

    def see_no(self, text, within_s=PATIENCE_S):
        self.until(lambda: text not in self.words(), f"lose {text!r}", within_s)

    def until(self, condition, what="see it", within_s=PATIENCE_S):
        began_s = time.monotonic()
        while not (value := condition()):
            waited_s = time.monotonic() - began_s
            assert waited_s < within_s, f"Did not {what} in:\n{self.words()}"
            time.sleep(min(waited_s / 4, 0.25))
        return value

    def find(self, text):
        """The last widget with just this text or name, once it is in view and at rest."""

        def at_rest():
            found = self._named(text)
            if found and not in_view(found):
                self.evaluate(f"scroll_to(shell, {found['id']})")
                return None
            return found == self._named(text) and found

        return self.until(at_rest, f"find {text!r}")

    def tap(self, text):
        """It does not sit out the moment for which a new screen ignores taps."""
        self.evaluate("shell.follow_status()")  # a strip that is due would move what is under it
        middle = self.middle(text)
        self.evaluate("shell._deaf_until_s = 0\nNone")
        self.click(*middle)

    def middle(self, text):
        left, top, right, bottom = self.find(text)["box"]
        return round((left + right) / 2), round((top + bottom) / 2)

    def go(self, button, to_see):
        self.tap(button)
        self.see(to_see)

    def say_ok(self, to_see):
        """Both taps of the answer to a fall check."""
        self.evaluate(f"import {SECOND_TAP} as second\nsecond.WITHIN_S = {PATIENCE_S}\nNone")
        self.go("I'm OK", "One more tap")
        time.sleep(self.evaluate("second.PAUSE_S"))
        self.go("Yes, I'm OK", to_see)

    def click(self, x, y):
        self.xdotool("mousemove", round(x), round(y), "mousedown", 1, "sleep", 0.03, "mouseup", 1)
        self.settle()

    def key(self, name):
        self.xdotool("key", name)
        self.settle()

    def type(self, text):
        self.xdotool("type", "--", text)
        self.settle()

    def xdotool(self, *arguments):
        command = [needs("xdotool"), *map(str, arguments)]
        return subprocess.check_output(command, env=self._environment, text=True, timeout=30)

    def settle(self):
        """Each question is answered in a frame of its own."""
        for _ in range(4):
            self.evaluate("None")

    def look(self, size=None, dark=False, text_scale=1.0):
        if size:
            self.evaluate(f"from kivy.core.window import Window\nWindow.size = {size}\nNone")
            self.until(lambda: self.evaluate("list(shell.size)") == list(size), "resize")
        self.evaluate(f"shell.prefer(dark={dark}, text_scale={text_scale})")
        self.settle()

    def pixels(self):
        """What the X server shows, as rows of RGB."""
        self.settle()
        self.evaluate("DRAWING.draw()")
        self.evaluate("None")
        width, height = map(int, self.evaluate("list(shell.size)"))
        dump = (self._folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", dump[:100])
        screen = np.frombuffer(dump, np.uint8, offset=header[0] + 12 * header[19])
        return screen.reshape(header[5], -1, 4)[:height, :width, 2::-1].copy()

    def screenshot(self, path):
        write_png(Path(path), self.pixels())

    def faults(self):
        """Small targets, clipped words, markup, and contrast under 4.5:1 in the real pixels."""
        for _ in range(20):
            before, pixels = self.widgets(), self.pixels()
            if before == self.widgets():
                break
        return faults_in(before, pixels)

    def _named(self, text):
        return next((w for w in reversed(self.widgets()) if text in (w["text"], w["name"])), None)


def write_png(path, pixels):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    height, width, _ = pixels.shape
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(rows, 9))
        + chunk(b"IEND", b"")
    )


@contextmanager
def x_server(folder):
    """The name of a display of its own."""
    command = [needs("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-noreset"]
    command += ["-screen", "0", "800x800x24", "-fbdir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def private_environment(folder):
    """Nothing in it leads to this machine's own home folder, sound server or D-Bus."""
    kept = {
        name: value for name, value in os.environ.items() if not re.search("DISPLAY|^XDG_", name)
    }
    return kept | {
        "HOME": str(folder),
        "KIVY_HOME": str(folder / "kivy"),
        "XDG_DATA_HOME": str(folder / "data"),
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/no-bus",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus",
        "PULSE_SERVER": f"unix:{folder}/no-sound",
        "ORT_DISABLE_TELEMETRY": "1",
        "LP_NUM_THREADS": "1",
        "KCFG_GRAPHICS_POSITION": "custom",  # so that the window's pixels are the screen's
        "KCFG_GRAPHICS_LEFT": "0",
        "KCFG_GRAPHICS_TOP": "0",
    }


@contextmanager
def open_app(folder, *arguments, size=PHONE, link=None, environment=None):
    """`link` names a stand-in for `open_link`, as "module:function"."""
    folder = Path(folder) / "window"
    folder.mkdir(parents=True, exist_ok=True)
    with x_server(folder) as display, (folder / "app.log").open("w") as log:
        variables = private_environment(folder) | {
            "DISPLAY": display,
            "KCFG_GRAPHICS_WIDTH": str(size[0]),
            "KCFG_GRAPHICS_HEIGHT": str(size[1]),
            "KIVY_METRICS_DENSITY": "1",
            "PROBE_LINK": link or "",
            **(environment or {}),
        }
        command = [sys.executable, "-m", "tests.companion_app.probe", *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen(command, cwd=ROOT, env=variables, text=True, **pipes) as process:
            try:
                window = Window(process, variables, folder)
                window.settle()
                x_window = window.evaluate("shell.get_root_window().get_window_info().window")
                window.xdotool("windowfocus", x_window)
                yield window
                process.stdin.close()
                assert process.wait(PATIENCE_S) == 0, window.log()
            finally:
                process.kill()
