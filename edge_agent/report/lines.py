"""Events as lines for a terminal. The agent prints them all day, and so does without rich."""

import os
from typing import Any

import click

from edge_agent.messages.events import Event, Movement
from edge_agent.report.sentences import sentence

STYLES: dict[str, dict[str, Any]] = {
    **{kind: {"dim": True} for kind in ("activity", "sensor", "doses", "physiology")},
    "cue": {"fg": "cyan"},
    "prompt": {"fg": "magenta"},
    "answer": {"fg": "magenta"},
    "unsteady": {"fg": "yellow"},
    "fall": {"fg": "red", "bold": True},
    "fall_check": {"fg": "red"},
    "monitoring": {"bold": True},
    "storage": {"fg": "yellow", "bold": True},
}


def event_line(when: str, event: Event) -> str:
    kind = "cue" if isinstance(event, Movement) and event.guarded else event.kind
    return click.style(f"{when:>6}  ", dim=True) + styled(printable(sentence(event)), kind)


def styled(text: str, kind: str) -> str:
    """In the colour of this kind of event."""
    return click.style(text, **STYLES.get(kind, {}))


def print_line(line: str) -> None:
    """Colour is left out of a pipe, and wherever NO_COLOR is set."""
    click.echo(line, color=False if os.environ.get("NO_COLOR") else None)


def printable(text: str) -> str:
    """Names and notes come from outside, and must not reach the terminal as control codes."""
    return "".join(character if character.isprintable() else "?" for character in text)
