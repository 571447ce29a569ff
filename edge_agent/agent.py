"""The monitor joined to its store."""

from dataclasses import dataclass, field

from edge_agent.messages.commands import Command
from edge_agent.messages.events import Event
from edge_agent.monitor import Monitor, Output
from edge_agent.store import Store
from firmware_bridge.samples import Chunk


@dataclass
class Outcome(Output):
    acknowledged: list[str] = field(default_factory=list)  # ids of commands now safe on disk


class Agent:
    """Stores what the monitor is fed and what it finds. A failing disk never stops the monitor.

    Args:
        keeps_state: Whether the monitor's state is the home's own. A recording's is not.
    """

    def __init__(self, monitor: Monitor, store: Store, *, keeps_state: bool = True) -> None:
        self._monitor, self._store, self._keeps_state = monitor, store, keeps_state
        self._unacknowledged: list[str] = []

    def feed(self, *chunks: Chunk) -> Outcome:
        return self._record(self._monitor.feed(*chunks), chunks)

    def tick(self, now_s: float) -> Outcome:
        return self._record(self._monitor.tick(now_s))

    def obey(self, command: Command, now_s: float) -> Outcome:
        self._unacknowledged.append(command.id)
        return self._record(self._monitor.obey(command, now_s), at_once=True)

    def finish(self) -> Outcome:
        return self._record(self._monitor.finish(), at_once=True)

    def add(self, event: Event) -> Outcome:
        """Store an event that did not come from the monitor."""
        return self._record(Output([event]), at_once=True)

    def _record(
        self, output: Output, chunks: tuple[Chunk, ...] = (), *, at_once: bool = False
    ) -> Outcome:
        outcome = Outcome(output.events, output.frames)
        self._store.add(output.events, chunks)
        if at_once or self._store.commit_due:
            outcome.events += self._store.commit(self._monitor.state() if self._keeps_state else {})
            if self._store.all_saved:
                outcome.acknowledged, self._unacknowledged = self._unacknowledged, []
        return outcome
