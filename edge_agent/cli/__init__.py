"""The `lissom` command. Each command imports its machinery when run, so that help is instant."""

import io
import logging
import sys

import click

from edge_agent.cli.analyse import analyse
from edge_agent.cli.broker import broker
from edge_agent.cli.calibrate import calibrate
from edge_agent.cli.collect import collect
from edge_agent.cli.demo import demo
from edge_agent.cli.doctor import doctor
from edge_agent.cli.enrol import enrol
from edge_agent.cli.exercise import exercise
from edge_agent.cli.export import export
from edge_agent.cli.forget import forget
from edge_agent.cli.listen import listen
from edge_agent.cli.pair import pair
from edge_agent.cli.plan import plan
from edge_agent.cli.publish import publish, rollback
from edge_agent.cli.report import report
from edge_agent.cli.run import run
from edge_agent.cli.sensors import sensors
from edge_agent.cli.setup import setup
from edge_agent.cli.simulate import simulate
from edge_agent.cli.status import status
from edge_agent.cli.sync import sync
from edge_agent.cli.watch import try_alert, watch
from edge_agent.cli.wearer import answer, bad_day, careful, help_me, music, mute, ok
from edge_agent.lean_process import lean_process
from edge_agent.one_line_errors import OneLineErrors

SECTIONS = {
    "Setting up and running": [setup, run, status, sensors, calibrate, doctor],
    "Day to day": [exercise, plan, answer, careful, ok, help_me, mute, bad_day, music],
    "The record": [report, export, forget],
    "Without a sensor": [demo, simulate, analyse, listen],
    "For a carer": [watch, try_alert],
    "For a study": [broker, enrol, pair, sync, collect, publish, rollback],
}


class _InSections(OneLineErrors):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:10}", c.get_short_help_str(64)) for c in commands])


@click.group(cls=_InSections, commands=[c for commands in SECTIONS.values() for c in commands])
@click.version_option(package_name="lissom")
def main() -> None:
    """Lissom: a wearable home monitor for people with chronic pain. Not a medical device.

    \b
    Example:
      lissom demo
    """
    click.get_current_context().with_resource(lean_process())
    logging.basicConfig(format="%(message)s")
    logging.getLogger("bleak").setLevel(logging.ERROR)  # the link words its own warnings
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
