"""Which detections earn a cue, a prompt or a fall check, and what becomes of the answers."""

import math
from collections.abc import Mapping
from datetime import tzinfo
from typing import Any

from edge_agent.coaching import cues
from edge_agent.coaching.baseline import Baseline
from edge_agent.coaching.beats import Beats
from edge_agent.coaching.clock import MINUTE_S, Day, Span, day_at
from edge_agent.coaching.fall_check import FallChecks
from edge_agent.coaching.gate import Gate
from edge_agent.coaching.guarding import Guarding
from edge_agent.coaching.pacing import Pacing
from edge_agent.coaching.plan import Dose, Plan
from edge_agent.coaching.presence import Presence
from edge_agent.coaching.prompts import Prompts
from edge_agent.coaching.ration import Rations
from edge_agent.coaching.routine import Routine
from edge_agent.coaching.schedule import Schedule
from edge_agent.detection.found import Doing, Stirring, Walking
from edge_agent.messages import commands
from edge_agent.messages.events import (
    Advice,
    Answer,
    BadDay,
    Cue,
    CueReason,
    Event,
    Exercise,
    ExerciseName,
    Exposure,
    Fall,
    GuardingLabel,
    Monitoring,
    Movement,
    Prompt,
    PromptReason,
    Unsteady,
    Vitals,
    fall_id,
)
from edge_agent.messages.frames import Situation

News = Event | Walking | Doing | Stirring
CoachCommand = commands.FallCommand | commands.PromptCommand | commands.DailyCommand
LOAD_WEIGHED_EVERY_S = 5 * MINUTE_S


