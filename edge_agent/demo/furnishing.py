"""Makes a home look lived in: weeks of history up to this minute, and movements to replay."""

import time
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

from tzlocal import get_localzone

from edge_agent.coaching.clock import Span, day_at
from edge_agent.coaching.pacing import Pacing
from edge_agent.coaching.plan import Plan
from edge_agent.coaching.prompts import SNOOZE_S, Prompts
from edge_agent.demo.history import PLAN, Course, made_up_days
from edge_agent.demo.sensor import ADDRESS
from edge_agent.detection.found import Doing
from edge_agent.messages.commands import PutOffPrompt
from edge_agent.messages.events import Activity, Cue, Event, Gap, Movement, Prompt
from edge_agent.monitor import Monitor
from edge_agent.private_file import replace_private
from edge_agent.settings import SensorSettings, plan_path, save_sensors
from edge_agent.settings.file import change_settings
from edge_agent.store import Store
from firmware_bridge.samples import TRUNK, in_pieces
from firmware_bridge.simulator import Wearer
from models_onnx.loader import Models

DAYS = 35
# Long spells and no heart strap make few events, and so a quick start.
COURSE = Course(days_off=0.1, spell_s=600, heart_strap=False)
SEED = 3


def furnish(home: Path) -> None:
    """The home must be new."""
    zone, lately = get_localzone(), _lately()
    lately_s = round(time.time() - lately.duration_s - 1)
    save_sensors(home, [SensorSettings(address=ADDRESS, placement=TRUNK)])
    change_settings(home, {"sound": {"quiet_hours": []}})  # a demo is given at any hour
    replace_private(plan_path(home), PLAN.encode())
    with Store(home, origin="simulated") as store:
        state = _live_weeks(store, zone, lately_s) | _live_lately(store, lately, lately_s)
        state["prompt"] = _snoozed_prompt(store)
        store.commit(state)


def _lately() -> Wearer:
    """Enough bends for the agent to know the usual, and then a careful one."""
    wearer = Wearer(seed=2).stand(2).walk(12).stand(2)
    for number in range(10):
        wearer.bend(depth_deg=56 + 2 * number).stand(2)
    wearer.walk(6).stand(2).sit_down().sit(4).stand_up().stand(2)
    return wearer.bend(guarding=1).stand(2.5).bend().stand(6)


def _live_weeks(store: Store, zone: tzinfo, until_s: float) -> dict[str, Any]:
    """Returns the coach's state. Today's exercises and answers are left for the visitor."""
    pacing, hours = Pacing({}, zone), Plan().questions.waking_hours
    today, last = day_at(until_s, hours, zone), datetime.fromtimestamp(until_s, zone).date()
    for day in made_up_days(DAYS, last, zone, SEED, COURSE):
        events = list(_until(day, until_s, today.whole.start_s))
        for spell in (event for event in events if isinstance(event, Activity)):
            pacing.turn_to(day_at(spell.t, hours, zone), spell.t)
            active = spell.label in ("walking", "other")
            pacing.spend(Span(spell.t, spell.end), Doing.ACTIVE if active else Doing.SETTLED)
        store.add(events, clock_trusted=True)
    return pacing.state()


def _until(events: list[Event], until_s: float, today_s: float) -> Iterable[Event]:
    for event in events:
        if isinstance(event, Activity | Movement | Gap):
            if event.t < until_s:
                yield event if event.end <= until_s else replace(event, end=until_s)
        elif event.t < today_s:
            yield event


def _live_lately(store: Store, wearer: Wearer, start_s: float) -> dict[str, Any]:
    """Through the real pipeline, which leaves the signal, the mounting and a baseline."""
    monitor, chunks = Monitor(Models.load(), time_zone=get_localzone()), wearer.record(start_s)
    events = [event for piece in in_pieces(chunks, 30) for event in monitor.feed(*piece).events]
    events += monitor.finish().events
    seen = [event for event in events if isinstance(event, Activity | Movement | Cue)]
    store.add(seen, chunks, clock_trusted=True)
    return {part: monitor.state()[part] for part in ("mountings", "baseline")}


def _snoozed_prompt(store: Store) -> dict[str, Any] | None:
    """One that was put off a while ago, which the coach brings back at the first calm moment."""
    asked_s, prompts = round(time.time() - SNOOZE_S), Prompts(None)
    prompt = Prompt(asked_s, "random", f"prompt-{asked_s * 1000}")
    events = prompts.open(prompt)
    events += prompts.obey(PutOffPrompt("", prompt.prompt_id, "snooze"), asked_s)
    store.add(events, clock_trusted=True)
    return prompts.state()
