"""Why something could not be done, as a wearer is told it. The particulars go to the log."""

import logging

from edge_agent.report.wording import ASK_FOR_HELP
from edge_agent.store.errors import DamagedError, DiskError, NewerReleaseError, StoreError
from edge_agent.toml_file import SettingsError
from firmware_bridge.errors import LissomError

NOT_UNDERSTOOD = "Lissom did not understand that. It, or this app, may need an update."
_STORAGE = "Lissom cannot save just now. Its storage may be full."
_FOLDER = f"Lissom cannot use its folder. {ASK_FOR_HELP}"
_BY_TYPE: dict[type[BaseException], str] = {
    SettingsError: f"Lissom cannot read its settings or its plan. {ASK_FOR_HELP}",
    DamagedError: f"Lissom cannot read its records. {ASK_FOR_HELP}",
    NewerReleaseError: "These records were made by a newer Lissom. This one needs an update.",
    DiskError: _STORAGE,
    StoreError: _FOLDER,
    PermissionError: _FOLDER,
    OSError: _STORAGE,
}

log = logging.getLogger(__name__)


class DeskError(LissomError):
    """Its text is fit to show to a wearer as it is."""


def for_the_wearer(error: BaseException, otherwise: str = "Lissom could not do that.") -> str:
    if isinstance(error, DeskError):
        return str(error)
    if isinstance(error, LissomError | OSError):
        log.warning("%s", error)
    else:
        log.error("Something failed unexpectedly.", exc_info=error)
    known = (words for kind, words in _BY_TYPE.items() if isinstance(error, kind))
    return next(known, f"{otherwise} {ASK_FOR_HELP}")
