"""`lissom-lab architectures`."""

import json

import click


@click.command(short_help="List the architectures that can be compared.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
def architectures(as_json: bool) -> None:
    """List the architectures, with their parameters at the published input size.

    \b
    Example:
      lissom-lab architectures --json
    """
    from training.learning.catalogue import LEARNERS
    from training.learning.networks import NetworkLearner

    if not as_json:
        click.echo(f"{'Name':<20}{'Parameters':>10}  Usual view")
    for each in LEARNERS:
        parameters = each.parameters if isinstance(each, NetworkLearner) else None
        if as_json:
            line = json.dumps({"name": each.name, "parameters": parameters, "view": each.views[0]})
        else:
            line = f"{each.name:<20}{f'{parameters:,}' if parameters else '–':>10}  {each.views[0]}"
        click.echo(line)
