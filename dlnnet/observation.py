"""A record as a net sees it: averaged within each interval of the net's grid."""

from dataclasses import dataclass

import numpy as np

from crackfit.arrays import Floats, Ints, Mask
from crackfit.envelope import MIN_ROWS
from crackfit.errors import InputError
from crackfit.records import Record
from crackfit.units import LENGTH, with_unit

# A finer grid's intervals are pooled, since the error model's cost is cubic in them.
MAX_CELLS = 256


@dataclass(frozen=True)
class Observation:
    """A model curve is straight within an interval, so the averaging loses nothing."""

    x: Floats
    force: Floats
    rows: Ints  # of the record, in each interval that has any
    interval: Ints
    share: Floats  # of the way through the interval

    def of(self, curves: Floats) -> Floats:
        """(curve, point) forces at the observed displacements."""
        before, after = curves[:, self.interval], curves[:, self.interval + 1]
        return before + self.share * (after - before)


def fitted_rows(record: Record, until: float) -> Mask:
    """With room for the rounding of a last row that was printed at `until`."""
    return record.x <= until * (1 + 1e-6)


def observe(record: Record, grid: Floats) -> Observation:
    inside = fitted_rows(record, grid[-1])
    x, force = record.x[inside], record.force[inside]
    cells = np.searchsorted(grid[1:-1], x) // -(-(len(grid) - 1) // MAX_CELLS)
    _, member, rows = np.unique(cells, return_inverse=True, return_counts=True)
    if len(rows) < MIN_ROWS or force.max() <= 0:
        first, last, until = (
            with_unit(v, LENGTH.unit) for v in (record.x[0], record.x[-1], grid[-1])
        )
        raise InputError(
            f"{record.file}: runs from {first} to {last}, which leaves too little to compare with "
            f"curves from 0 to {until}; check the record's unit and zero, and response.until"
        )
    mean_x, mean_force = (np.bincount(member, column) / rows for column in (x, force))
    intervals = np.searchsorted(grid[1:-1], mean_x)
    share = (mean_x - grid[intervals]) / np.diff(grid)[intervals]
    return Observation(mean_x, mean_force, rows, intervals, share)
