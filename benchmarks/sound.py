"""Latency and dropouts of the live agent, through a PulseAudio null sink.

python -m benchmarks.sound [--changes 1000] [--minutes 10] [--make movella]
"""

import argparse
import asyncio
import copy
import os
import sys
import time
from bisect import bisect_left
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))

from edge_agent.live.inbox import Inbox
from edge_agent.live.runner import LiveAgent
from edge_agent.messages.commands import PlayMusic, StartExercise, StopExercise, new_id
from edge_agent.messages.events import Prompt
from edge_agent.messages.frames import Reach
from edge_agent.sensing.resampling import RATE_HZ as GRID_HZ
from edge_agent.settings import SensorSettings, settings_path
from edge_agent.sound import RATE_HZ, Outputs, Soundscape
from edge_agent.sound.exercise_space import ExerciseSpace
from edge_agent.sound.outputs.player import Player
from edge_agent.sound.voice import Speech
from firmware_bridge.link.session import Session
from firmware_bridge.samples import TRUNK, Chunk
from firmware_bridge.simulator import Wearer
from firmware_bridge.virtual import VirtualRadio, VirtualSensor
from tests.edge_agent.sound.ears import clip
from tests.helpers import wait_for
from tests.sound_server import PulseAudio, no_sound_system

OTHER_SENSORS = [
    ("movesense", "left_thigh"),
    ("witmotion", "right_thigh"),
    ("polar-h10", "chest"),
    ("bitalino", "left_wrist"),
]
HEADER = "time_s,acc_x_mps2,acc_y_mps2,acc_z_mps2,gyr_x_radps,gyr_y_radps,gyr_z_radps"
STALL_S = 0.3
COLD_STARTS = 10
NEEDLE_FRAMES = 64


class Probe:
    """Watches the real classes at work. Its own cost is inside every figure."""

    def __init__(self, stack):
        self.packets = []  # of the lower back: (its last sample's time, when it arrived)
        self.handed = []  # (when the callback had its samples, the samples)
        self.calls = None  # a list, to log what the soundscape hears and how much it renders
        self.soundscape = None
        self.notes = 0
        self.offset_s = self.stall_s = self._arrival_s = 0.0
        for owner, name in [
            (Session, "_on_packets"),
            (Inbox, "put"),
            (Inbox, "take"),
            (Player, "_pull"),
            (Soundscape, "hear"),
            (Soundscape, "render"),
            (ExerciseSpace, "_climb"),
        ]:
            stack.enter_context(mock.patch.object(owner, name, self._around(owner, name)))
        # A decoder cannot be copied, so a copy of a soundscape gets its lines decoded.
        stack.enter_context(mock.patch.object(Speech, "__deepcopy__", decoded, create=True))

    def _around(self, owner, name):
        watch, real = getattr(self, f"_{name.lstrip('_')}"), getattr(owner, name)
        return lambda *arguments, **options: watch(real, *arguments, **options)

    def _on_packets(self, real, session, uuid, packets):
        self._arrival_s = packets[-1][0]
        real(session, uuid, packets)

    def _put(self, real, inbox, samples, now_s):
        if isinstance(samples, Chunk) and samples.placement == TRUNK:
            self.packets.append((float(samples.time_s[-1]), self._arrival_s))
        real(inbox, samples, now_s)

    def _take(self, real, inbox, offset_s):
        self.offset_s = offset_s
        return real(inbox, offset_s)

    def _pull(self, real, player, frame_count):
        if stall_s := self.stall_s:
            self.stall_s = 0.0
            time.sleep(stall_s)
        block = real(player, frame_count)
        self.handed.append((time.monotonic(), block))
        return block

    def _hear(self, real, soundscape, events, frames=()):
        if self.calls is not None:
            self.soundscape = self.soundscape or copy.deepcopy(soundscape)
            self.calls.append((events, frames))
        real(soundscape, events, frames)

    def _render(self, real, soundscape, frame_count):
        if self.calls is not None and self.soundscape:
            self.calls.append(len(self.handed))
        return real(soundscape, frame_count)

    def _climb(self, real, space, reach, **options):
        before = space._next_note_frame
        real(space, reach, **options)
        self.notes += space._next_note_frame != before


def decoded(line, _):
    return clip(line.name)


