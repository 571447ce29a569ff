"""A watch that fills a terminal, and its keys."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from rich.console import Group
from rich.live import Live
from rich.text import Text

from edge_agent import plural
from edge_agent.keyboard import single_keys
from edge_agent.report.terminal import console
from edge_agent.watch.screen import draw
from edge_agent.watch.watcher import Watcher

REDRAW_S = 0.25
# So that a key held down, or pressed as a new alert arrives, acknowledges nothing unread.
READING_S = 1.0


def show_live(watcher: Watcher, stop: threading.Event) -> None:
    with single_keys() as keys, Live(console=console, screen=True, auto_refresh=False) as live:
        _follow(watcher, stop, live, keys)
    console.print("This watch has ended, and notifies nobody until it is started again.")


def _follow(
    watcher: Watcher, stop: threading.Event, live: Live, keys: Callable[[float], bytes]
) -> None:
    offered, readable_s = None, 0.0
    while not stop.is_set():
        view = watcher.view
        first = next((alert.number for alert in view.alerts if alert.needs_a_person), None)
        if first != offered:
            offered, readable_s = first, time.monotonic() + READING_S
        homes = plural.count(len(view.homes), "home")
        top = Text(f"Lissom  {time.strftime('%T')}  {homes}  Ctrl-C stops watching", "dim")
        # Those in trouble come first, and the screen would crop the rest after laying them out.
        fitting = replace(view, homes=view.homes[: console.height])
        live.update(Group(top, draw(fitting, live=True)), refresh=True)
        if keys(REDRAW_S).lower() == b"a":  # and nothing else: an arrow key ends in "A" too
            if offered and time.monotonic() > readable_s:
                watcher.acknowledge(offered)
            readable_s = time.monotonic() + READING_S
