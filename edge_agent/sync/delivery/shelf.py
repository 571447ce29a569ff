"""The collector's folder: a few homes open at a time, and a cheap watch on the rest."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from edge_agent.messages.commands import new_id
from edge_agent.store import database
from edge_agent.store.collected import CollectedHome
from edge_agent.store.errors import DiskError, StoreError, explained
from edge_agent.store.folder import DATABASE, LOG, claim

MOST_OPEN = 64  # three files each
REMINDERS = 4

Marks = list[tuple[int, int, int] | None]


@dataclass
class _Watch:
    files: tuple[str, str]
    marks: Marks = field(default_factory=list)  # as the collector left them
    tombstones: int = 0  # how many the home has been told of
    epoch: str = field(default_factory=new_id)
    reminders: int = 0

    def present_marks(self) -> Marks:
        return [_mark(path) for path in self.files]

    def renew(self) -> None:
        self.epoch, self.reminders = new_id(), REMINDERS


class Shelf:
    """A home's epoch changes when anything else writes to it: an erasure, or a restored backup.

    That is seen from the inode, size and time of its two files, without opening them.
    """

    def __init__(self, folder: Path) -> None:
        if database.exists(folder):
            raise StoreError(f"{folder} is itself a home. Collect into a folder of its own.")
        try:
            with explained(folder):
                self._lock = claim(folder)
        except DiskError:
            raise
        except StoreError as error:
            if isinstance(error.__cause__, OSError):
                raise StoreError(f"Cannot collect into {folder}. Choose another folder.") from error
            raise StoreError(
                f"A collector is already using {folder}. Stop it first, or choose another folder."
            ) from error
        self._folder = folder
        self._open: dict[str, CollectedHome] = {}  # the least recently used first
        self._watches: dict[str, _Watch] = {}

    def __len__(self) -> int:
        return len(self._watches)

    @contextmanager
    def using(self, home_id: str, simulated: bool) -> Iterator[CollectedHome]:
        if home_id in self._watches:
            self._check(home_id)
        if home_id in self._open and self._open[home_id].simulated != simulated:
            self._put_away(home_id)
        if home_id not in self._open and len(self._open) >= MOST_OPEN:
            self._put_away(next(iter(self._open)))
        folder = self._folder / home_id
        home = self._open.pop(home_id, None) or CollectedHome(folder, home_id, simulated)
        self._open[home_id] = home
        files = (str(folder / DATABASE), str(folder / LOG))
        watch = self._watches.setdefault(home_id, _Watch(files))
        try:
            yield home
            watch.marks = watch.present_marks()
            if (tombstones := len(home.tombstones())) != watch.tombstones:  # one came meanwhile
                watch.tombstones = tombstones
                watch.renew()
        except StoreError:
            self._open.pop(home_id).close()  # which empties the log, and may make room
            watch.marks = watch.present_marks()
            raise

    def epoch(self, home_id: str) -> str:
        return watch.epoch if (watch := self._watches.get(home_id)) else ""

    def told(self, home_id: str, tombstones: int) -> None:
        watch = self._watches[home_id]
        watch.tombstones, watch.reminders = tombstones, 0

    def to_remind(self) -> Iterator[str]:
        """The homes that should say hello again. Each is named a few times, or until it does."""
        for home_id, watch in self._watches.items():
            self._check(home_id)
            if watch.reminders:
                watch.reminders -= 1
                yield home_id

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
        self._lock.close()

    def _check(self, home_id: str) -> None:
        watch = self._watches[home_id]
        if watch.present_marks() != watch.marks:
            if home := self._open.pop(home_id, None):
                home.close()
            watch.marks = watch.present_marks()
            watch.renew()

    def _put_away(self, home_id: str) -> None:
        self._check(home_id)
        if home := self._open.pop(home_id, None):
            home.close()
            self._watches[home_id].marks = self._watches[home_id].present_marks()


def _mark(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (thousands at a time)
    except OSError:
        return None
    # A mere reader may leave an empty log behind.
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None
