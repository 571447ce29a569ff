"""Kivy's set-up, which must come before anything else imports Kivy."""

import os
from typing import Any

from firmware_bridge.errors import LissomError

SIZE_PX = (400, 740)
NO_DISPLAY = (
    "There is no display to open a window on. Start the app from a desktop, or set DISPLAY."
)
ENVIRONMENT = {
    "KIVY_NO_ARGS": "1",
    "KIVY_NO_CONFIG": "1",
    "KIVY_NO_FILELOG": "1",
    "KIVY_NO_CONSOLELOG": "1",
    "KIVY_LOG_MODE": "MIXED",  # leaves Python's own logging and standard error alone
    "KIVY_WINDOW": "sdl2",
    "KIVY_TEXT": "sdl2",
    "KIVY_IMAGE": "tex,sdl2",
    "KIVY_CLIPBOARD": "android,sdl2",
}
CONFIGURATION = {
    ("kivy", "exit_on_escape"): "0",
    ("graphics", "multisamples"): "0",  # shapes smooth their own edges, at far less cost
    ("graphics", "minimum_width"): "320",
    ("graphics", "minimum_height"): "400",
}


def open_window() -> Any:
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    from kivy.config import Config
    from kivy.utils import platform

    if platform == "linux":  # or SDL would fall back on a window that nobody can see
        os.environ.setdefault("SDL_VIDEODRIVER", "x11,wayland,kmsdrm")
    configure(Config, platform)
    from kivy.core.window import Window

    if Window is None:
        raise LissomError(NO_DISPLAY)
    return Window


def configure(config: Any, platform: str) -> None:
    for (section, option), value in CONFIGURATION.items():
        config.set(section, option, value)
    # On Android SDL also reports each finger as a mouse, so every tap would act twice.
    if platform != "android":
        config.set("input", "mouse", "mouse,disable_multitouch")
    # SDL reports touches itself. Kivy's own reader of touch devices would report each again.
    config.remove_option("input", "%(name)s")
    for side, size_px in zip(("width", "height"), SIZE_PX, strict=True):
        config.set("graphics", side, os.environ.get(f"KCFG_GRAPHICS_{side.upper()}", size_px))
