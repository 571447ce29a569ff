"""`lissom-lab origin`."""

from typing import TYPE_CHECKING

import click

from training.cli.analysis_options import Results, Source, analysis_command

if TYPE_CHECKING:
    from training.analysis.origin import Feature
    from training.skeleton.drawing import Viewpoint


@click.command(short_help="Find the joint from which a movement spreads.")
@click.option(
    "--feature",
    type=click.Choice(["speed", "acceleration", "energy", "momentum"]),
    default="speed",
    help="What the joints are compared by. Default: speed.",
)
@click.option(
    "--seen-from",
    type=click.Choice(["front", "side"]),
    default="front",
    help="How the skeleton is drawn. Default: front.",
)
@analysis_command
def origin(source: Source, results: Results, feature: "Feature", seen_from: "Viewpoint") -> None:
    """Find the joint from which a movement spreads, frame by frame.

    \b
    Example:
      lissom-lab origin squat.c3d --seen-from side
    """
    import numpy as np

    from training.analysis.clusters import NEVER_SPLIT
    from training.analysis.movements import joined, movements_of
    from training.analysis.origin import origins_of

    skeleton, names, time_s = joined(movements_of(source.load()))
    found = origins_of(skeleton, feature)
    ranked = sorted(zip(found.shares.tolist(), found.leads.tolist(), found.joints, strict=True))
    results.show({"joint": j, "share": share, "leads": leads} for share, leads, j in ranked[::-1])
    if len(found.joints) <= NEVER_SPLIT:
        results.note(f"It takes more than {NEVER_SPLIT} joints to form clusters: see --joints.")
    elif not found.shares.any():
        results.note("No joint moves apart from the others, so there is no origin.")
    if results.are_saved:
        from training.analysis.pictures.origin import origin_picture

        joints, rows = np.array([*found.joints, ""]), names != ""
        words = [each[rows].tolist() for each in (names, joints[found.leader], joints[found.tied])]
        with results.files("origin") as output:
            output.long_table(
                ["movement", "origin", "tied_with", "time_s", *found.joints],
                words,
                np.column_stack([time_s, found.shapley])[rows],
                "%.3f" + ",%.4g" * len(found.joints),
            )
            output.picture(origin_picture(skeleton, found, seen_from))
