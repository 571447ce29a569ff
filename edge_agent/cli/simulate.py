"""`lissom simulate`"""

import re
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from firmware_bridge.virtual.running import Scheduled

FAULT = re.compile(r"(?P<name>[\w-]+)(=(?P<value>[^@]+))?@(?P<at>\d*\.?\d+)(@(?P<address>.+))?")


@click.command(
    context_settings={"allow_interspersed_args": False},
    short_help="Run a command with virtual Bluetooth sensors in range.",
)
@click.option(
    "--device",
    "makes",
    multiple=True,
    default=["movella"],
    metavar="MAKE",
    help="witmotion, movella, movesense, polar-h10, polar-sense, heart-rate or bitalino. "
    "Repeat it for more sensors. Default: movella.",
)
@click.option(
    "--address",
    "addresses",
    multiple=True,
    metavar="ADDRESS",
    help="One for each --device, in the same order, or none: D4:22:CD:00:00:01 and onwards.",
)
@click.option(
    "--placement",
    "placements",
    multiple=True,
    metavar="PLACEMENT",
    help="One for each --device, or none: the chest for a strap, otherwise the lower back.",
)
@click.option(
    "--recording",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Play this in place of the simulated wearer.",
)
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="NAME[=VALUE]@SECONDS[@ADDRESS]",
    help="Inject a fault, such as link_loss, this long after COMMAND starts. Repeat it for more.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Another wearer and clocks.")
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
def simulate(
    makes: tuple[str, ...],
    addresses: tuple[str, ...],
    placements: tuple[Any, ...],
    recording: Path | None,
    faults: tuple[str, ...],
    seed: int,
    command: tuple[str, ...],
) -> None:
    """Run COMMAND with virtual Bluetooth sensors in range (Linux only).

    Lissom's commands then use a temporary home, and mark their data as simulated.

    \b
    Examples:
      lissom simulate -- bash
      lissom simulate --device movella --address D4:22:CD:00:00:01 --fault link_loss@20 \\
        -- lissom run --sensor lower_back=D4:22:CD:00:00:01 --seconds 60
    """
    from firmware_bridge.recordings.names import placement_called
    from firmware_bridge.virtual import VirtualRadio, VirtualSensor
    from firmware_bridge.virtual.running import run_beside

    for option, given in (("--address", addresses), ("--placement", placements)):
        if given and len(given) != len(makes):
            raise click.UsageError(
                f"Give one {option} for each --device, not {len(given)} for {len(makes)}."
            )
    addresses = addresses or tuple(f"D4:22:CD:00:00:{n + 1:02X}" for n in range(len(makes)))
    placements = tuple(placement_called(typed) or typed for typed in placements)
    sensors = [
        VirtualSensor(make.lower(), address, placement, recording)
        for make, address, placement in zip_longest(makes, addresses, placements)
    ]
    radio = VirtualRadio(sensors, seed)
    schedule = [_scheduled(text) for text in faults]
    for planned in schedule:
        radio.check(planned.fault, planned.address, **planned.details)
    with radio:
        home = radio.folder / "home"
        home.mkdir(mode=0o700)
        status = run_beside(radio, command, {"LISSOM_SIMULATED_HOME": str(home)}, schedule)
    raise SystemExit(status)


def _scheduled(text: str) -> "Scheduled":
    from firmware_bridge.virtual.faults import FAULTS
    from firmware_bridge.virtual.running import Scheduled

    mistake = click.UsageError(f"Write --fault like stall@20 or drift=200@0@ADDRESS, not {text!r}.")
    if not (parts := FAULT.fullmatch(text)):
        raise mistake
    fault = parts["name"].lower().replace("-", "_")
    name = detail.name if (detail := FAULTS.get(fault)) else "value"
    try:
        details = {name: float(parts["value"])} if parts["value"] else {}
    except ValueError:
        raise mistake from None
    return Scheduled(float(parts["at"]), fault, parts["address"], details)
