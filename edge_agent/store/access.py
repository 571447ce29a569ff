"""The right to write to a home: its lock, its connection, and the long jobs that come first."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from sqlite_utils import Database

from edge_agent.store import database
from edge_agent.store.erasing import (
    empty_log,
    finish_erasures,
    has_unfinished_erasures,
    remove_what_was_made,
)
from edge_agent.store.errors import DamagedError, StoreError
from edge_agent.store.folder import DATABASE, claim
from edge_agent.store.integrity import BackgroundCheck, check_pages
from edge_agent.store.tombstones import not_carried_out

# A database of this size is read in a second even from a memory card.
CHECKED_FIRST_BYTES = 16 * 2**20
CACHE_KIB = 400  # it stays open all day, and seldom reads back what it wrote
CHECKPOINT_PAGES = 1000  # SQLite's default


class WriteAccess:
    """For one thread at a time. `Store` describes the options.

    Args:
        load: Given a snapshot of what is there already, once the lock is held. It may refuse it.
        create: Makes the database, if there is none.
    """

    def __init__(
        self,
        home: Path,
        *,
        load: Callable[[Database], None],
        create: Callable[[], None],
        check_whole: bool,
        in_background: bool,
    ) -> None:
        self.needs_check = check_whole
        self._home, self._load, self._create = home, load, create
        self._in_background = in_background
        self._lock: sqlite3.Connection | None = None
        self._db: Database | None = None
        self._check: BackgroundCheck | None = None
        self._erasing: threading.Thread | None = None
        self._wiped = True
        self._just_erased = False

    @property
    def is_locked(self) -> bool:
        return self._lock is not None

    @property
    def is_connected(self) -> bool:
        return self._db is not None

    @property
    def began_erasing(self) -> bool:
        return self._erasing is not None

    @property
    def is_erasing(self) -> bool:
        return self._erasing is not None and self._erasing.is_alive()

    def look(self) -> bool:
        """Read-only, so that a home which is refused is not changed. True if it has to erase."""
        if not database.exists(self._home):
            return False
        with database.snapshot(self._home) as db:
            is_small = (self._home / DATABASE).stat().st_size <= CHECKED_FIRST_BYTES
            if self.needs_check and (is_small or not self._in_background):
                check_pages(db, self._home)
                self.needs_check = False
            self._load(db)
            return has_unfinished_erasures(db)

    def lock(self) -> None:
        if self._lock:
            return
        with ExitStack() as on_failure:
            lock = on_failure.enter_context(closing(claim(self._home)))
            has_to_erase = self.look()
            on_failure.pop_all()
        self._lock = lock
        if has_to_erase and self._in_background:
            # At once, as a new monitor is about to load the models.
            with suppress(OSError, StoreError), database.snapshot(self._home) as db:
                for tombstone in not_carried_out(db):
                    remove_what_was_made(db, self._home, tombstone)
            self._erasing = threading.Thread(target=self._erase, name="erasing")
            self._erasing.start()

    def connection(self) -> Database:
        """It waits until every erasure has been taken as far as it can go."""
        self.lock()
        self.wait_for_erasure()
        self._heed_check()
        return self._db or self._connect()

    def wait_for_erasure(self) -> None:
        if self._erasing:
            self._erasing.join()

    def finish_wiping(self) -> None:
        """A reader may have kept an erasure from emptying the log."""
        if self._db and not (self._wiped or self._check):
            self._wiped = empty_log(self._db)

    def disconnect(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def release(self) -> None:
        self.wait_for_erasure()
        self.disconnect()
        for held in (self._check, self._lock):
            if held:
                held.close()
        self._check = self._lock = None

    def _heed_check(self) -> None:
        if not self._check or self._check.is_whole is None:
            return
        if not self._check.is_whole:
            raise DamagedError(self._home)
        self._check.close()
        self._check, self.needs_check = None, False
        if self._db:
            self._db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")

    def _connect(self) -> Database:
        if not database.exists(self._home):
            self._create()
            self.needs_check = False
        db = self._db = database.open_for_writing(self._home)
        db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        if not self._just_erased:  # with no room to rewrite it, a second try only delays the data
            self._wiped = finish_erasures(db, self._home)
        self._just_erased = False
        if self.needs_check:
            db.execute("PRAGMA wal_autocheckpoint = 0")  # only the log grows until it has passed
            self._check = self._check or BackgroundCheck(self._home)
        return db

    def _erase(self) -> None:
        # Connecting tries whatever is left again, and reports the trouble.
        with suppress(OSError, sqlite3.Error, StoreError):
            if self.needs_check:  # erasing rewrites the file
                self._check = BackgroundCheck(self._home)
                self._check.wait()
                self._heed_check()
            with database.open_for_writing(self._home, database.PATIENT_MS) as db:
                self._wiped, self._just_erased = finish_erasures(db, self._home), True
