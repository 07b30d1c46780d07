"""How well a curve fits a record, and the reasons not to trust an identification."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crackfit.arrays import Floats
from crackfit.records import Record
from crackfit.units import LENGTH, with_unit

FIT_POINTS = 200
MAX_RMS_PERCENT, MAX_PEAK_ERROR_PERCENT = 5.0, 15.0
MAX_ORIGIN_SHIFT = 0.05  # of the displacement at the peak


@dataclass(frozen=True)
class Fit:
    rms_percent_of_peak: float
    peak_error_percent: float


def evenly_spaced(record: Record, until: float) -> tuple[Floats, Floats]:
    """The points on which a fit is measured."""
    x, member, rows = np.unique(record.x, return_inverse=True, return_counts=True)
    points = np.linspace(max(x[0], 0), min(x[-1], until), FIT_POINTS)
    return points, np.interp(points, x, np.bincount(member, record.force) / rows)


def measure_fit(record: Record, grid: Floats, force: Floats) -> Fit:
    x, measured = evenly_spaced(record, grid[-1])
    model, peak = np.interp(x, grid, force), measured.max()
    rms = np.sqrt(np.mean((model - measured) ** 2))
    return Fit(float(100 * rms / peak), float(100 * (model.max() / peak - 1)))


def fit_doubts(fit: Fit) -> Iterator[str]:
    rms, peak_error = fit.rms_percent_of_peak, fit.peak_error_percent
    if rms > MAX_RMS_PERCENT or abs(peak_error) > MAX_PEAK_ERROR_PERCENT:
        yield (
            f"the model cannot reproduce the record to within {MAX_RMS_PERCENT:g}% of the peak "
            f"(RMS) and {MAX_PEAK_ERROR_PERCENT:g}% at the peak; check the record's units and "
            "columns, and the study's dimensions, priors and softening law"
        )


def origin_doubts(record: Record) -> Iterator[str]:
    """Seating slack or a gauge that was not zeroed would pass for another modulus."""
    top = record.force.argmax()
    x, share = record.x[:top], record.force[:top] / record.force[top]
    rising = (share > 0.15) & (share < 0.55)
    if rising.sum() < 3 or np.ptp(share[rising]) < 0.15:
        return
    shift = np.polyfit(share[rising], x[rising], 1)[1]
    if abs(shift) > MAX_ORIGIN_SHIFT * abs(record.x[top] - shift):
        yield (
            f"the rising branch meets zero force at {with_unit(shift, LENGTH.unit)}, not at 0; "
            "subtract that from the displacements, as it is seating or an offset of the gauge"
        )
