"""`lissom plan`"""

from pathlib import Path

import click

from edge_agent.cli.options import chosen_home, home_option


@click.command()
@click.option("--new", is_flag=True, help="Write a commented plan to edit. Never overwrites one.")
@home_option()
def plan(new: bool, home: Path | None) -> None:
    """Check the wearer's plan, and show it in words.

    \b
    Example:
      lissom plan --new
    """
    from edge_agent.cli.plan_output import in_words, quiet_while_awake
    from edge_agent.settings import load_plan, plan_path, start_plan

    home = chosen_home(home)
    if new:
        start_plan(home)
    followed = load_plan(home)
    click.echo("\n".join([*in_words(followed), *quiet_while_awake(followed, home)]))
    if plan_path(home).exists():
        click.echo(f"\nTo change it, edit {plan_path(home)}")
    else:
        click.echo("\nThis is the default plan. `lissom plan --new` writes one to edit.")
