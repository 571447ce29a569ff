"""Whose home this is, and whether it has another side."""

from contextlib import closing
from pathlib import Path

from edge_agent.store import database
from edge_agent.store.errors import StoreError, explained
from edge_agent.store.folder import claim
from edge_agent.store.personal import remove_personal_models
from edge_agent.store.vetting import check_id


def read_roles(home: Path) -> set[database.Role]:
    with database.snapshot(home) as db:
        return database.roles(db)


def adopt_home_id(home: Path, home_id: str) -> None:
    """Creates the home under the id that a study gave it, or renames one that was never paired."""
    check_id(home_id)
    if database.exists(home) and is_paired_as(home, home_id):
        return  # without the lock, so a pairing can be renewed while the agent runs
    with explained(home), closing(claim(home)):
        if not database.exists(home):
            database.create(home, home_id, simulated=False, role="paired")
            return
        remove_personal_models(home, lambda personal: personal.home_id != home_id)
        with database.adding_to_log(home) as db, database.transaction(db):
            db.execute("UPDATE home SET id = ?", (home_id,))
            db.execute("INSERT OR IGNORE INTO roles VALUES ('paired')")


def is_paired_as(home: Path, home_id: str) -> bool:
    """False if it could be. Raises StoreError if it could not."""
    with database.snapshot(home) as db:
        database.require_sort(db, home, simulated=False)
        [(present_id,)] = db.execute("SELECT id FROM home")
        roles = database.roles(db)
    if "collected" in roles:
        raise StoreError(f"{home} is a collector's copy of a home. Pair the home itself.")
    if roles and present_id != home_id:
        raise StoreError(
            f"{home} is already paired as {present_id}. "
            "Use a pairing file for that id, or choose another home."
        )
    return bool(roles)
