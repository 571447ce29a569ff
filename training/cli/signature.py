"""`lissom-lab signature`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from training.cli.analysis_options import Results, Source, analysis_command, split_option

if TYPE_CHECKING:
    from firmware_bridge.samples import Floats
    from training.analysis.identification import Identification
    from training.analysis.signature import Signature


@click.command(short_help="Compare people's ways of moving, or a home's weeks.")
@split_option
@click.option(
    "--sections",
    type=click.IntRange(2, 6),
    default=4,
    help="How many parts of each repetition to rank. Default: 4.",
)
@click.option(
    "--leave-out",
    metavar="CONDITION",
    multiple=True,
    help="Identify people with this left out, such as exercise. Default: each condition in turn.",
)
@click.option("--joint", help="Whose path the power law is fitted to. Default: the fastest hand.")
@analysis_command
def signature(
    source: Source,
    results: Results,
    joint: str | None,
    leave_out: tuple[str, ...],
    sections: int,
    split_s: float | None,
) -> None:
    """Compare how people move, or a home's weeks, and see whether that tells who they are.

    FILES are captures, homes, or tables of a pen's time, x and y.

    \b
    Examples:
      lissom-lab signature --study ~/datasets/ui_prmd
      lissom-lab signature ./my-home
    """
    from training.analysis import signers
    from training.analysis.movements import movements_of

    if (known := signers.without_a_body(source.files)) is not None:
        if joint or leave_out or split_s:
            raise click.UsageError("--joint, --leave-out and --split-s are for motion capture.")
        _report(results, *known)
        return
    movements = movements_of(source.load(), split_s)
    joint = signers.drawing_joint(movements, joint)
    signatures, curves = signers.of_people(movements, joint)
    identified = []
    if conditions := signers.conditions_to_leave_out(movements, leave_out):
        from training.analysis.identification import identify

        results.note(f"Identifying people, without each {' and each '.join(conditions)} in turn")
        identified = list(identify(movements, conditions, sections))
    results.note(f"The power law is that of {joint}.")
    _report(results, signatures, curves, identified)


def _report(
    results: Results,
    signatures: Mapping[str, "Signature"],
    curves: Mapping[str, "Floats"],
    identified: Sequence["Identification"] = (),
) -> None:
    from dataclasses import asdict, astuple

    from training.analysis.signature import distances_between
    from training.analysis.signers import summaries

    names, distances = list(signatures), distances_between(list(signatures.values()))
    rows = summaries(names, distances, curves)
    results.show(rows)
    results.show(map(asdict, identified))
    if results.are_saved:
        from training.analysis.pictures.signature import signature_picture

        with results.files("signature") as output:
            output.table(list(rows[0]), (list(row.values()) for row in rows))
            square = zip(names, distances.tolist(), strict=True)
            output.table(["name", *names], ([name, *row] for name, row in square), "distances")
            if identified:
                falls = [f"section_{n + 1}" for n in range(len(identified[0].sections))]
                header = [*list(asdict(identified[0]))[:-1], *falls]
                table = (
                    [*astuple(each)[:-1], *(each.sections or [None] * len(falls))]
                    for each in identified
                )
                output.table(header, table, "identification")
            output.picture(signature_picture(names, distances, [*curves.values()], identified))
