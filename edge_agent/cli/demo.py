"""`lissom demo`"""

import tempfile
from pathlib import Path

import click

from edge_agent.cli.options import home_option


@click.command(short_help="Watch and hear a simulated wearer's two-minute morning.")
@click.option("--fast", is_flag=True, help="Do not wait for the clock, or play the sound.")
@home_option("Where to leave the data, report.html and sound.wav. Default: a temporary folder.")
def demo(fast: bool, home: Path | None) -> None:
    """Watch and hear a simulated wearer's two-minute morning go through the real pipeline.

    \b
    Example:
      lissom demo --fast --home ./morning
    """
    from edge_agent.demo.morning import run_demo

    run_demo(home or Path(tempfile.mkdtemp(prefix="lissom-demo-")), fast=fast)
