"""Creating and opening a home's database."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Literal

from sqlite_utils import Database

from edge_agent.store.errors import DamagedError, NewerReleaseError, StoreError, explain
from edge_agent.store.folder import DATABASE, DRAFT, LOG, touch_private
from edge_agent.store.schema import migrations

BUSY_TIMEOUT_MS = 250  # monitoring waits while the writer does
PATIENT_MS = 3000  # for writers that no wearer is waiting on
IDLE_LOG_BYTES = 8 * 2**20

Role = Literal["paired", "collected"]


def exists(home: Path) -> bool:
    try:
        return (home / DATABASE).exists() or (home / LOG).exists()
    except OSError as error:
        raise explain(error, home) from error


def create(home: Path, home_id: str, *, simulated: bool, role: Role | None = None) -> None:
    """Builds the database under another name, so that it appears whole or not at all."""
    draft = home / DRAFT
    draft.unlink(missing_ok=True)
    touch_private(draft)  # SQLite gives the log and its index the same permissions
    with _connect(draft, "mode=rw") as db:
        db.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL")
        migrations.apply(db)
        db.execute("INSERT INTO home VALUES (?, ?)", (home_id, simulated))
        if role:
            db.execute("INSERT INTO roles VALUES (?)", (role,))
        db.enable_wal()
    draft.rename(home / DATABASE)


def open_for_writing(home: Path, busy_timeout_ms: int = BUSY_TIMEOUT_MS) -> Database:
    with ExitStack() as on_failure:
        db = _connect(home / DATABASE, "mode=rw")
        on_failure.callback(db.close)
        db.executescript(f"""
            PRAGMA busy_timeout = {busy_timeout_ms};
            PRAGMA synchronous = FULL;
            PRAGMA foreign_keys = ON;
            PRAGMA secure_delete = ON;
            PRAGMA journal_size_limit = {IDLE_LOG_BYTES};
        """)
        db.enable_wal()
        migrations.apply(db)
        on_failure.pop_all()
    return db


@contextmanager
def adding_to_log(home: Path, busy_timeout_ms: int = BUSY_TIMEOUT_MS) -> Iterator[Database]:
    """For writing to a database that may be damaged. Its own file is left as it is."""
    # While a reader is there, a writer that closes does not move the log into the file.
    with snapshot(home), open_for_writing(home, busy_timeout_ms) as db:
        db.execute("PRAGMA wal_autocheckpoint = 0")
        yield db


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """Takes the write lock first, so that what is read inside still holds at the commit."""
    db.conn.execute("BEGIN IMMEDIATE")
    with db.conn:
        yield


def has_table(db: Database, name: str) -> bool:
    """A reader does not migrate, so it may meet a home from before the table was added."""
    return bool(db.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (name,)).fetchone())


def roles(db: Database) -> set[Role]:
    rows = db.execute("SELECT role FROM roles") if has_table(db, "roles") else ()
    return {role for (role,) in rows}


@contextmanager
def snapshot(home: Path) -> Iterator[Database]:
    """The database as it is now, read-only, whatever a writer goes on to do."""
    try:
        if not exists(home):
            raise StoreError(f"Nothing is stored in {home}. Check the path, or run Lissom first.")
        if not (home / DATABASE).exists() or (home / DATABASE).stat().st_size == 0:
            raise DamagedError(home)  # SQLite would call it new, and delete the log
        with _open_for_reading(home) as db:
            db.begin()
            applied = {migration.name for migration in migrations.applied(db)}
            if not applied:
                raise DamagedError(home)
            if applied - _known_migrations():
                raise NewerReleaseError(home)
            yield db
    except (OSError, sqlite3.Error) as error:
        raise explain(error, home) from error
    except (ValueError, zlib.error) as error:
        raise DamagedError(home) from error


def refuse_other_sort(home: Path, *, simulated: bool) -> None:
    """Made-up data and real data never share a home."""
    if exists(home):
        with snapshot(home) as db:
            require_sort(db, home, simulated=simulated)


def require_sort(db: Database, home: Path, *, simulated: bool) -> None:
    [(holds_simulated,)] = db.execute("SELECT simulated FROM home")
    if holds_simulated != simulated:
        held, given = ("real", "simulated") if simulated else ("simulated", "real")
        raise StoreError(f"{home} holds {held} data. Choose another home for {given} data.")


@cache
def _known_migrations() -> set[str]:
    with Database(memory=True, execute_plugins=False) as empty:
        return {migration.name for migration in migrations.pending(empty)}


def _open_for_reading(home: Path) -> Database:
    try:
        return _connect(home / DATABASE, "mode=ro")
    except sqlite3.OperationalError:
        # Even a reader writes an index of the log, which a full or read-only disk forbids.
        no_writes = "readonly_shm=1" if (home / LOG).exists() else "immutable=1"
        return _connect(home / DATABASE, f"mode=ro&{no_writes}")


def _connect(path: Path, options: str) -> Database:
    uri = f"{path.absolute().as_uri()}?{options}"
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA schema_version")  # nothing is opened until the first read
    except sqlite3.Error:
        connection.close()
        raise
    return Database(connection, execute_plugins=False)
