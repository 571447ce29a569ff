"""What `lissom run` prints: events for a program, or sentences for a person."""

import json
import sys
from datetime import datetime

from edge_agent.cli.options import sensors_are_virtual
from edge_agent.live.time_base import clock_trusted
from edge_agent.messages.events import (
    Answer,
    FallCheck,
    PainEstimate,
    Prompt,
    PromptStep,
    event_to_json,
)
from edge_agent.monitor import Output
from edge_agent.report import wording
from edge_agent.report.lines import event_line, print_line, styled

ESTIMATE_STALE_S = 2 * 3600


def print_json(output: Output) -> None:
    for event in output.events:
        origin = "simulated" if sensors_are_virtual() else "live"
        line = event_to_json(event) | {"origin": origin, "clock_trusted": clock_trusted()}
        sys.stdout.write(json.dumps(line) + "\n")
        sys.stdout.flush()


class Sentences:
    """An estimate of pain would sway the next rating, so it is held back until just after one."""

    def __init__(self) -> None:
        self._estimate: PainEstimate | None = None

    def print(self, output: Output) -> None:
        for event in output.events:
            if isinstance(event, PainEstimate):
                self._estimate = event
                continue
            when = f"{datetime.fromtimestamp(event.t):%H:%M:%S}"
            print_line(event_line(when, event))
            match event:
                case FallCheck(state="open"):
                    print_line(styled(wording.ARE_YOU_OK, "fall"))
                case Prompt() | PromptStep(state="resumed"):
                    print_line(styled(wording.QUESTION_WAITING, "prompt"))
                case Answer(pain=int()) if self._estimate:
                    if 0 <= event.t - self._estimate.t < ESTIMATE_STALE_S:
                        print_line(event_line(when, self._estimate))
                    self._estimate = None
