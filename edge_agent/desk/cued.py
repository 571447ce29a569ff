"""The movement that Lissom last called more careful, which the wearer may correct."""

from itertools import pairwise
from pathlib import Path

from edge_agent.messages.events import Cue, GuardingLabel, Movement, movement_id
from edge_agent.store.queries import querying

RECALLED_S = 86_400.0
# Generous. Reading a whole day's movements for each look at Today would be slow.
CUED_WITHIN_S = 600.0


def last_cued(home: Path, now_s: float) -> Movement | None:
    """A cue is stored straight after the movement that brought it."""
    with querying(home, now_s - RECALLED_S) as queries:
        cues = [event for event, _ in queries.events(Cue.kind) if _is_for_guarding(event)]
    if not cues:
        return None
    with querying(home, cues[-1].t - CUED_WITHIN_S) as queries:
        events = [event for event, _ in queries.events(Movement.kind, Cue.kind)]
    for before, cue in reversed(list(pairwise(events))):
        if isinstance(before, Movement) and _is_for_guarding(cue):
            return before
    return None


def is_labelled(home: Path, movement: Movement) -> bool:
    with querying(home, movement.t) as queries:
        labels = [event for event, _ in queries.events(GuardingLabel.kind)]
    name = movement_id(movement.t)
    return any(isinstance(label, GuardingLabel) and label.movement_id == name for label in labels)


def _is_for_guarding(event: object) -> bool:
    return isinstance(event, Cue) and event.reason == "guarded"
