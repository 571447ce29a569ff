"""The names of the topics. A home's id gets into a topic, or out of one, only through here."""

import re
from collections.abc import Callable, Iterable

from edge_agent.slots import SLOTS
from edge_agent.sync.payloads import PayloadError

ROOT = "lissom/1"
COLLECTORS = f"{ROOT}/collectors"
ANY = "+"  # in place of a home's id or a leaf, when subscribing
RETAINED_LEAVES = ("status", "alerts", *SLOTS)

_HOME_ID = re.compile(r"[0-9a-f]{16}")
_TOPIC = re.compile(rf"{ROOT}/({_HOME_ID.pattern})/([a-z_]+)")


def is_home_id(text: str) -> bool:
    return _HOME_ID.fullmatch(text) is not None


def topic(home_id: str, leaf: str) -> str:
    if home_id != ANY and not is_home_id(home_id):
        raise PayloadError("A home's id is 16 digits from 0-9 and a-f.")
    return f"{ROOT}/{home_id}/{leaf}"


def parse(topic: str) -> tuple[str, str]:
    """The home's id, which is then safe as a folder's name, and the leaf."""
    if not (match := _TOPIC.fullmatch(topic)):
        raise PayloadError("The topic is not one of a home's.")
    return match[1], match[2]


def matcher(filters: Iterable[str]) -> Callable[[str], bool]:
    """Says whether any of these subscriptions takes in a topic."""
    pattern = re.compile("|".join(map(_pattern, filters)) or "(?!)", re.DOTALL)
    return lambda topic: pattern.fullmatch(topic) is not None


def _pattern(subscription: str) -> str:
    levels = subscription.split("/")
    if levels[0] == "$share":
        levels = levels[2:]
    wild = {"+": "[^/]*", "#": ".*"}
    pattern = "/".join(wild.get(level) or re.escape(level) for level in levels)
    return pattern.replace("/.*", "(?:/.*)?")  # "a/#" takes in "a" too
