"""The fall check aloud: the one sound that no volume or mute holds back."""

from edge_agent.messages.frames import Say, Situation
from edge_agent.sound import motifs
from edge_agent.sound.announcer import Announcer
from edge_agent.sound.blocks import Block
from edge_agent.sound.synth import Synth

CALL_LEVEL = 0.42
SPEECH_LEVEL = 0.65
CLOSING_GAIN = 0.4
PAUSE_S = 2.0
ESCALATED_PAUSE_S = 20.0
TICK_LEVEL = 0.3
LINES_SAID = (
    *("are_you_ok", "press_if_ok", "press_again", "help_heard", "after_help", "glad"),
    *("nobody_alerted", "will_alert", "trying_to_reach", "reached"),
)


class FallCall(Announcer):
    def __init__(self) -> None:
        super().__init__(CALL_LEVEL, SPEECH_LEVEL)
        self._fall_ids: set[str] = set()
        self._escalated = False
        self._lines: tuple[str, ...] = ()
        self._ticks = Synth()  # apart, so that they and the words do not cut each other short

    @property
    def asking(self) -> bool:
        return bool(self._fall_ids)

    @property
    def sounding(self) -> bool:
        return super().sounding or self._ticks.sounding

    def follow(self, situation: Situation) -> None:
        """Starts again from the top if there is news, so that nothing outdated is said."""
        fall_ids = {fall.fall_id for fall in situation.falls}
        escalated = all(fall.escalated for fall in situation.falls)
        called = any(fall.called_for_help for fall in situation.falls)
        with_a_contact = "trying_to_reach" if escalated or called else "will_alert"
        truth = with_a_contact if situation.alerts_someone else "nobody_alerted"
        if all(fall.reached for fall in situation.falls):
            truth = "reached"
        lines = (
            ("help_heard", truth, "after_help") if called else ("are_you_ok", "press_if_ok", truth)
        )
        if fall_ids:
            if fall_ids - self._fall_ids or (escalated, lines) != (self._escalated, self._lines):
                self.cut()
        elif self.asking:
            self.cut()
            self.add("closing", motifs.FALL_SETTLED, "glad", gain=CLOSING_GAIN)
        self._fall_ids, self._escalated, self._lines = fall_ids, escalated, lines

    def reply(self, say: Say) -> None:
        """Answers a press in the middle of the check, which then starts again."""
        self.cut()
        self.add("reply", *say.lines, pause_s=PAUSE_S)

    def tick(self) -> None:
        self._ticks.hush()
        self._ticks.play(motifs.performed(motifs.TICK), TICK_LEVEL, self._ticks.now)

    def add_to(self, block: Block) -> None:
        super().add_to(block)
        self._ticks.add_to(block)

    def take_turn(self, most_frames: int) -> int:
        if self.asking and not self.frames_booked:
            self.add("call", motifs.FALL_CALL, motifs.FALL_CALL)
            pause_s = ESCALATED_PAUSE_S if self._escalated else PAUSE_S
            self.add("call", *self._lines, pause_s=pause_s)
        return super().take_turn(most_frames)