def latencies_s(probe, calls):
    """Replays the exercise, and keeps each Reach without which the next block would differ."""
    soundscape, earlier, waiting, found = probe.soundscape, None, [], []
    sample_times_s = [sample_s + probe.offset_s for sample_s, _ in probe.packets]
    for call in calls:
        if isinstance(call, int):
            handed_s, block = probe.handed[call]
            assert np.array_equal(soundscape.render(len(block)), block), "the replay has strayed"
            for arrival_s, without in waiting:
                if not np.array_equal(without.render(len(block)), block):
                    found.append(handed_s - arrival_s)
                    break  # one change, charged to the oldest packet that had a part in it
            waiting = []
            continue
        events, frames = call
        reach = next((frame for frame in frames if isinstance(frame, Reach)), None)
        for _, without in waiting:
            without.hear(events, [frame for frame in frames if frame is not reach])
        if reach and earlier and reach.t - earlier.t < 1:
            # Packets that queued up are timed from the first that completed a new sample.
            first = bisect_left(sample_times_s, earlier.t + 1 / GRID_HZ - 1e-6)
            waiting.append((probe.packets[first][1], without := copy.deepcopy(soundscape)))
            without.hear(events, [frame for frame in frames if frame is not reach])
        soundscape.hear(events, frames)
        earlier = reach or earlier
        if len(waiting) > 1 and not same_next(waiting[0][1], waiting[-1][1]):
            waiting.pop()
        elif len(waiting) > 1:
            waiting.pop(0)  # the older packet changed nothing
    return np.array(found)


