import asyncio
from datetime import datetime

from edge_agent.live.household import Household
from edge_agent.live.intake import Intake
from edge_agent.live.time_base import TimeBase
from firmware_bridge.simulator import Wearer


def test_time_that_is_set_back_is_not_counted_twice(tmp_path):
    [chunk] = Wearer(posture="sitting").sit(60).record()
    now_s, started_s = 0.0, datetime(2026, 6, 1, 12).timestamp()

    async def live(intake):
        nonlocal now_s, started_s
        intake._clock = TimeBase(lambda: now_s, lambda: started_s + now_s)
        intake.open()
        for now_s in (30.0, 60.0):
            intake._receive(chunk.between(now_s - 30, now_s))
            intake.feed()
            intake.tick(late_s=0.0)
            started_s -= 1800
            intake.follow_clock()
        await intake.close()

    with Household(tmp_path, simulated=False) as household:
        asyncio.run(live(Intake(household, (), lambda: None)))
        today = household.monitor.state()["pacing"]["today"]
    assert 0 < sum(today["monitored_s"]) <= 60
