"""Reading every page of a database for damage."""

import sqlite3
import threading
from contextlib import ExitStack
from pathlib import Path

from sqlite_utils import Database

from edge_agent.store.database import snapshot
from edge_agent.store.errors import DamagedError


def check_pages(db: Database, home: Path) -> None:
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise DamagedError(home)


class BackgroundCheck:
    """Checks a snapshot on a thread of its own, and holds it until it is closed.

    A writer that closes while the snapshot is held leaves its log apart from the database's file.
    """

    def __init__(self, home: Path) -> None:
        self.is_whole: bool | None = None  # until it is known
        self._reading = ExitStack()
        db = self._reading.enter_context(snapshot(home))
        self._interrupt = db.conn.interrupt
        self._thread = threading.Thread(target=self._run, args=(db, home), name="check")
        self._thread.start()

    def wait(self) -> None:
        self._thread.join()

    def close(self) -> None:
        while self._thread.is_alive():
            self._interrupt()  # which does nothing if the statement has yet to begin
            self._thread.join(0.01)
        self._reading.close()

    def _run(self, db: Database, home: Path) -> None:
        try:
            check_pages(db, home)
        except (DamagedError, sqlite3.Error):
            self.is_whole = False
        else:
            self.is_whole = True
