"""Options that several commands share."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from edge_agent.home_folder import chosen_home as chosen_home
from edge_agent.home_folder import sensors_are_virtual as sensors_are_virtual

Command = TypeVar("Command", bound=Callable[..., Any])


class NumberRange(click.FloatRange):
    """click's own range lets nan through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class WholeNumber(click.IntRange):
    """For what a wearer types. click's own messages are a programmer's."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return super().convert(value, param, ctx)
        except click.BadParameter:
            self.fail(f"give a whole number from {self.min} to {self.max}.", param, ctx)


def home_option(
    help_text: str = "The folder for settings and data. Default: this user's data folder.",
) -> Callable[[Command], Command]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--home", type=folder, metavar="DIR", help=help_text)


def json_option(help_text: str) -> Callable[[Command], Command]:
    return click.option("--json", "as_json", is_flag=True, help=help_text)


def share_option(help_text: str) -> Callable[[Command], Command]:
    return click.option("--share", callback=_share, metavar="K/N", help=help_text)


def _share(_: click.Context, __: click.Parameter, typed: str | None) -> tuple[int, int] | None:
    if typed is None:
        return None
    match = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", typed)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("give it as 2/3, for the second of three collectors.")
    return int(match[1]), int(match[2])


def broker_options(command: Command) -> Command:
    """Passes `broker` (a URL) and `pairing` (a path), each of which may be None."""
    broker = click.option(
        "--broker",
        metavar="URL",
        help="The MQTT broker, as mqtts://HOST:PORT, in place of the pairing's. "
        "mqtt:// is only for this machine.",
    )
    pairing = click.option(
        "--pairing",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        help="A pairing file from `lissom enrol`.",
    )
    return broker(pairing(command))
