"""A month of wear and trouble through the whole agent: `python -m benchmarks.endurance`."""

import argparse
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks.endurance import checks
from benchmarks.endurance.home import Home
from benchmarks.endurance.month import Month
from benchmarks.endurance.readings import Reading
from edge_agent.settings import settings_path
from tests.broker import study_broker
from tests.edge_agent.sync.delivery.ends import Process, copy_of, tally
from tests.helpers import lissom, typed, wait_for
from tests.sound_server import PulseAudio, no_sound_system

IN_MEMORY = "/dev/shm"  # a month's commits would otherwise wait minutes for the disk
FIRST_PROMPT_BY_HOURS = 4.5
DELIVERED_WITHIN_S = 120


def endure(stack, options):
    """Prints a line a day, and returns the checks."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=IN_MEMORY)))
    stack.enter_context(PulseAudio(stack.enter_context(no_sound_system()))).plug("buds", "headset")
    broker, study = stack.enter_context(study_broker(folder)), folder / "collected"
    paired = lissom("pair", broker.enrol("home"), "--home", folder / "home")
    assert paired.exit_code == 0, paired.output
    settings_path(folder / "home").write_text(f"storage.keep_signal_days = {options.keep_days}\n")
    collect = typed("lissom", "collect", "--pairing", broker.enrol("collector"), "--into", study)
    collector = stack.enter_context(Process(collect, stdout=subprocess.DEVNULL)).process
    home = stack.enter_context(Home(folder / "home"))
    month = Month(home, broker, options.worn_hours, real_cadence=options.real_cadence)
    copy, readings = copy_of(home.folder, study), []

    print("day", *Reading.__annotations__)
    for day in range(options.days):
        month.live_through(day)
        readings.append(Reading.of(home, collector.pid, study))
        cells = (f"{round(value, 2):>{len(name)}}" for name, value in vars(readings[-1]).items())
        print(f"{day + 1:3}", *cells, flush=True)
    month.end()
    with suppress(AssertionError):  # the checks say what is missing
        wait_for(lambda: tally(copy) == home.told.total(), DELIVERED_WITHIN_S)
    if options.plot:
        from benchmarks.endurance.plot import plot

        plot(readings, options.plot)

    census = home.census()
    print("Events:", ", ".join(f"{count} {kind}" for kind, count in home.told.most_common()))
    print(f"The agent took {census.turns} turns, and {census.cpu_s:.0f} s of CPU.")
    return [
        *checks.growth_checks(readings, options.keep_days),
        *[checks.prompt_check(readings)] * (options.worn_hours >= FIRST_PROMPT_BY_HOURS),
        checks.load_check(home.loads, options.days, options.worn_hours),
        *checks.delivery_checks(home, month, copy),
        (census.sounded_s > 0, f"{census.sounded_s / 60:.0f} minutes of sound were rendered"),
        ((status := home.stop()) == 0, f"the agent stopped with status {status}"),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--worn-hours", type=float, default=12)
    parser.add_argument("--keep-days", type=float, default=7, help="of raw signal")
    parser.add_argument("--real-cadence", action="store_true", help="while worn; it is slow")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="of memory and disk")
    with ExitStack() as stack:
        found = endure(stack, parser.parse_args())
    for held, finding in found:
        print("ok    " if held else "FAILED", finding)
    sys.exit(not all(held for held, _ in found))


if __name__ == "__main__":
    main()
