"""The machinery of `lissom-lab evaluate --study`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from edge_agent.private_file import replace_private
from training.cli.options import resumable, say
from training.cli.study_options import CuttingChoice, StudyChoice
from training.comparison.entries import entries_of, wanted_from
from training.comparison.noise import Noise
from training.comparison.page import write_page
from training.comparison.papers import paper_of, papers_cutting
from training.comparison.plan import Plan
from training.comparison.results import results_of
from training.comparison.run import cross_validate
from training.comparison.terminal import print_results
from training.comparison.workers import Workers
from training.examples import View


def compare(
    chosen: StudyChoice,
    *,
    cutting: CuttingChoice,
    architectures: Sequence[str],
    view: View | None,
    group_by: str,
    folds: int | None,
    inner_folds: int,
    grid: Sequence[str],
    fixed: bool,
    papers: bool,
    noisy: Sequence[str],
    noise_level: float,
    effort: float,
    seed: int,
    jobs: int | None,
    cluster: str | None,
    into: Path,
    as_json: bool,
) -> None:
    wanted = wanted_from(architectures, grid)
    plan = Plan(group_by, folds, None if fixed or papers else inner_folds, effort, seed)
    say(f"Reading {chosen.path}")
    if papers:
        paper = paper_of(wanted[0][0].name)
        study = replace(chosen.load(defaults={"label_rule": paper}), cutting=papers_cutting(paper))
    else:
        study = chosen.load()
    noises = [Noise(modality, noise_level) for modality in dict.fromkeys(noisy)]
    entries = entries_of(study, wanted, view, lambda view: cutting.of(study, view), noises)
    with resumable():
        tested = cross_validate(entries, plan, into / "folds", Workers(jobs, cluster), say)

    results = results_of(tested, plan, study)
    replace_private(into / "results.json", json.dumps(results, indent=1).encode())
    write_page(into / "report.html", results)
    if as_json:
        for entry in results["entries"]:
            tests = {
                level: [test for test in found if test["name"] == entry["name"]]
                for level, found in results["tests"].items()
            }
            click.echo(json.dumps(entry | {"tests": tests, "cautions": results["cautions"]}))
    else:
        print_results(results)
    say(f"The page is {into / 'report.html'}, and the figures are in results.json beside it.")
