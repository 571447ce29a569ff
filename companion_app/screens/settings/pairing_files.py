"""Pairing files where people put them, so that nobody has to walk through folders."""

import os
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kivy.core.window import Window
from kivy.uix.widget import Widget
from platformdirs import user_desktop_path, user_documents_path, user_downloads_path

from companion_app.link.box import box_pairing
from companion_app.widgets import ListRow, Notice, listed
from firmware_bridge.errors import LissomError

if TYPE_CHECKING:
    from companion_app.shell import Shell

PATTERN = "*pairing*.json"  # a browser saves a second copy as "name.pairing (1).json"
MOST_FILES = 8
MOST_BYTES = 2**16


class FilePicker:
    """Part of a page. `on_text` gets a chosen file's text, and whether it is for a Lissom box."""

    def __init__(self, shell: "Shell", on_text: Callable[[str, bool], object]) -> None:
        self.files: tuple[Path, ...] | None = None  # until they have been looked for
        self._shell, self._on_text = shell, on_text

    def enter(self) -> None:
        Window.bind(on_drop_file=self._dropped)
        self._look()

    def leave(self) -> None:
        Window.unbind(on_drop_file=self._dropped)

    def parts(self) -> list[Widget | None]:
        rows = [
            ListRow("file", path.name, f"In {path.parent.name}", partial(self._open, path))
            for path in self.files or ()
        ]
        return [
            Notice("No file was found.", "search") if self.files == () else None,
            listed(
                *rows,
                ListRow("repeat", "Look for the file", "In Downloads, or on a stick", self._look),
                ListRow("note", "Paste it", "If you have copied its text", self._paste),
            ),
        ]

    def _look(self) -> None:
        self._shell.read(find_pairing_files, partial(setattr, self, "files"))

    def _dropped(self, _: object, name: bytes, *rest: object) -> None:
        self._open(Path(os.fsdecode(name)))

    def _open(self, path: Path) -> None:
        self._shell.read(partial(read_pairing_file, path), self._take)

    def _paste(self) -> None:
        from kivy.core.clipboard import Clipboard

        if text := Clipboard.paste():
            self._take(text)
        else:
            self._shell.toast("Nothing has been copied. Copy the text of the file first.")

    def _take(self, text: str) -> None:
        self._shell.read(lambda: bool(box_pairing(text)), partial(self._on_text, text))


def find_pairing_files() -> tuple[Path, ...]:
    """The newest first."""
    folders = [user_downloads_path(), user_desktop_path(), user_documents_path(), Path.home()]
    folders += [*Path("/media").glob("*/*"), *Path("/Volumes").glob("*")]  # memory sticks
    named = (p for folder in folders for p in folder.glob("*") if fnmatch(p.name.lower(), PATTERN))
    files = {path for path in named if path.is_file()}
    return tuple(sorted(files, key=lambda path: -path.stat().st_mtime)[:MOST_FILES])


def read_pairing_file(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > MOST_BYTES:
            raise LissomError(f"{path.name} is not a pairing file.")
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise LissomError(f"{path.name} could not be read: {error.strerror}.") from None
