"""What a fit's residuals are: the gauge's noise, or also a smooth misfit of the model.

On a real test the misfit dominates. Treating it as independent noise would make the intervals many
times too narrow, so its size and correlation length are estimated by restricted maximum likelihood.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from crackfit.arrays import Floats, Ints

# Lengths are fractions of the grid, which is dense where curves change fast.
LENGTHS = (0.04, 0.1, 0.25)
VARIANCE_RATIOS = np.logspace(-2.5, 8, 43)  # of the misfit to the noise of one row
EVIDENCE_NEEDED = 5.0  # twice the log-likelihood; pure noise passes it in about 2% of records


class ErrorModel(NamedTuple):
    covariance: Floats  # (point, point)
    has_misfit: bool


def error_model(residual: Floats, jacobian: Floats, places: Floats, rows: Ints) -> ErrorModel:
    root = np.sqrt(rows)
    # What the parameters could absorb says nothing about the errors.
    absorbed = np.linalg.qr(root[:, None] * jacobian)[0]
    scaled = root * residual
    (best,), (variance,) = _deviances(scaled, absorbed, np.ones((1, len(rows))))
    best -= EVIDENCE_NEEDED
    model = ErrorModel(np.diag(variance / rows), False)
    for length in LENGTHS:
        spectrum, axes = _spectrum(places.tobytes(), root.tobytes(), length)
        relative = 1 + np.outer(VARIANCE_RATIOS, spectrum)
        deviances, variances = _deviances(axes.T @ scaled, axes.T @ absorbed, relative)
        if deviances[i := deviances.argmin()] < best:
            best = deviances[i]
            shape = np.diag(1 / rows) + VARIANCE_RATIOS[i] * _correlation(places, length)
            model = ErrorModel(variances[i] * shape, True)
    return model


def _correlation(places: Floats, length: float) -> Floats:
    """Matern 3/2."""
    distance = np.sqrt(3) * np.abs(places[:, None] - places) / length
    return (1 + distance) * np.exp(-distance)


@lru_cache(maxsize=len(LENGTHS))
def _spectrum(places: bytes, root_rows: bytes, length: float) -> tuple[Floats, Floats]:
    """Cached, since the records of a series often share their displacements."""
    root = np.frombuffer(root_rows)
    spectrum, axes = np.linalg.eigh(
        np.outer(root, root) * _correlation(np.frombuffer(places), length)
    )
    return np.maximum(spectrum, 0), axes


def _deviances(residual: Floats, absorbed: Floats, relative: Floats) -> tuple[Floats, Floats]:
    """For each row of relative variances: -2 log restricted likelihood, and the best scale."""
    weighted = absorbed.T / relative[:, None]
    normal, right = weighted @ absorbed, weighted @ residual
    explained = np.sum(right * np.linalg.solve(normal, right[..., None])[..., 0], axis=1)
    freedom = max(len(residual) - absorbed.shape[1], 1)
    variance = np.maximum(np.sum(residual**2 / relative, axis=1) - explained, 1e-30) / freedom
    spread = np.log(relative).sum(axis=1) + np.linalg.slogdet(normal)[1]
    return freedom * np.log(variance) + spread, variance
