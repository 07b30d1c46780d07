"""One analysis of a plate, at the means of its study."""

import numpy as np

from crackfit import vibration
from crackfit.errors import InputError
from crackfit.study.reading import StudyFile
from fem_solve.harmonic.solver import HarmonicSolver


def record_at_means(source: StudyFile) -> dict[str, np.ndarray]:
    """The columns of a record."""
    solver = HarmonicSolver(source, condense=False)
    runs = solver.solve({})
    if runs.reasons:
        raise InputError(f"{source.name}: {runs.reasons[0]}")
    return vibration.columns(source.plate, solver.abscissa, vibration.displacements(runs)[0])