class Coach:
    """Tell it the time with `advance` before each piece of news and each command."""

    def __init__(
        self,
        state: Mapping[str, Any],
        time_zone: tzinfo,
        protective_model: str,
        *,
        seed: int = 0,
        monitored: bool = True,
    ) -> None:
        self.falls = FallChecks(state.get("fall_checks"), state.get("closed_falls"))
        self._time_zone = time_zone
        self._routine: Routine | None = None
        self._plan, self._plan_state = Plan(), state.get("plan", {})
        self._beats, self._presence = Beats(), Presence(monitored=monitored)
        self._gate = Gate(state.get("gate"), time_zone)
        self._rations = Rations(state.get("rations"))
        self._guarding = Guarding(Baseline(state.get("baseline"), protective_model), time_zone)
        self._schedule = Schedule(self._rations, seed, time_zone)
        self._prompts = Prompts(state.get("prompt"))
        self._pacing = Pacing(state, time_zone)
        self._lost = cues.LostSensor()
        self._bad_day = Span(*state.get("bad_day", ()))
        self._day: Day | None = None
        self._spent_until_s = math.nan

    def state(self) -> dict[str, Any]:
        return self._pacing.state() | {
            "baseline": self._guarding.baseline.state(),
            "fall_checks": self.falls.state(),
            "closed_falls": dict(self.falls.closed),
            "rations": self._rations.state(),
            "gate": self._gate.state(),
            "prompt": self._prompts.state(),
            "bad_day": list(self._bad_day),
            "plan": self._plan_state,
        }

    @property
    def baseline(self) -> Baseline:
        return self._guarding.baseline

    @property
    def now_s(self) -> float:
        """The latest time told. Samples lag the ticks, and must not seem to turn it back."""
        return self._beats.now_s

    @property
    def situation(self) -> Situation:
        now_s = self.now_s
        prompt = None if self._is_occupied(now_s) else self._prompts.waiting
        return Situation(
            falls=self.falls.open_falls,
            alerts_someone=bool(self._routine and self._routine.alerts_someone),
            prompt=prompt,
            # Only with a prompt, so that everyday movement does not change the situation.
            prompt_on_hold=prompt is not None and not self._presence.is_calm(now_s),
            quiet=not math.isnan(now_s) and self._gate.is_quiet(now_s),
            muted_until=self._gate.muted_until(now_s),
            bad_day=self._bad_day.is_running(now_s),
            break_after_min=self._pacing.break_after_min if self._routine else None,
        )

    def dose(self, exercise: ExerciseName) -> Dose:
        return self._plan.dose(exercise, self._bad_day.is_running(self.now_s))

    def follow(self, routine: Routine) -> None:
        self._routine, self._plan, self._day = routine, routine.plan, None
        self._plan_state = routine.plan.state()
        self._gate.quiet_hours, self._schedule.draws = routine.quiet_hours, True
        self._pacing.follow(routine.plan.breaks)

    def advance(self, now_s: float) -> list[Event]:
        events: list[Event] = []
        before_s = self.now_s
        if self._beats.set(now_s, monitored=self._presence.monitored):
            self._presence.forget_times(now_s)
            self._lost.settle()
            self._pacing.clock_was_set(0.0 if math.isnan(before_s) else now_s - before_s)
            self._spent_until_s = now_s
            events += self._prompts.expire(now_s)
        while (beat_s := self._beats.take(self._presence.calm_from_s)) is not None:
            if self.falls.any_open and self.falls.resumed:
                events += self.falls.advance(beat_s)
            events += self._on_beat(beat_s)
        at_rest = self._routine and self._routine.at_rest
        return events if at_rest else [*events, *self.falls.advance(now_s)]

    def notice(self, news: News, now_s: float) -> list[Event]:
        """An event as it should be recorded, and whatever follows from the news."""
        if isinstance(news, Walking):
            return [*self.falls.walked(news.since_s, now_s)]
        events = self._spend(now_s) if isinstance(news, Doing | Monitoring) else []
        if isinstance(news, Monitoring):
            self._lost.notice(news, self._day_at(news.t), was_monitored=self._presence.monitored)
            if news.reason == "not_worn" and self._presence.monitored:
                self._pacing.take_back(Span(news.t, now_s))
        self._presence.notice(news, now_s)
        return events + self._react(news, now_s) if isinstance(news, Event) else events

    def obey(
        self, command: CoachCommand, now_s: float, vitals: Vitals | None = None
    ) -> list[Event]:
        match command:
            case commands.GiveAnswer():
                return self._answer(command, now_s, vitals)
            case commands.PromptShown() | commands.PutOffPrompt():
                return self._prompts.obey(command, now_s)
            case commands.Mute():
                return [self._gate.mute(command.minutes, now_s)]
            case commands.SetBadDay():
                return self._set_bad_day(command.on, now_s)
            case commands.LabelGuarding():
                return [GuardingLabel(now_s, command.movement_id, command.careful)]
        return self.falls.obey(command, now_s)

    def _react(self, event: Event, now_s: float) -> list[Event]:
        practised = self._presence.was_practising
        match event:
            case Movement():
                self._pacing.still_s = 0.0
                return [event] if practised(event.t, event.end) else self._judge(event, now_s)
            case Fall():
                self._schedule.drop_trigger()
                return [event, *self.falls.open(event, fall_id(event.t))]
            case Unsteady() if not practised(event.t, event.raised):
                return [event, *self._cue("unsteady", now_s)]
            case Exposure() if not practised(event.t, event.end):
                return [event, *self._cue(event.reason, now_s)]
            case Exercise() if event.repetitions and self._plan.questions.after_exercise:
                self._trigger("after_exercise", now_s)
        return [event]

    def _judge(self, movement: Movement, now_s: float) -> list[Event]:
        movement = self._guarding.judge(movement, now_s)
        if not movement.guarded:
            return [movement]
        if self._guarding.in_a_spell(now_s) and self._plan.questions.after_guarded_spell:
            self._trigger("guarded_spell", now_s)
        return [movement, *self._cue("guarded", now_s)]

    def _trigger(self, reason: PromptReason, now_s: float) -> None:
        if not self.falls.any_open:
            self._schedule.trigger(reason, now_s)
            self._beats.add_one(now_s)

    def _answer(
        self, given: commands.GiveAnswer, now_s: float, vitals: Vitals | None
    ) -> list[Event]:
        ratings = (given.pain, given.worry, given.confidence)
        given_s = now_s - given.given_ago_s
        vitals = vitals if given.given_ago_s < MINUTE_S else None  # they are of the last minute
        answer = Answer(given_s, given.prompt_id, *ratings, given.note, vitals)
        self._schedule.answered(given_s)
        events = [answer, *self._prompts.answered(answer, now_s)]
        if max(given.pain or 0, given.worry or 0) >= self._plan.questions.very_high_from:
            events.append(Advice(now_s, self._plan.urgent_care))
        return events

    def _set_bad_day(self, on: bool, now_s: float) -> list[Event]:
        if on == self._bad_day.is_running(now_s):
            return []
        events = self._spend(now_s)
        self._bad_day = Span(now_s, self._day_at(now_s).whole.end_s) if on else Span()
        self._pacing.mark_bad_day(on)
        return [*events, BadDay(now_s, on)]

    def _on_beat(self, now_s: float) -> list[Event]:
        day = self._day_at(now_s)
        events = self._spend(now_s) + self._prompts.expire(now_s)
        if self._routine and day.waking.holds(now_s):
            events += self._slow_cues(now_s, day)
        if self._presence.is_calm(now_s) and self._may_speak(now_s):
            events += self._ask(now_s, day)
        return events

    def _slow_cues(self, now_s: float, day: Day) -> list[Event]:
        pacing = self._pacing
        if self._lost.is_due(now_s) and (cue := self._cue("sensor_lost", now_s)):
            self._lost.settle()
            return cue
        if not self._presence.is_up:
            return []
        if pacing.still_s >= pacing.break_after_min * MINUTE_S and (
            cue := self._cue("long_stillness", now_s)
        ):
            pacing.still_s = 0.0
            return cue
        # Someone who is already resting needs no word about doing less.
        weigh = now_s % LOAD_WEIGHED_EVERY_S == 0 and pacing.still_s < LOAD_WEIGHED_EVERY_S
        if weigh and not self._rations.count("busy_day", day.whole) and pacing.is_busy:
            return self._cue("busy_day", now_s)
        return []

    def _ask(self, now_s: float, day: Day) -> list[Event]:
        if self._prompts.any_alive:
            return self._prompts.resume(now_s)
        questions, bad_day = self._plan.questions, self._bad_day.is_running(now_s)
        if reason := self._schedule.take_turn(now_s, day, questions, bad_day=bad_day):
            prompt_id = f"prompt-{round(now_s * 1000)}"
            return self._prompts.open(Prompt(now_s, reason, prompt_id, questions.ask))
        return []

    def _cue(self, reason: CueReason, now_s: float) -> list[Event]:
        wanted = self._plan.cue_is_on(reason, self._bad_day.is_running(now_s))
        if wanted and self._may_speak(now_s) and cues.take_turn(self._rations, reason, now_s):
            return [Cue(now_s, reason)]
        return []

    def _may_speak(self, now_s: float) -> bool:
        return not (self._is_occupied(now_s) or self._gate.is_quiet(now_s))

    def _is_occupied(self, now_s: float) -> bool:
        return self.falls.any_open or self._presence.was_practising(now_s, now_s)

    def _spend(self, now_s: float) -> list[Event]:
        """Put the time since the last call down to what the wearer was doing."""
        start_s = self._spent_until_s
        self._spent_until_s = now_s = max(now_s, start_s)
        if not self._routine:
            return []
        self._pacing.spend(Span(start_s, now_s), self._presence.doing)
        if self._presence.was_practising(now_s, now_s):
            self._pacing.still_s = 0.0
        return self._pacing.turn_to(self._day_at(now_s), now_s)

    def _day_at(self, now_s: float) -> Day:
        if not (self._day and self._day.whole.holds(now_s)):
            self._day = day_at(now_s, self._plan.questions.waking_hours, self._time_zone)
        return self._day
