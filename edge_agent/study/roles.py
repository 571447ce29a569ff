"""Who may read and write which topics. Anything not here is denied."""

from collections.abc import Iterator

from edge_agent.slots import SLOTS
from edge_agent.sync.pairing import Role
from edge_agent.sync.payloads import Payload
from edge_agent.sync.topics import ANY, COLLECTORS, topic

READS: dict[Role, tuple[str, ...]] = {
    "home": ("receipt", "reached", "ask", *SLOTS),
    "companion": ("status", "alerts", "live"),
    "carer": ("status", "alerts", "reached"),
    "collector": ("hello", "events", "signal", "status"),
    "study": ("status", *SLOTS),
}
WRITES: dict[Role, tuple[str, ...]] = {
    "home": ("hello", "events", "signal", "status", "alerts", "live"),
    "companion": ("ask",),
    "carer": ("reached",),
    "collector": ("receipt",),
    "study": SLOTS,
}
LEAVES = frozenset(leaf for leaves in WRITES.values() for leaf in leaves)


class Member(Payload):
    role: Role
    name: str
    homes: tuple[str, ...]  # empty: all
    share: tuple[int, int] | None = None  # as in `Pairing`
    issued: str  # a date
    password_hash: str | None  # None once revoked

    @property
    def revoked(self) -> bool:
        return self.password_hash is None


def rights(member: Member) -> Iterator[tuple[str, str]]:
    """Pairs of "read" or "write" and a topic."""
    for home_id in member.homes or (ANY,):
        yield from (("read", topic(home_id, leaf)) for leaf in READS[member.role])
        yield from (("write", topic(home_id, leaf)) for leaf in WRITES[member.role])
    if member.role == "home":
        yield "read", f"{COLLECTORS}/{ANY}"
    if member.role == "collector":
        yield "write", f"{COLLECTORS}/{member.name}"
