"""Whose signatures are compared: people in a capture, a home's weeks, or drawings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from edge_agent.store.folder import DATABASE
from edge_agent.store.queries import collected_homes
from firmware_bridge.samples import Floats
from training.analysis.drawings import read_drawing
from training.analysis.errors import AnalysisError
from training.analysis.kinematics import STILL_MPS, derivatives
from training.analysis.movements import UNLABELLED, Movement, names_of
from training.analysis.power_law import PowerLaw, log_radius_and_speed, power_law
from training.analysis.signature import FEWEST_SAMPLES, Signature, quantiles_of, signature_of
from training.analysis.tables import is_table
from training.analysis.weeks import weekly_signatures
from training.arithmetic import length

MOST_SIGNATURES, MOST_VALUES = 1000, 10
# Each one's signature, and its points for the power law.
Signers = tuple[dict[str, Signature], dict[str, Floats]]


def of_people(movements: Sequence[Movement], joint: str) -> Signers:
    """Or, where there is only one person, of each of their movements."""
    alone = len({movement.person for movement in movements}) == 1
    groups = defaultdict(list)
    for movement in movements:
        groups[movement.name if alone else movement.person].append(movement)
    if len(groups) > MOST_SIGNATURES:
        raise AnalysisError(f"{len(groups):,} signatures are too many: give a longer --split-s.")

    def curves(movement: Movement) -> Floats:
        body = movement.skeleton
        if joint not in body.names:
            return np.zeros((0, 2))
        return log_radius_and_speed(body[joint], body.rate_hz, STILL_MPS)

    return (
        {name: signature_of(group) for name, group in groups.items()},
        {name: np.concatenate([*map(curves, group)]) for name, group in groups.items()},
    )


def without_a_body(paths: Sequence[Path]) -> Signers | None:
    """If the paths are homes, a collector's folder of them, or drawings."""
    paths = [home for path in paths for home in collected_homes(path) or [path]]
    kinds = {"home" if (p / DATABASE).exists() else "table" if is_table(p) else "" for p in paths}
    if len(kinds) > 1:
        raise AnalysisError("Give captures, homes or drawings: they have no measure in common.")
    named = dict(zip(names_of(paths), paths, strict=True))
    if kinds == {"table"}:
        return _of_drawings(named)
    return (_of_homes(named), {}) if kinds == {"home"} else None


def _of_homes(homes: Mapping[str, Path]) -> dict[str, Signature]:
    signatures = {
        f"{name} {week}" if len(homes) > 1 else week: signature
        for name, home in homes.items()
        for week, signature in weekly_signatures(home).items()
    }
    if len(signatures) < 2:
        enough = f"{FEWEST_SAMPLES} movements of one kind"
        raise AnalysisError(f"It takes two weeks with {enough}, and there are {len(signatures)}.")
    return signatures


def _of_drawings(tables: Mapping[str, Path]) -> Signers:
    signatures, curves = {}, {}
    for name, table in tables.items():
        path, rate_hz = read_drawing(table)
        speed = length(derivatives(path, rate_hz, 1)[0])
        signatures[name] = quantiles_of({("drawing", "speed"): speed})
        curves[name] = log_radius_and_speed(path, rate_hz)
    return signatures, curves


def drawing_joint(movements: Sequence[Movement], wanted: str | None) -> str:
    """The one that was named, or else the hand (or any joint) that travels furthest."""
    travelled_m: dict[str, float] = defaultdict(float)
    for body in (movement.skeleton for movement in movements):
        steps_m = np.nansum(length(np.diff(body.positions_m, axis=0)), axis=0)
        for joint, distance_m in zip(body.names, steps_m, strict=True):
            travelled_m[joint] += distance_m
    if wanted and wanted not in travelled_m:
        raise AnalysisError(f"There is no {wanted}: choose one of {', '.join(travelled_m)}.")
    return wanted or max(
        travelled_m, key=lambda j: (j.endswith("hand") and travelled_m[j] > 0, travelled_m[j])
    )


def conditions_to_leave_out(movements: Sequence[Movement], wanted: Sequence[str]) -> list[str]:
    """Those in which two or more people were each seen with more than one value."""
    values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for movement in movements:
        for condition, value in movement.conditions.items():
            values[condition][movement.person].add(value)
    usable = [
        condition
        for condition, by_person in values.items()
        if sum(len(own) > 1 for own in by_person.values()) > 1 and condition != UNLABELLED
    ]
    if unknown := [condition for condition in wanted if condition not in usable]:
        choices = f"choose {' or '.join(usable)}" if usable else "nor have they any other"
        raise AnalysisError(f"No two people each have more than one {unknown[0]}: {choices}.")
    few = [name for name in usable if len(set().union(*values[name].values())) <= MOST_VALUES]
    return list(dict.fromkeys(wanted)) or few


def summaries(
    names: Sequence[str], distances: Floats, curves: Mapping[str, Floats]
) -> list[dict[str, object]]:
    """Each one's nearest other, its distance from the first, and any power law."""
    rows = []
    others = np.where(np.eye(len(names), dtype=bool) | np.isnan(distances), np.inf, distances)
    for name, apart, from_first in zip(names, others, distances[0].tolist(), strict=True):
        known = np.isfinite(apart).any()
        row: dict[str, object] = {
            "name": name,
            "nearest": names[apart.argmin()] if known else None,
            "distance": float(apart.min()) if known else None,
            "from_first": from_first if np.isfinite(from_first) else None,
        }
        if name in curves:
            law = power_law([curves[name]])
            row |= law._asdict() if law else dict.fromkeys(PowerLaw._fields)
        rows.append(row)
    return rows
