"""Events and tables in a terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from edge_agent.messages.events import Event, Movement
from edge_agent.report.sentences import sentence

STYLES = {
    "activity": "dim",
    "sensor": "dim",
    "doses": "dim",
    "physiology": "dim",
    "cue": "cyan",
    "prompt": "magenta",
    "answer": "magenta",
    "unsteady": "yellow",
    "fall": "bold red",
    "fall_check": "red",
    "monitoring": "bold",
    "storage": "bold yellow",
}

console = Console(highlight=False, markup=False, emoji=False)


def print_event(when: str, event: Event) -> None:
    guarded = isinstance(event, Movement) and event.guarded
    style = "cyan" if guarded else STYLES.get(event.kind, "")
    line = Text.assemble((f"{when:>6}  ", "dim"), (printable(sentence(event)), style))
    console.print(line, soft_wrap=True)


def plain_table(*headers: str) -> Table:
    return Table(*headers, box=None, pad_edge=False, padding=(0, 2, 0, 0))


def printable(text: str) -> str:
    """Names and notes come from outside, and must not reach the terminal as control codes."""
    return "".join(character if character.isprintable() else "?" for character in text)
