"""`lissom-lab density`."""

from typing import TYPE_CHECKING

import click

from edge_agent.cli.options import NumberRange
from training.cli.analysis_options import Results, Source, analysis_command

if TYPE_CHECKING:
    from training.analysis.density import Plane

_AXES = {"side": ("Forward", "Height"), "front": ("Left", "Height"), "above": ("Right", "Forward")}
_MAPS = ("position", "velocity_mps", "acceleration_mps2", "jerk_mps3")


@click.command(short_help="Map where the body went, and how it moved there.")
@click.option(
    "--seen-from", type=click.Choice([*_AXES]), default="side", help="The plane. Default: side."
)
@click.option("--pixel-mm", type=NumberRange(2, 500), default=10.0, help="Default: 10.")
@click.option(
    "--step-s",
    type=NumberRange(0.01, 10),
    default=0.2,
    help="The time that one silhouette sweeps. Default: 0.2.",
)
@analysis_command
def density(
    source: Source, results: Results, seen_from: "Plane", pixel_mm: float, step_s: float
) -> None:
    """Map where the body went, and its velocity, acceleration and jerk there.

    \b
    Example:
      lissom-lab density squat.c3d --seen-from front
    """
    import numpy as np

    from training.analysis.density import density_maps
    from training.analysis.movements import joined, movements_of

    skeleton = joined(movements_of(source.load())).skeleton
    maps = density_maps(skeleton, seen_from, pixel_mm / 1000, step_s)
    across, up = ("Across", "Height") if skeleton.flat else _AXES[seen_from]
    header = [f"{across.lower()}_m", f"{up.lower()}_m", *_MAPS]
    layers = [*maps.centres_m(), *(getattr(maps, name) for name in _MAPS)]
    pixels = np.dstack(layers)[maps.position > 0]
    if len(pixels):
        peaks = pixels[pixels.argmax(axis=0)].round(6).tolist()
        results.show(
            {"map": name, "greatest": peaks[i][i], **dict(zip(header[:2], peaks[i], strict=False))}
            for i, name in enumerate(_MAPS, 2)
        )
    else:
        results.note("No bone is seen for a whole step, so the maps are empty.")
    if results.are_saved:
        from training.analysis.pictures.density import density_picture

        with results.files("density") as output:
            output.long_table(header, [], pixels, "%.4f,%.4f" + ",%.4g" * len(_MAPS))
            output.picture(density_picture(maps, across, up))
