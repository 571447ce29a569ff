"""How a running agent is doing, as plain JSON for `lissom status`, carers and the companion."""

from dataclasses import asdict

from edge_agent.live.control import Message
from edge_agent.live.household import Household
from edge_agent.live.intake import Intake
from edge_agent.messages.events import Advice, FallCheck, Storage
from edge_agent.messages.frames import Pose
from edge_agent.monitor import Output
from edge_agent.sound import Outputs

ADVICE_SHOWN_S = 12 * 3600
CLOSED_FALL_SHOWN_S = 3600


class Noticeboard:
    def __init__(self) -> None:
        self._activity: str | None = None
        self._storage_problem = ""
        self._advice: Advice | None = None
        self._closing: FallCheck | None = None

    def hear(self, output: Output) -> None:
        for message in (*output.events, *output.frames):
            match message:
                case Pose():
                    self._activity = message.activity
                case Storage():
                    self._storage_problem = "" if message.recording else message.reason
                case Advice():
                    self._advice = message
                case FallCheck(state="ok" | "recovered"):
                    self._closing = message

    def status(self, household: Household, intake: Intake, outputs: Outputs) -> Message:
        monitor, now_s = household.monitor, intake.now_s()
        advice = self._advice if self._advice and now_s < self._advice.t + ADVICE_SHOWN_S else None
        closing = self._closing
        closed = closing.fall_id if closing and now_s < closing.t + CLOSED_FALL_SHOWN_S else None
        problems = {
            "storage": [self._storage_problem],
            "sensors": [intake.radio.problem],
            "files": household.problems,
        }
        return {
            "t": now_s,
            "monitoring": monitor.absence is None,
            "reason": "link_lost" if monitor.absence == "stopped" else monitor.absence,
            "activity": None if monitor.absence else self._activity,
            "mounting": monitor.mounting_source,
            "left_off": monitor.left_off,
            "situation": asdict(monitor.situation),
            "closed_fall": closed,  # help can be called for it, though the disk may not have it
            "advice": advice and advice.text,
            "sound": {"output": outputs.name, "private": outputs.private},
            "clock_trusted": household.agent.clock_trusted,
            "simulated": household.simulated,
            "problems": [problem for some in problems.values() for problem in some if problem],
            "problem_kinds": [kind for kind, some in problems.items() if any(some)],
            "sensors": [asdict(status) for status in intake.radio.status()],
        }
