"""Room on the disk, the home's permissions and its database. The home is left as it was found."""

import os
import shlex
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from edge_agent.doctor.finding import Finding, Result
from edge_agent.store import database
from edge_agent.store.folder import DATABASE, LOG
from edge_agent.store.integrity import check_pages

FULL_MB = 50
LOW_MB = 1000  # a week of signal from a fast sensor, and months of events
FREE_SOME = "Free some space, or lower keep_signal_days in the settings."

_say = partial(Finding, "disk")


def check_disk(home: Path) -> Iterator[Finding]:
    home = home.absolute()
    nearest = next(path for path in (home, *home.parents) if os.access(path, os.F_OK))
    yield _room(nearest)
    yield _permissions(home, nearest)
    if nearest == home and database.exists(home):
        _verify_database(home)
        yield _say("ok", "The database opens and passes its check.")


def _room(folder: Path) -> Finding:
    free_mb = shutil.disk_usage(folder).free // 10**6
    if free_mb >= LOW_MB:
        return _say("ok", f"{free_mb / 1000:.1f} GB free.")
    result: Result = "failure" if free_mb < FULL_MB else "warning"
    return _say(result, f"Only {free_mb} MB free.", FREE_SOME)


def _permissions(home: Path, nearest: Path) -> Finding:
    if not nearest.is_dir():
        return _say("failure", f"{nearest} is not a folder.", "Choose another home.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        mend = "Run this as the folder's owner. If that is you, the card may be worn: replace it."
        return _say("failure", f"{nearest} cannot be written to.", mend)
    if nearest != home:
        return _say("ok", f"{home} will be made on first use.")
    if home.stat().st_mode & 0o077:
        mend = f"Run `chmod 700 {shlex.quote(str(home))}`."
        return _say("warning", f"Other users can look inside {home}.", mend)
    return _say("ok", f"{home} is writable and private.")


def _verify_database(home: Path) -> None:
    had_log = (home / LOG).exists()
    try:
        with database.snapshot(home) as db:
            check_pages(db, home)
    finally:
        if not had_log and (home / LOG).exists():
            _drop_empty_log(home)


def _drop_empty_log(home: Path) -> None:
    """A read-only reader leaves one. SQLite removes it, under its lock, unless it is in use."""
    uri = f"{(home / DATABASE).as_uri()}?mode=rw"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as connection:
        connection.execute("PRAGMA schema_version")
