"""A personal model stays in its own home, and goes with the days that taught it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from edge_agent.store.database import exists, roles, snapshot
from edge_agent.store.exchange import Tombstone
from edge_agent.store.folder import LEDGER, MODELS, turn_at_models
from edge_agent.store.tombstones import stored_tombstones
from firmware_bridge.errors import LissomError

if TYPE_CHECKING:
    from models_onnx.card import Card, Personal

MARK = b'"personal"'  # found without parsing a card


def check_belongs(card: "Card", home: Path) -> None:
    """Raises LissomError for a personal model that this home must not run."""
    if not (personal := card.personal):
        if card.task == "pain":
            raise LissomError("A pain model must name the home that it was learnt from.")
        return
    with snapshot(home) as db:
        [(home_id,)] = db.execute("SELECT id FROM home")
        tombstones = [stored.tombstone for stored in stored_tombstones(db)]
    if personal.home_id != home_id:
        raise LissomError(
            f"The {card.task} model was learnt from another home, and is for it only."
        )
    if any(erases(tombstone, personal) for tombstone in tombstones):
        raise LissomError(f"The {card.task} model was learnt from days that have been erased.")


def erases(tombstone: Tombstone, personal: "Personal") -> bool:
    start_s, end_s = tombstone.start_s, tombstone.end_s
    overlaps = (end_s is None or personal.start_s < end_s) and (
        start_s is None or start_s <= personal.end_s
    )
    return tombstone.id not in personal.after and (overlaps or tombstone.undated)


def personal_cards(home: Path) -> set[tuple[str, bytes]]:
    """The task and the text of each that is in force, to tell afterwards which have gone."""
    with turn_at_models(home):
        cards = {(path.stem, path.read_bytes()) for path in (home / MODELS).glob("*.json")}
    return {(task, text) for task, text in cards if MARK in text}


def lost_by_pairing(home: Path) -> list[str]:
    """Their tasks. A home that was never paired takes a new id, and they name the old one."""
    tasks = sorted(task for task, _ in personal_cards(home)) if exists(home) else []
    if not tasks:
        return []
    with snapshot(home) as db:
        return [] if roles(db) else tasks


def remove_personal_models(home: Path, unwanted: Callable[["Personal"], bool]) -> None:
    """Those in force and those kept for a rollback, with their weights."""
    with turn_at_models(home):
        files = [home / LEDGER, *(home / MODELS).glob("*.json")]
        if not any(path.is_file() and MARK in path.read_bytes() for path in files):
            return
    from edge_agent.store import installed  # it loads ONNX Runtime, which most erasures need not
    from models_onnx.card import ALL_TASKS

    try:
        installed.read_ledger(home)
    except LissomError:  # nothing else can be done with it, and it must not hold up an erasure
        (home / LEDGER).unlink()
    with installed.opened(home) as ledger:
        for task in ALL_TASKS:
            entry = ledger.entry(task)
            line = installed.line_of_models(home, task, entry)
            going = [m for m in (*line, *entry.models) if (p := m.card.personal) and unwanted(p)]
            if going:
                installed.put_in_force(ledger, task, [m for m in line if m not in going])
        installed.commit(home, ledger)