def same_next(*soundscapes):
    return np.array_equal(*(copy.deepcopy(each).render(RATE_HZ // 100) for each in soundscapes))


def breaks_s(handed, recorded):
    """When the recording stops being, bit for bit, the next of the samples handed over."""
    times_s = np.array([time_s for time_s, _ in handed])
    ends = np.cumsum([len(block) for _, block in handed])
    # Adding zero turns -0.0 into 0.0.
    given, tape = np.concatenate([block for _, block in handed]) + 0.0, (recorded + 0.0).tobytes()
    here, there, found, in_step = 0, 0, [], False
    while here < len(given) and there < len(recorded):
        ours, theirs = given[here : here + RATE_HZ], recorded[there : there + RATE_HZ]
        count = min(len(ours), len(theirs))
        if in_step:
            differing = np.flatnonzero(ours[:count] != theirs[:count])
            same = differing[0] if len(differing) else count
            here, there, in_step = here + same, there + same, same == count
            if not in_step:
                found.append(times_s[np.searchsorted(ends, here, "right")])
        elif not ours.any():
            here += len(ours)
        else:
            here += np.flatnonzero(ours)[0]
            at = tape.find(given[here : here + NEEDLE_FRAMES].tobytes(), 4 * there)
            if in_step := at >= 0:
                there = at // 4
            else:
                here += RATE_HZ // 100
    assert here > len(given) - 2 * RATE_HZ, "the recording ends early"
    return np.array(found)


def write_exercise(path, minutes):
    """Two anchors and then bends, with a rest now and then in which a new set can begin."""
    wearer = Wearer(rate_hz=100).stand(20)
    for depth_deg in (45, 70):
        wearer.bend(depth_deg=depth_deg, hold_s=4).stand(2)
    while wearer.duration_s < 60 * minutes:
        for _ in range(20):
            wearer.bend(depth_deg=70, hold_s=0.1)
        wearer.stand(4)
    (chunk,) = wearer.record(placements=[TRUNK])
    rows = np.column_stack([chunk.time_s, chunk.acc_mps2, chunk.gyr_radps])
    np.savetxt(path, rows, "%.5f", ",", header=HEADER, comments="")


async def phases(agent, probe, options):
    """Returns each phase's start and end, and what the soundscape did during the exercise."""
    while any(sensor["state"] != "streaming" for sensor in agent.status()["sensors"]):
        await asyncio.sleep(0.2)
    await asyncio.sleep(2)
    spans, calls, probe.notes = {}, [], 0
    probe.calls, began_s = calls, None
    while probe.notes < 1.02 * options.changes:
        if not agent.status()["situation"]["exercise"]:
            agent.obey(StartExercise(new_id(), "bend", repetitions=100, sound="wave"))
        await asyncio.sleep(1)
        began_s = began_s or time.monotonic()
    probe.calls = None
    if began_s:
        spans["exercise"] = began_s, time.monotonic()
    agent.obey(StopExercise(new_id()))
    await asyncio.sleep(1)
    while agent.outputs.sounding:
        await asyncio.sleep(0.2)
    agent.obey(PlayMusic(new_id(), options.minutes + 1))
    await asyncio.sleep(2)
    began_s, used_s = time.monotonic(), time.process_time()
    await asyncio.sleep(60 * options.minutes)
    spans["music"] = began_s, ended_s = began_s, time.monotonic()
    print(f"CPU with music: {(time.process_time() - used_s) / (ended_s - began_s):.0%} of a core")
    status = agent.status()
    assert status["monitoring"], status
    assert status["situation"]["music"], status
    assert all(sensor["state"] == "streaming" for sensor in status["sensors"]), status
    probe.stall_s = STALL_S
    await asyncio.sleep(1)
    spans["injected stall"] = ended_s, time.monotonic()
    return spans, calls


async def monitor(folder, probe, options):
    write_exercise(folder / "bends.csv", 2 + options.changes / 150 + options.minutes)
    sensors = [
        VirtualSensor(make, f"AA:BB:CC:00:00:{number:02X}", placement, folder / "bends.csv")
        for number, (make, placement) in enumerate([(options.make, TRUNK), *OTHER_SENSORS])
    ]
    (home := folder / "home").mkdir(0o700)
    settings_path(home).write_text("[sound]\nquiet_hours = []\n")
    with VirtualRadio(sensors) as radio:
        os.environ.update(radio.environment)
        wanted = [SensorSettings(address=s.address, placement=s.placement) for s in sensors]
        agent, stop = LiveAgent(home, sensors=wanted, simulated=True), asyncio.Event()
        async with agent.started(), asyncio.TaskGroup() as tasks:
            tasks.create_task(agent.run_until(stop))
            result = await phases(agent, probe, options)
            stop.set()
    return result


def cold_start_s(probe):
    """From a chime being asked for, with the device closed, to its first samples."""
    with Outputs() as outputs:
        outputs.wait_until_known()
        first, began_s = len(probe.handed), time.monotonic()
        outputs.hear([Prompt(0, "guarded_spell", "")])
        wait_for(lambda: any(block.any() for _, block in probe.handed[first:]))
    return next(time_s for time_s, block in probe.handed[first:] if block.any()) - began_s


def silent_cpu():
    with Outputs() as outputs:
        outputs.wait_until_known()
        began_s, used_s = time.monotonic(), time.process_time()
        for _ in range(50):
            outputs.hear([])
            time.sleep(0.1)
        return (time.process_time() - used_s) / (time.monotonic() - began_s)


def spread(times_s):
    p50, p99, worst = np.percentile(times_s, [50, 99, 100]) * 1000
    return f"n = {len(times_s)}, median {p50:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms"


def main(options):
    with no_sound_system() as folder, PulseAudio(folder) as pulse, ExitStack() as stack:
        pulse.plug("buds", "headset")
        tape, probe = pulse.record("buds"), Probe(stack)
        spans, calls = asyncio.run(monitor(folder, probe, options))
        print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
        breaks = breaks_s(probe.handed, tape())
        counts = {}
        for name, (began_s, ended_s) in spans.items():
            counts[name] = np.count_nonzero((breaks >= began_s) & (breaks < ended_s))
            blocks = [pair for pair in probe.handed if began_s <= pair[0] < ended_s]
            audible = np.mean([block.any() for _, block in blocks])
            longest_ms = 1000 * np.diff([began_s, *(time_s for time_s, _ in blocks), ended_s]).max()
            print(
                f"{name}: {counts[name]} dropouts in {ended_s - began_s:.0f} s, sound in "
                f"{audible:.0%} of blocks, at most {longest_ms:.0f} ms between callbacks"
            )
        assert counts["injected stall"], "the search for dropouts missed one"
        if calls:
            print("packet to changed samples:", spread(latencies_s(probe, calls)))
        starts_s = [cold_start_s(probe) for _ in range(COLD_STARTS)]
        print("closed device to first sound:", spread(starts_s))
        print(f"silent outputs: {silent_cpu():.2%} of a core")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", type=int, default=1000, help="notes of exercise to time")
    parser.add_argument("--minutes", type=float, default=10, help="of music")
    parser.add_argument("--make", default="movella", help="of the lower back's sensor")
    main(parser.parse_args())
