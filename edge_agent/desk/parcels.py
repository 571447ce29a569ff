"""The exported tables as a zip, which the app fetches a part at a time.

The app asks for each part, so a slow link is never flooded and an alert never waits behind them.
"""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from edge_agent.desk.wire import Parcel
from edge_agent.desk.words import DeskError
from edge_agent.messages.commands import new_id
from edge_agent.store.reading import count_events
from edge_agent.tables import write_tables

PART_BYTES = 96 * 1024
MOST_EVENTS_FROM_AFAR = 5_000_000  # about 100 MB, and twelve years with a heart strap
KEPT_S = 120.0  # after the last part was asked for


class Parcels:
    """Their files have no names, so none can outlive the agent."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._lock = threading.Lock()
        self._files: dict[str, IO[bytes]] = {}
        self._expiry: threading.Timer | None = None

    def pack(self, *, afar: bool) -> Parcel:
        if afar and count_events(self._home) > MOST_EVENTS_FROM_AFAR:
            raise DeskError(
                f"Your tables have over {MOST_EVENTS_FROM_AFAR:,} entries, too many to send here. "
                "They can be exported on the Lissom box itself."
            )
        file = TemporaryFile()  # noqa: SIM115 (it stays open until it is dropped)
        try:
            with TemporaryDirectory() as tables, ZipFile(file, "w", ZIP_DEFLATED) as archive:
                write_tables(self._home, Path(tables))
                for table in sorted(Path(tables).iterdir()):
                    archive.write(table, table.name)
            parcel = Parcel(new_id(), file.tell())
        except BaseException:
            file.close()
            raise
        with self._lock:
            self._files[parcel.id] = file
            self._put_off_expiry()
        return parcel

    def part(self, parcel_id: str, offset: int) -> bytes:
        with self._lock:
            file = self._files.get(parcel_id)
            if not file or not 0 <= offset < file.seek(0, 2):
                raise DeskError("The export was interrupted. Please try again.")
            self._put_off_expiry()
            file.seek(offset)
            return file.read(PART_BYTES)

    def drop_all(self) -> None:
        with self._lock:
            while self._files:
                self._files.popitem()[1].close()

    def _put_off_expiry(self) -> None:
        if self._expiry:
            self._expiry.cancel()
        self._expiry = threading.Timer(KEPT_S, self.drop_all)
        self._expiry.daemon = True
        self._expiry.start()
