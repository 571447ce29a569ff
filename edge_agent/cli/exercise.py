"""`lissom exercise`"""

from pathlib import Path
from typing import Any, get_args

import click

from edge_agent.cli.options import WholeNumber, chosen_home, home_option, json_option
from edge_agent.messages.commands import (
    MOST_REPETITIONS,
    Cadence,
    ExerciseSound,
    StartExercise,
    new_id,
)
from edge_agent.messages.events import ExerciseName

NAMES: tuple[ExerciseName, ...] = get_args(ExerciseName)


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME]")
@click.option(
    "--repetitions",
    type=WholeNumber(1, MOST_REPETITIONS),
    metavar="N",
    help="How many. Default: as in the plan.",
)
@click.option(
    "--sound",
    type=click.Choice(get_args(ExerciseSound), case_sensitive=False),
    help="What you hear as you move. Default: as in the plan.",
)
@click.option(
    "--cadence",
    type=click.Choice(get_args(Cadence), case_sensitive=False),
    help="Whether the tune settles at your target, or stays open. Default: as in the plan.",
)
@click.option("--new-anchors", is_flag=True, help="Set comfortable and today's maximum again.")
@json_option("Print the plan, or the exercise's events, as lines of JSON.")
@home_option()
def exercise(words: tuple[str, ...], as_json: bool, home: Path | None, **choices: Any) -> None:
    """Do an exercise with sound, or with no NAME see today's plan.

    NAME is forward-reach, bend, sit-to-stand or one-leg. Hold still, or press Enter, to set each
    anchor. Ctrl-C stops whenever you like.

    \b
    Examples:
      lissom exercise
      lissom exercise forward-reach --repetitions 3 --sound flat
    """
    name: Any = "_".join(words).lower().replace("-", "_").replace(" ", "_")
    if name not in NAMES and (words or any(choices.values())):
        raise click.UsageError(f"Name an exercise: {', '.join(NAMES).replace('_', '-')}.")

    from edge_agent.cli.exercise_guide import guide_exercise
    from edge_agent.cli.exercise_output import print_plan

    if words:
        command = StartExercise(new_id(), name, **choices)
        guide_exercise(chosen_home(home), command, as_json=as_json)
    else:
        print_plan(chosen_home(home), as_json=as_json)
