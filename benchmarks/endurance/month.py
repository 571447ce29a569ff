"""The wearer's days, and what befalls the home in them."""

import random
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from benchmarks.endurance.home import DAY_S
from benchmarks.endurance.steps import BOOTED_S, THIGH, sensor_of
from edge_agent.messages.commands import GiveAnswer, ImOk, NeedHelp, new_id
from firmware_bridge.samples import TRUNK
from firmware_bridge.simulator import Wearer

HOUR_S = 3600
SCENE_S, STEP_S, FINE_STEP_S = 600, 60, 5
NIGHT_STEP_S = 100  # the coach takes two minutes without news for a jump of the clock
DAILY_SCENES = 4
FALLS_AT = 0.5  # of the time worn, as are the shares in `Trouble`
CLOCK_ERRORS_S = (-400 * DAY_S - 17, HOUR_S + 11, -HOUR_S - 7, 400 * DAY_S + 13, -93, 31)


class Trouble(NamedTuple):
    """It comes on the first day and every so many after, between two shares of the time worn."""

    every_days: int
    start: float
    end: float
    nights: int = 0

    def holds(self, day, share):
        now = (day % self.every_days, share)
        return (0, self.start) <= now < (self.nights, self.end)


BACK_LOST = Trouble(1, 0.10, 0.15)
THIGH_WORN = Trouble(2, 0.35, 0.60)  # it comes, and then it drops
PHYSIOLOGY_LOST = Trouble(2, 0.25, 0.55)
DISK_FULL = Trouble(3, 0.30, 0.80)
CLOCK_WRONG = Trouble(2, 0.40, 0.70)
BROKER_AWAY = Trouble(5, 0.20, 0.90, nights=1)


class Scenes:
    """Ten minutes each, from sitting to sitting."""

    def __init__(self):
        self.daily = [self._recorded(self._daily(seed)) for seed in range(DAILY_SCENES)]
        faller = Wearer(9, posture="sitting").sit(30).stand_up().walk(40).fall().lie(100)
        self.fall = self._recorded(faller.get_up().walk(30).stand(3).sit_down())

    @staticmethod
    def _daily(seed):
        wearer, guarding = Wearer(seed, posture="sitting").sit(60), 0.9 * (seed == 0)
        wearer.stand_up(guarding).walk(15 + 30 * seed).stand(5).bend(guarding=guarding).stand(20)
        return wearer.walk(10).stand(3).sit_down(guarding)

    @staticmethod
    def _recorded(wearer):
        wearer.sit(SCENE_S - wearer.duration_s)
        slow = [series for series in wearer.record_physiology() if series.signal != "emg_mv"]
        return [*wearer.record(placements=(TRUNK, THIGH)), *slow]


class Month:
    """Nights always go by in coarse turns. The hours worn do too, unless at the real cadence."""

    def __init__(self, home, broker, worn_hours, *, real_cadence):
        self._home, self._broker, self._coarse = home, broker, not real_cadence
        self._scene_count = round(worn_hours * HOUR_S / SCENE_S)
        self._scenes, self._random = Scenes(), random.Random(0)
        self._broker_is_away, self._met_ids = False, set()
        self.answers, self.falls_acted = [], 0
        self.met = Counter()  # answers, by the trouble that the agent had noticed

    def live_through(self, day):
        home, count = self._home, self._scene_count
        for number in range(count):
            share, falls = number / count, number == round(FALLS_AT * count)
            self._make_trouble(day, share)
            scene = self._scenes.fall if falls else self._random.choice(self._scenes.daily)
            self.falls_acted += falls
            self._act(scene, day, share, STEP_S if self._coarse and not falls else FINE_STEP_S)
            if falls:
                self._answer(None)
        self._make_trouble(day, 1)
        while home.steady_s < BOOTED_S + (day + 1) * DAY_S:  # the sensors are on their charger
            home.live(NIGHT_STEP_S)

    def end(self):
        """An answer has the sender send all that is waiting."""
        self._move_broker(away=False)
        self._answer(None)
        for _ in range(2):
            self._home.live(STEP_S)

    def _make_trouble(self, day, share):
        self._home.fill_disk(DISK_FULL.holds(day, share))
        error_s = CLOCK_ERRORS_S[day // CLOCK_WRONG.every_days % len(CLOCK_ERRORS_S)]
        self._home.wall_error_s = error_s * CLOCK_WRONG.holds(day, share)
        self._move_broker(away=BROKER_AWAY.holds(day, share))

    def _move_broker(self, *, away):
        if away != self._broker_is_away:
            self._broker.kill() if away else self._broker.start()
        self._broker_is_away = away

    def _act(self, scene, day, share, step_s):
        home, began_s = self._home, self._home.steady_s
        heard = [some for some in scene if _is_heard(sensor_of(some), day, share)]
        dropout_s = self._random.randrange(SCENE_S // 2, SCENE_S, STEP_S)
        for start_s in range(0, SCENE_S, step_s):
            missed_s = self._random.choice((0, 0.2, 1, 4)) * (start_s == dropout_s)
            came = [some.between(start_s + missed_s, start_s + step_s) for some in heard]
            came = [replace(some, time_s=some.time_s + began_s) for some in came]
            home.live(step_s, came, coarse=self._coarse)
            self._respond(day)

    def _respond(self, day):
        home, situation = self._home, self._home.status["situation"]
        prompt = None if situation["prompt_on_hold"] else situation["prompt"]
        if prompt and self._is_new(prompt["prompt_id"]):
            self._answer(prompt["prompt_id"])
        for fall in situation["falls"]:
            fall_id = fall["fall_id"]
            if self._is_new(fall_id):
                continue  # for a moment the button is deaf
            match day % 4:
                case 0:
                    pass  # it escalates, and is closed by walking
                case 1:
                    home.command(ImOk(new_id(), fall_id))
                case 2:
                    home.press(times=2)
                case 3 if not fall["called_for_help"]:
                    home.command(NeedHelp(new_id(), fall_id))

    def _is_new(self, an_id):
        new = an_id not in self._met_ids
        self._met_ids.add(an_id)
        return new

    def _answer(self, prompt_id):
        home, status = self._home, self._home.status
        self.answers.append(note := f"answer {len(self.answers)}")
        home.command(GiveAnswer(new_id(), prompt_id, *self._random.sample(range(11), 3), note))
        self.met["with the disk full"] += bool(status["problems"])
        self.met["with no broker"] += not status["sync"]["connected"]
        self.met["with the clock wrong"] += bool(home.wall_error_s)


def _is_heard(sensor, day, share):
    if sensor == TRUNK:
        return not BACK_LOST.holds(day, share)
    if sensor == THIGH:
        return THIGH_WORN.holds(day, share)
    return not PHYSIOLOGY_LOST.holds(day, share)
