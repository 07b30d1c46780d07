"""How well a curve fits a record, and the reasons not to trust an identification."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crackfit.arrays import Floats
from crackfit.errors import InputError
from crackfit.records import Record
from crackfit.units import LENGTH, with_unit
from dlnnet.origin import find_origin
from dlnnet.slant import Slant

FIT_POINTS = 200
MAX_RMS_PERCENT, MAX_PEAK_ERROR_PERCENT = 5.0, 15.0
MAX_ORIGIN_SHIFT = 0.05  # of the displacement at the peak


@dataclass(frozen=True)
class Fit:
    rms_percent_of_peak: float
    peak_error_percent: float

    @property
    def is_good(self) -> bool:
        rms, peak_error = self.rms_percent_of_peak, self.peak_error_percent
        return rms <= MAX_RMS_PERCENT and abs(peak_error) <= MAX_PEAK_ERROR_PERCENT


def evenly_spaced(record: Record, until: float) -> tuple[Floats, Floats]:
    """The points on which a fit is measured."""
    x, member, rows = np.unique(record.x, return_inverse=True, return_counts=True)
    points = np.linspace(max(float(x[0]), 0), min(float(x[-1]), until), FIT_POINTS)
    force = np.interp(points, x, np.bincount(member, record.force) / rows)
    if force.max() <= 0:
        raise InputError(f"{record.file}: carries no force up to response.until; check its columns")
    return points, force


def measure_fit(record: Record, grid: Floats, force: Floats) -> Fit:
    return next(measure_fits(record, grid, force[None]))


def measure_fits(record: Record, grid: Floats, curves: Floats) -> Iterator[Fit]:
    x, measured = evenly_spaced(record, grid[-1])
    for force in curves:
        model, peak = np.interp(x, grid, force), measured.max()
        rms = np.sqrt(np.mean((model - measured) ** 2))
        yield Fit(float(100 * rms / peak), float(100 * (model.max() / peak - 1)))


def fit_doubts(record: Record, grid: Floats, force: Floats) -> Iterator[str]:
    if measure_fit(record, grid, force).is_good:
        return
    slant = Slant.of(grid, np.array([force, np.interp(grid, record.x, record.force)]))
    if measure_fit(slant.record(record), slant.slanted_grid, slant.curves(force[None])[0]).is_good:
        yield (
            "the fit misplaces a sudden drop of the force, and so misses the record by over "
            f"{MAX_RMS_PERCENT:g}% of the peak (RMS); only `sara_batch calibrate` searches for "
            "drops with the solver"
        )
    else:
        yield (
            f"the model cannot reproduce the record to within {MAX_RMS_PERCENT:g}% of the peak "
            f"(RMS) and {MAX_PEAK_ERROR_PERCENT:g}% at the peak; check the record's units, "
            "columns and spacing, and the study's dimensions, priors and softening law"
        )


def origin_doubts(record: Record) -> Iterator[str]:
    """Seating slack or a gauge that was not zeroed would pass for another modulus."""
    shift, error = find_origin(record.x, record.force)
    if abs(shift) - 2.5 * error > MAX_ORIGIN_SHIFT * abs(record.x[record.force.argmax()] - shift):
        yield (
            f"the rising branch meets zero force at {with_unit(shift, LENGTH.unit)}, not at 0; "
            "subtract that from the displacements, as it is seating or an offset of the gauge"
        )
