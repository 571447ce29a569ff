"""`lissom-lab similarity`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from training.cli.analysis_options import Results, Source, analysis_command, split_option
from training.cli.study_options import CuttingChoice, cutting_options

if TYPE_CHECKING:
    from firmware_bridge.samples import Floats
    from training.analysis.output import Output


@click.command(short_help="Compare movement with labels, a model or a brain.")
@cutting_options
@split_option
@click.option("--each", is_flag=True, help="Keep a study's repetitions apart, not averaged.")
@click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An ONNX network from the lab, to compare with layer by layer.",
)
@click.option(
    "--against",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="A matrix or a row of responses for each movement, or a folder with one such file for "
    "each participant. May be repeated.",
)
@analysis_command
def similarity(
    source: Source,
    results: Results,
    against: tuple[Path, ...],
    model: Path | None,
    each: bool,
    split_s: float | None,
    cutting: CuttingChoice,
) -> None:
    """Measure posture and kinematics, and compare them with labels, a model or a brain.

    \b
    Examples:
      lissom-lab similarity stimuli/*.c3d --against amygdala.csv
      lissom-lab similarity --study ~/datasets/ui_prmd --model banet.onnx
    """
    import numpy as np

    from training.analysis import similarity as rsa
    from training.analysis.errors import AnalysisError
    from training.analysis.matrices import read_dissimilarities
    from training.analysis.movements import movements_of
    from training.analysis.posture import FEATURES, mean_features
    from training.analysis.shuffling import nesting_of
    from training.arithmetic import mean_of_seen

    if cutting != CuttingChoice() and not model:
        raise click.UsageError("Windows and frames are a --model's. For stretches, give --split-s.")
    study = source.load()
    movements = movements_of(study, split_s)
    if len(movements) == 1 and not (split_s or against):
        movements = movements_of(study, rsa.usual_split_s(movements[0].skeleton.time_s))
    if len(movements) > rsa.MOST_MOVEMENTS and split_s:
        raise AnalysisError(f"{len(movements):,} stretches are too many: give a longer --split-s.")
    groups = {movement.name: [place] for place, movement in enumerate(movements)}
    if source.study and not (each or split_s):
        groups = rsa.alike(movements)
    comparable = len(groups) >= rsa.FEWEST_MOVEMENTS
    if len(groups) > rsa.MOST_MOVEMENTS or (not comparable and (against or model)):
        limits = f"{rsa.FEWEST_MOVEMENTS} to {rsa.MOST_MOVEMENTS:,} movements"
        raise AnalysisError(f"It takes {limits}, not {len(groups):,}: see --only and --split-s.")
    if len(groups) < len(movements):
        results.note(f"{len(movements)} repetitions are averaged into {len(groups)} movements.")

    def averaged(rows: "Floats") -> "Floats":
        return np.array([mean_of_seen(rows[places]) for places in groups.values()])

    firsts = [movements[places[0]] for places in groups.values()]
    targets = rsa.categories_of(firsts) if comparable else {}
    for path in against:
        name = path.stem if path.stem not in targets else str(path)
        targets[name] = read_dissimilarities(path, [*groups])
    if model:
        from training.analysis.layers import Layers

        layers = Layers(model)
        found = layers.activations(study, movements, cutting.of(study, layers.view_in(study)))
        targets |= {layer: rsa.pattern_distances(averaged(rows)) for layer, rows in found.items()}

    measured = [mean_features(movement.skeleton) for movement in movements]
    means = {name: averaged(np.array([one[name] for one in measured])) for name in FEATURES}
    seen = [name for name, rows in means.items() if np.isfinite(rows).any()] or [*means]
    if unseen := [name for name in means if name not in seen]:
        results.note(f"Left out, since their joints are never seen: {', '.join(unseen)}.")
    features = {name: rsa.distances(means[name]) for name in seen}
    nesting = nesting_of(firsts)
    if len(groups) < len(movements):  # averages have no order in time
        nesting = [nesting[0], range(len(groups))]
    if comparisons := rsa.compare(features, targets, nesting=nesting):
        results.show(comparison._asdict() for comparison in comparisons)
    else:
        overall = {name: float(mean_of_seen(rows.ravel())) for name, rows in means.items()}
        results.show(
            {
                "feature": name,
                "mean": mean if np.isfinite(mean) else None,
                "unit": FEATURES[name].unit,
            }
            for name, mean in overall.items()
        )
    if results.are_saved:
        from training.analysis.pictures.similarity import similarity_picture

        with results.files("similarity", against) as output:
            _write_features(output, [*groups], means, features)
            if comparisons:
                output.table(rsa.Comparison._fields, comparisons)
            output.picture(similarity_picture(features, comparisons))


def _write_features(
    output: "Output",
    names: Sequence[str],
    means: Mapping[str, "Floats"],
    features: Mapping[str, "Floats"],
) -> None:
    import numpy as np

    from training.analysis.posture import FEATURES

    header = [
        "_".join(filter(None, (name, part, unit)))
        for name, (unit, parts) in FEATURES.items()
        for part in parts
    ]
    rows = zip(names, np.hstack([*means.values()]).tolist(), strict=True)
    output.table(["movement", *header], ([name, *row] for name, row in rows), "features")
    output.long_table(
        ["movement", "other", *features],
        [np.take(names, places).tolist() for places in np.triu_indices(len(names), 1)],
        np.column_stack([*features.values()]),
        ",".join(["%.6g"] * len(features)),
        "distances",
    )
