"""`lissom-lab granger`."""

from typing import Any

import click

from training.cli.analysis_options import Results, Source, analysis_command

_SHOWN = ("cause", "effect", "strength", "p", "significant", "order")


@click.command(short_help="Test which series help to predict which.")
@click.option("--series", metavar="NAME,...", help="Only these columns, limbs or joints.")
@click.option("--pairwise", is_flag=True, help="Model each pair alone, not given all the others.")
@click.option(
    "--criterion",
    type=click.Choice(["aic", "bic"], case_sensitive=False),
    default="bic",
    help="What chooses the order. Default: bic.",
)
@click.option("--max-order", type=click.IntRange(1), help="The most lags to choose among.")
@click.option("--order", type=click.IntRange(1), help="Use this many lags.")
@analysis_command
def granger(source: Source, results: Results, series: str | None, **options: Any) -> None:
    """Test which series help to predict which: a table's columns, or a capture's limbs.

    \b
    Examples:
      lissom-lab granger signals.csv --json
      lissom-lab granger dance.c3d --series left_hand,right_hand,head
    """
    from dataclasses import asdict, astuple

    from training.analysis import granger as causality
    from training.analysis.movements import joined, movements_of
    from training.analysis.series import read_series, speeds_of
    from training.analysis.tables import is_table

    wanted = [name.strip() for name in (series or "").split(",") if name.strip()]
    if not any(map(is_table, source.files)):
        names, values, notes = speeds_of(joined(movements_of(source.load())).skeleton, wanted)
    elif len(source.files) == 1:
        names, values, notes = read_series(source.files[0], wanted)
    else:
        raise click.UsageError("Give one table at a time.")
    found = causality.granger(names, values, **options)
    results.show(map(asdict, found.links), _SHOWN)
    results.note(*notes, *found.notes)
    if results.are_saved:
        from training.analysis.pictures.granger import granger_picture

        with results.files("granger") as output:
            output.table(list(asdict(found.links[0])), map(astuple, found.links))
            output.picture(granger_picture(found))
