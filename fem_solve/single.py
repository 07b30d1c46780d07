"""One analysis of a study."""

import numpy as np

from crackfit.arrays import Floats, Ints
from crackfit.errors import InputError
from crackfit.runs import GAUGES, Status
from crackfit.study.reading import StudyFile
from fem_solve.cohesive.solver import CohesiveSolver

HALVINGS = 6
CHORD_TOLERANCE = 3e-4  # of the peak


def run_at_means(source: StudyFile) -> tuple[dict[str, Floats], list[str]]:
    """The curve as far as it was found, and the reason if that is not all the way."""
    solver = CohesiveSolver(source.study, subdivisions=2**HALVINGS)
    runs = solver.solve({})
    if runs.status[0] == Status.INVALID_INPUT:
        raise InputError(f"{source.name}: {runs.reasons[0]}")
    columns = {name: curves[0] for name, curves in runs.response.items()}
    x = columns[solver.abscissa.name] = solver.abscissa.values
    force = columns["force"]
    kept = _needed_points(x, force) if runs.ok[0] else np.flatnonzero(np.isfinite(force))
    doubts = [f"the curve stops early: {reason}" for reason in runs.reasons.values()]
    return {name: columns[name][kept] for name in (*GAUGES, "force")}, doubts


def _needed_points(x: Floats, force: Floats) -> Ints:
    """The study's grid, halved wherever a chord would cut a peak or slant a vertical drop."""
    kept: Ints = np.arange(0, len(x), 2**HALVINGS)
    for _ in range(HALVINGS):
        miss = np.maximum.reduceat(np.abs(np.interp(x, x[kept], force[kept]) - force), kept[:-1])
        middles = (kept[:-1] + kept[1:]) // 2
        kept = np.union1d(kept, middles[miss > CHORD_TOLERANCE * force.max()])
    return kept
