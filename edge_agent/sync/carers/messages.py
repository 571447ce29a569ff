"""The payloads of `status`, `alerts` and `reached`. Nothing of ratings, notes or activity."""

from typing import Annotated, Literal

from pydantic import Field

from edge_agent.sync.pairing import NAME
from edge_agent.sync.payloads import AnyObject, Payload

MOST_BYTES = 2**15
HEARTBEAT_S = 30.0  # of a home's status, and of a watch's word that it is watching
LAPSES_AFTER_S = 2.5 * HEARTBEAT_S

# A count inside the pattern would copy all of Unicode's letters 64 times, which takes 6 MB.
Label = Annotated[str, Field(pattern=r"^[\w./-]+$", max_length=64)]
Carer = Annotated[str, Field(pattern=f"^{NAME}$")]
Seconds = Annotated[float, Field(ge=0, le=1e11)]
Count = Annotated[int, Field(ge=0, le=2**53)]
FallState = Literal["asking", "escalated", "ok", "recovered"]


class Status(Payload):
    """Spans of time are as they stood at sending, so that they need no shared clock."""

    link: Literal["online", "stopped", "lost"]  # the last is the will, and says nothing more
    simulated: bool = False
    monitoring: bool = False
    reason: Label | None = None
    unmonitored_s: Seconds = 0.0
    batteries: dict[Label, Annotated[int, Field(ge=0, le=255)]] = Field(default={}, max_length=32)
    coverage: Annotated[float, Field(ge=0, le=1)] | None = None  # of the last 24 hours
    synced_ago_s: Seconds | None = None
    open_falls: Count = 0
    watched: bool = False
    updates: AnyObject = Field(default={})


class FallAlert(Payload):
    fall_id: Label
    reopened: Count = 0
    t: Seconds  # of the impact: on the home's clock, and only for showing
    state: FallState
    called_for_help: bool = False
    reached_by: Carer | None = None

    @property
    def id(self) -> str:
        return f"{self.fall_id}/{self.reopened}"

    @property
    def is_open(self) -> bool:
        return self.state in ("asking", "escalated")


class Drill(Payload):
    """A test alert."""

    id: Label
    over: bool = False


class Alerts(Payload):
    """Retained, every fall that a carer should know of. Not retained, a test alert."""

    simulated: bool = False
    falls: tuple[FallAlert, ...] | None = Field(default=None, max_length=100)
    test: Drill | None = None


class CarerWord(Payload):
    """A watch says that it is there, and perhaps that a person has acknowledged something."""

    carer: Carer
    watch: Label  # new for each run
    can_notify: bool = False
    wants_status: bool = False
    acknowledges: Label | None = None  # an alert's id
    notified: bool = False  # whether a notification of that alert had been sent
