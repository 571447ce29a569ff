"""The conversations of `lissom setup` and `lissom calibrate`."""

from collections.abc import Sequence
from pathlib import Path

import click

from edge_agent.cli import sensor_list
from edge_agent.cli.connecting import NotHeardError, wait_for_sensors
from edge_agent.cli.options import sensors_are_virtual
from edge_agent.live.attach import attached
from edge_agent.live.control import Connection, ask_status
from edge_agent.messages.commands import Calibrate, new_id
from edge_agent.report import wording
from edge_agent.report.terminal import console, printable
from edge_agent.settings import SensorSettings, load_settings, settings_path
from edge_agent.settings.schema import make_title
from edge_agent.sound import play_test_sound
from firmware_bridge.devices import MAKES
from firmware_bridge.errors import LissomError
from firmware_bridge.link.sensors import Nearby
from firmware_bridge.recordings.names import placement_called
from firmware_bridge.samples import PLACEMENTS, TRUNK, Placement


class NotCalibratedError(LissomError):
    """The wearer did not stand still and lean."""


def guide_setup(home: Path) -> None:
    _heading("1 of 3: Sensors")
    _choose_sensors(home)
    _heading("2 of 3: Calibration")
    if not load_settings(home).has_trunk_sensor:
        console.print("There is no movement sensor on the lower back to calibrate.")
    elif click.confirm(
        "Put the sensors on. Ready to stand still, then lean forward?", default=True
    ):
        try:
            guide_calibration(home)
        except (NotHeardError, NotCalibratedError) as error:
            console.print(str(error))
    else:
        console.print("Lissom will learn how they are worn from the first walk.")
    _heading("3 of 3: Sound")
    _test_sound(home)
    _heading("Ready")
    status = ask_status(home)
    console.print(wording.who_is_alerted(bool(status and status["situation"]["alerts_someone"])))
    console.print(wording.NOT_READ_LIVE)
    console.print("Lissom is running." if status else "Start it with `lissom run`.")


def guide_calibration(home: Path) -> None:
    with attached(home, simulated=sensors_are_virtual()) as agent:
        wait_for_sensors(agent, [sensor.address for sensor in load_settings(home).sensors])
        agent.send(Calibrate(new_id()))
        try:
            _say_each_step(agent)
        except KeyboardInterrupt:
            # Or the wearer's next bend, in whatever posture, would complete it.
            agent.send(Calibrate(new_id(), cancel=True))
            raise


def _say_each_step(agent: Connection) -> None:
    step = None
    while step != "done":
        if agent.status["situation"]["falls"]:
            agent.send(Calibrate(new_id(), cancel=True))
            console.print(wording.ARE_YOU_OK, style="bold red")
            raise NotCalibratedError("Calibration was stopped, because of the fall check.")
        if (event := agent.receive().get("event", {})).get("kind") == "calibration":
            if (step := event["step"]) == "failed":
                raise NotCalibratedError(wording.CALIBRATION["failed"])
            console.print(wording.CALIBRATION[step])


def _choose_sensors(home: Path) -> None:
    saved = load_settings(home).sensors
    if not (found := sensor_list.scan_nearby(home)) and not saved:
        raise LissomError(sensor_list.NONE_IN_RANGE)
    if found:
        sensor_list.print_nearby(found)
        console.print(f"\nPlaces: {', '.join(map(wording.place, PLACEMENTS))}.", style="dim")
        console.print("Answer “skip” for a sensor that is not yours.", style="dim")
    chosen: list[SensorSettings] = []
    for nearby in found:
        if placement := _ask_placement(nearby, _likeliest(nearby, found, saved), chosen):
            chosen.append(
                SensorSettings(address=nearby.address, placement=placement, make=nearby.make)
            )
    if not chosen and not saved:
        raise LissomError("No sensor was chosen, so nothing has been saved.")
    sensor_list.add(home, chosen)
    console.print()
    sensor_list.print_saved(home)


def _likeliest(nearby: Nearby, found: Sequence[Nearby], saved: Sequence[SensorSettings]) -> str:
    """The answer to offer. Where it could be a neighbour's sensor, that is to skip it."""
    for sensor in saved:
        if sensor.address == nearby.address:
            return wording.place(sensor.placement)
    if saved or len(found) > 1:
        return "skip"
    device = MAKES[nearby.make]
    return wording.place(TRUNK if device.gives_motion else device.usual_placement)


def _ask_placement(
    nearby: Nearby, offered: str, chosen: Sequence[SensorSettings]
) -> Placement | None:
    taken = {s.placement for s in chosen if s.gives_motion and MAKES[nearby.make].gives_motion}

    def placement(answer: str) -> Placement | None:
        if answer.strip().lower() == "skip":
            return None
        if not (place := placement_called(answer)):
            raise click.BadParameter("Type one of the places above, or skip.")
        if place in taken:
            raise click.BadParameter("Another movement sensor is already there.")
        return place

    name = printable(nearby.name) or make_title(nearby.make)
    question = f"Where is {name} ({nearby.address}) worn?"
    answer: Placement | None = click.prompt(
        question, offered, value_proc=placement, prompt_suffix=" "
    )
    return answer


def _test_sound(home: Path) -> None:
    console.print("Playing a few notes…", style="dim")
    sound = load_settings(home).sound
    if not play_test_sound(sound.volume, sound.earbuds):
        console.print(
            "There is no sound output. Connect earbuds or a speaker; `lissom doctor` checks it."
        )
    elif not click.confirm("Did you hear them?", default=True):
        console.print(f"Raise `volume` in {settings_path(home)}, or run `lissom doctor`.")


def _heading(text: str) -> None:
    console.print(f"\n{text}", style="bold")
