"""One recording through a fresh monitor."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from edge_agent.agent import Agent
from edge_agent.messages.events import Event, Summary
from edge_agent.monitor import Monitor
from edge_agent.sensing.look_ahead import look_ahead
from edge_agent.sensing.mounting import Mounting
from edge_agent.sensing.stretch import TRUNK
from edge_agent.store import Store
from firmware_bridge.recordings import Recording
from models_onnx.loader import Models


def analyse(
    recording: Recording, models: Models, mounting: Mounting | None = None, home: Path | None = None
) -> Iterator[list[Event]]:
    """Yield the events of each block of the recording as it is read, and last its summary.

    Nothing is stored unless a home is given, and never in the home's own baseline.
    """
    monitor = Monitor(models, mounting=mounting or look_ahead(recording.read()))
    agent = None
    samples, seconds = 0, 0.0
    with ExitStack() as stack:
        for chunks in recording.read():
            # Opened only now, so that a file which cannot be read leaves no trace in the home.
            if home and not agent:
                store = stack.enter_context(
                    Store(home, origin="recording", source=recording.source)
                )
                agent = Agent(monitor, store, keeps_state=False)
            samples += sum(len(chunk) for chunk in chunks if chunk.placement == TRUNK)
            seconds = max(seconds, *(float(chunk.time_s[-1]) for chunk in chunks))
            yield (agent or monitor).feed(*chunks).events
        yield (agent or monitor).finish().events
        summary = Summary(round(seconds, 3), samples, round(seconds, 3), monitor.mounting_source)
        yield agent.add(summary).events if agent else [summary]
