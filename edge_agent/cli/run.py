"""`lissom run`"""

from pathlib import Path

import click

from edge_agent.cli.options import (
    NumberRange,
    chosen_home,
    home_option,
    json_option,
    sensors_are_virtual,
)


@click.command(short_help="Monitor the wearer, until Ctrl-C.")
@click.option(
    "--sensor",
    "sensors",
    multiple=True,
    metavar="PLACEMENT=ADDRESS",
    help="Use this sensor, and not the saved ones. Repeat it for more.",
)
@click.option(
    "--seconds", type=NumberRange(0, 1e9, min_open=True), metavar="N", help="Stop after this."
)
@click.option(
    "--broker", metavar="URL", help="Sync with this MQTT broker, in place of any paired one."
)
@json_option("Print every event as a line of JSON.")
@home_option()
def run(
    sensors: tuple[str, ...],
    seconds: float | None,
    broker: str | None,
    as_json: bool,
    home: Path | None,
) -> None:
    """Monitor the wearer from Bluetooth sensors, until stopped with Ctrl-C.

    \b
    Examples:
      lissom run
      lissom run --sensor lower_back=D4:22:CD:00:12:34 --seconds 60 --json
    """
    import asyncio
    import logging

    from edge_agent.cli.live_output import Sentences, print_json
    from edge_agent.cli.lossy_output import drop_what_cannot_be_printed
    from edge_agent.cli.sensor_arguments import parse_sensors
    from edge_agent.live.runner import LiveAgent, run_until_signalled

    drop_what_cannot_be_printed()
    logging.getLogger("firmware_bridge").setLevel(logging.INFO)
    agent = LiveAgent(
        chosen_home(home),
        sensors=parse_sensors(sensors),
        broker_url=broker,
        simulated=sensors_are_virtual(),
        on_outcome=print_json if as_json else Sentences().print,
    )
    asyncio.run(run_until_signalled(agent, seconds))
