"""Erasing on the wearer's word, and telling them how far it got."""

import time
from datetime import datetime, timedelta

from edge_agent.desk.host import Host
from edge_agent.desk.requests import Erased
from edge_agent.desk.words import DeskError
from edge_agent.store.exchange import Tombstone
from edge_agent.store.forgetting import find_erasure, new_tombstone
from edge_agent.store.identity import read_roles
from edge_agent.store.tombstones import StoredTombstone
from edge_agent.store.zones import midnight_s

CONFIRMED_WITHIN_S = 4.0
POLL_S = 0.2
_HERE = {
    True: "It is erased from Lissom.",
    False: "It is erased from Lissom. Old copies in its files are cleared when it next can.",
}
_THERE = {
    True: "The study has erased its copy too.",
    False: "The study has not confirmed yet. It erases its copy when the two are next in touch.",
    None: "",
}


def erase(host: Host, days: int | None) -> Erased:
    """The last so many days, or with None everything."""
    outlook, home = host.outlook(), host.home
    if days is None:
        tombstone = new_tombstone(home, label="everything")
    else:
        last = datetime.fromtimestamp(outlook.now_s, outlook.zone).date()
        first = last - timedelta(days - 1)
        start_s, end_s = (midnight_s(on, outlook.zone) for on in (first, last + timedelta(1)))
        label = f"{first} to {last} (time zone {outlook.zone})"
        tombstone = new_tombstone(home, start_s, end_s, label=label)
    host.erase(tombstone)
    in_touch = outlook.status["sync"] and outlook.status["sync"]["connected"]
    give_up_s = time.monotonic() + (CONFIRMED_WITHIN_S if in_touch else 0)
    while not (stored := _stored(host, tombstone)).confirmed and time.monotonic() < give_up_s:
        time.sleep(POLL_S)
    wiped = stored.stage == "wiped"
    confirmed = stored.confirmed if read_roles(home) or outlook.status["sync"] else None
    words = (_HERE[wiped], _THERE[confirmed], "Exports that you saved earlier are not touched.")
    return Erased(wiped, confirmed, " ".join(filter(None, words)))


def _stored(host: Host, tombstone: Tombstone) -> StoredTombstone:
    if not (stored := find_erasure(host.home, tombstone)):
        raise DeskError("Nothing could be erased. Lissom's storage may be full.")
    if stored.stage == "recorded":
        raise DeskError("Lissom could not finish erasing. It will when it next starts.")
    return stored
