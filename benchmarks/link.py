"""Time the link's recovery and its CPU, against virtual sensors: python -m benchmarks.link"""

import asyncio
import gc
import logging
import os
import statistics
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

from firmware_bridge.link.backlog import NEVER_CALM
from firmware_bridge.link.link import Link
from firmware_bridge.link.sensors import Wanted
from firmware_bridge.samples import PLACEMENTS, TRUNK
from firmware_bridge.virtual import VirtualRadio, VirtualSensor

EVERY_MAKE = [
    "witmotion", "movella", "movesense", "polar-h10", "polar-sense", "heart-rate", "bitalino",
]  # fmt: skip
FULL_KIT = [*EVERY_MAKE, "movella"]
ROUNDS = 29  # of seven losses
LASTING, LASTING_S = ("out_of_range", "adapter_off"), 2
CPU_S = 8


@asynccontextmanager
async def streaming(makes):
    sensors = [
        VirtualSensor(make, f"AA:BB:CC:00:00:{number:02X}", PLACEMENTS[number])
        for number, make in enumerate(makes)
    ]
    with VirtualRadio(sensors) as radio:
        os.environ.update(radio.environment)
        link = Link([Wanted(s.address, s.placement) for s in sensors], lambda samples: None)
        running = asyncio.create_task(link.run())
        try:
            while any(status.state != "streaming" for status in link.status()):
                await asyncio.sleep(0.05)
            yield radio, link
        finally:
            running.cancel()
            await asyncio.wait([running])


async def times_to_stream_s(radio, link, fault):
    """From the end of the fault to each sensor's first samples on a new connection."""
    waiting = {status.address: status.reconnections for status in link.status()}
    details = {"seconds": LASTING_S} if fault in LASTING else {}
    began_s, times_s = time.monotonic() + details.get("seconds", 0), []
    await asyncio.to_thread(radio.inject, fault, **details)
    while waiting:
        await asyncio.sleep(0.01)
        for status in link.status():
            if status.reconnections > waiting.get(status.address, status.reconnections):
                del waiting[status.address]
                times_s.append(time.monotonic() - began_s)
    return times_s


def footprint():
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    resident_mb = pages * os.sysconf("SC_PAGESIZE") / 1e6
    descriptors = len(list(Path("/proc/self/fd").iterdir()))
    return f"{descriptors} descriptors, {resident_mb:.1f} MB, {sys.getallocatedblocks()} blocks"


async def recovery():
    async with streaming(EVERY_MAKE) as (radio, link):
        await times_to_stream_s(radio, link, "link_loss")
        print("before:", footprint())
        for fault in ("link_loss", "forget", "restart_bluez", *LASTING):
            times_s = []
            for _ in range(ROUNDS if fault == "link_loss" else 3):
                times_s += await times_to_stream_s(radio, link, fault)
            median_s, worst_s = statistics.median(times_s), max(times_s)
            print(f"{fault} × {len(times_s)}: median {median_s:.2f} s, worst {worst_s:.2f} s")
            print("  then:", footprint())


async def cpu(title, makes):
    """Collecting as the agent does, whose own wake-ups are therefore counted too."""
    # Imported late, to keep them out of the footprint.
    from edge_agent.live.inbox import CALM_MPS2
    from edge_agent.live.runner import RESTING_STEP_S, STEP_S

    paces = {"all day": (CALM_MPS2, RESTING_STEP_S), "in an exercise": (NEVER_CALM, STEP_S)}
    shares = []
    async with streaming(makes) as (_, link):
        for label, (calm_mps2, step_s) in paces.items():
            link.let_wait({TRUNK: calm_mps2})
            await asyncio.sleep(0.5)
            used_s = time.process_time()
            for _ in range(round(CPU_S / step_s)):
                await asyncio.sleep(step_s)
                link.collect()
            shares.append(f"{label} {(time.process_time() - used_s) / CPU_S:.2%}")
    print(f"{title}, share of a core: {', '.join(shares)}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # of each fault
    asyncio.run(recovery())
    asyncio.run(cpu("one WitMotion", ["witmotion"]))
    asyncio.run(cpu("one Movesense", ["movesense"]))
    asyncio.run(cpu("one Movella DOT", ["movella"]))
    asyncio.run(cpu("one Polar H10", ["polar-h10"]))
    asyncio.run(cpu("six IMUs, a strap and a BITalino", FULL_KIT))
