"""Decides what is heard, from the monitor's events and frames."""

from collections.abc import Iterable
from typing import Literal

from edge_agent.messages.events import (
    Answer,
    Calibration,
    Cue,
    Event,
    Exercise,
    ExerciseStep,
    Prompt,
    PromptStep,
    Repetition,
)
from edge_agent.messages.frames import Breath, Focus, Frame, Pose, Reach, Say, Situation, Tick
from edge_agent.sound import motifs, music
from edge_agent.sound.announcer import Announcer
from edge_agent.sound.blocks import Block, silence
from edge_agent.sound.exercise_space import ExerciseSpace
from edge_agent.sound.fader import Fader, Layer
from edge_agent.sound.fall_call import FallCall
from edge_agent.sound.synth import QUICK_FADE_S, limited

Audience = Literal["private", "open", "alarm"]

MOTIF_LEVEL = 0.28
SPEECH_LEVEL = 0.5
MUSIC_FADE_S = 1.0
CALIBRATION_LINES = {"stand": "stand", "bend": "lean"}


class Soundscape:
    """Call `hear` with what has just happened, then `render` the sound that comes next.

    One is needed for each audio output, and it is not thread-safe. What lasts (a fall check,
    quiet, an exercise, music) is taken from the latest `Situation`.

    Args:
        volume: From 0 to 1, for everything but the fall check, which must always be heard.
        bend_notes: Whether the wave follows every bend. Too much for all-day wear.
        audience: Earbuds are "private". "open" leaves out private words, and "alarm" all but the
            fall check.
    """

    def __init__(
        self, volume: float = 0.4, bend_notes: bool = False, audience: Audience = "private"
    ) -> None:
        self._volume = _checked(volume)
        self._bend_notes, self._audience = bend_notes, audience
        self._situation = Situation()
        self._fall_call = FallCall()
        self._gate = Fader(self._gate_gain())
        self._announcer = Announcer(MOTIF_LEVEL, SPEECH_LEVEL)
        self._space = ExerciseSpace()
        self._music = music.AttentionMusic()
        self._music_layer = Layer(self._music.render)
        self._exercising_to_music = False

    @property
    def volume(self) -> float:
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._volume = _checked(volume)
        self._set_gate()

    @property
    def sounding(self) -> bool:
        """Whether it has sound to render, or may have at any moment."""
        return (
            self._fall_call.asking
            or any(part.sounding for part in (self._fall_call, self._announcer, self._space))
            or not self._music_layer.shut
            or bool(self._situation.exercise and self._gate.target)
        )

    @property
    def has_music(self) -> bool:
        return self._situation.music and bool(self._gate.target)

    @property
    def follows_movement(self) -> bool:
        """Whether a movement must be heard at once."""
        return self._bend_notes or bool(self._situation.exercise)

    def hear(self, events: Iterable[Event], frames: Iterable[Frame] = ()) -> None:
        frames = list(frames)
        for frame in frames:
            if isinstance(frame, Situation):
                self._follow(frame)
            elif isinstance(frame, Say) and self._fall_call.asking and not frame.private:
                self._fall_call.reply(frame)
            elif isinstance(frame, Tick):
                self._fall_call.tick()
        if not self._gate.target:
            return  # what comes while the gate is shut would only mislead later
        for event in events:
            self._announce(event)
        reach = pose = None
        for frame in frames:
            match frame:
                case Reach():
                    reach = frame
                case Pose():
                    pose = frame
                case Breath():
                    self._space.notice(frame)
                case Focus():
                    self._music.follow(frame)
                case Say() if self._audience == "private" or not frame.private:
                    self._announcer.cut("say")
                    self._announcer.add("say", *frame.lines)
        if reach:
            self._space.follow(reach, self._situation.exercise)
            self._exercising_to_music = reach.sound == "music"
            self._set_music()
        elif pose and self._bend_notes and not self._situation.exercise:
            self._space.follow_bend(pose)

    def render(self, frame_count: int) -> Block:
        block, done = silence(frame_count), 0
        while done < frame_count:
            count = self._fall_call.take_turn(self._announcer.take_turn(frame_count - done))
            part = block[done : done + count]
            self._space.add_to(part)
            self._music_layer.add_to(part)
            part *= self._announcer.ducking.render(count)
            self._announcer.add_to(part)
            part *= self._gate.render(count)
            self._fall_call.add_to(part)
            done += count
        return limited(block)

    def _gate_gain(self) -> float:
        """The one gate, for every sound but the fall check."""
        shut = self._situation.quiet or self._situation.falls or self._audience == "alarm"
        return 0.0 if shut else self._volume

    def _set_gate(self) -> None:
        gain = self._gate_gain()
        if self._gate.target and not gain:
            self._announcer.cut()
            self._space.hush()
        self._gate.aim(gain, QUICK_FADE_S)
        self._set_music()

    def _set_music(self) -> None:
        situation = self._situation
        wanted = situation.music or (situation.exercise and self._exercising_to_music)
        if self._gate.target:
            self._music_layer.aim(1.0 if wanted else 0.0, MUSIC_FADE_S)
        else:
            self._music_layer.aim(0.0, QUICK_FADE_S)

    def _follow(self, situation: Situation) -> None:
        before, self._situation = self._situation, situation
        if situation.exercise != before.exercise:
            self._space.start_over()
            self._exercising_to_music = False
        self._fall_call.follow(situation)
        self._set_gate()
        if before.falls and self._gate.target:
            self._announcer.hold(self._fall_call.frames_booked)
            if situation.prompt and not situation.prompt_on_hold:
                self._announce(situation.prompt)

    def _announce(self, event: Event) -> None:
        announcer = self._announcer
        match event:
            case Cue(reason=reason):
                words = ["sensor_lost"] * (reason == "sensor_lost")
                announcer.add_once(reason, motifs.CUES[reason], *words)
            case Prompt() | PromptStep(state="resumed"):
                announcer.add_once("prompt", motifs.PROMPT)
            case Answer():
                announcer.add_once("answer", motifs.ANSWER)
            case Repetition():
                announcer.cut("count")
                announcer.add("count", motifs.REPETITION, str(event.number))
            case Calibration(step=step):
                self._instruct(motifs.CALIBRATION[step], CALIBRATION_LINES.get(step, ""))
            case ExerciseStep(instruction=line):
                self._instruct(motifs.STEP, f"go_{event.exercise}" if line == "go" else line)
            case Exercise(repetitions=0):
                announcer.cut("instruction")
                self._instruct(motifs.ANSWER)
            case Exercise():
                self._instruct(motifs.FINISHED, "well_done")

    def _instruct(self, *parts: motifs.Motif | str) -> None:
        """A sentence that has begun is finished, but one that has not is out of date."""
        self._announcer.forget("instruction")
        self._announcer.add("instruction", *parts)


def _checked(volume: float) -> float:
    if not 0 <= volume <= 1:
        raise ValueError(f"Volume runs from 0 to 1, not {volume:g}.")
    return volume
