"""`lissom sensors`"""

from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option, json_option


@click.command(short_help="List, scan for, add or remove sensors.")
@click.argument(
    "action",
    type=click.Choice(["list", "scan", "add", "remove"]),
    default="list",
    metavar="[ACTION]",
)
@click.argument("arguments", nargs=-1, metavar="[SENSOR]...")
@click.option("--make", metavar="MAKE", help="With add: for a sensor that is not in range now.")
@json_option("Print each sensor as a line of JSON.")
@home_option()
def sensors(
    action: str, arguments: tuple[str, ...], make: str | None, as_json: bool, home: Path | None
) -> None:
    """List the saved sensors, scan for others, or add or remove some.

    A movement sensor that is added takes the place of any other at its placement. Remove a sensor
    by its address or placement. A running agent follows the change.

    \b
    Examples:
      lissom sensors
      lissom sensors scan
      lissom sensors add lower_back=D4:22:CD:00:12:34
      lissom sensors remove D4:22:CD:00:12:34
    """
    if bool(arguments) != (action in ("add", "remove")):
        raise click.UsageError(f"{action} takes {'no' if arguments else 'at least one'} SENSOR.")

    from edge_agent.cli import sensor_list
    from edge_agent.cli.sensor_arguments import parse_sensors

    home = chosen_home(home)
    if action == "scan":
        return sensor_list.print_nearby(sensor_list.scan_nearby(home), as_json=as_json)
    if action == "add":
        sensor_list.add(home, sensor_list.identified(home, parse_sensors(arguments, make)))
    elif action == "remove":
        sensor_list.remove(home, arguments)
    return sensor_list.print_saved(home, as_json=as_json)
