"""Rank correlation by reordering, which leaves the strata whole."""

import numpy as np

from crackfit.arrays import Floats, Ints

TOLERANCE = 0.002
MAX_PASSES = 30


def correlated_ranks(target: Floats, count: int, rng: np.random.Generator) -> Ints:
    """(parameter, sample) ranks. Iman and Conover's mixing, repeated on the ranks themselves."""
    ranks: Ints = np.array([rng.permutation(count) for _ in target])
    if len(target) == 1 or count <= len(target) + 1:
        return ranks
    wanted, best, smallest = np.linalg.cholesky(target), ranks, np.inf
    for _ in range(MAX_PASSES):
        achieved = np.corrcoef(ranks)
        error = float(np.abs(achieved - target).max())
        if error < smallest:
            best, smallest = ranks, error
        if error < TOLERANCE:
            break
        # The shift keeps the factor real when two short columns happen to be in the same order.
        present = np.linalg.cholesky(achieved + 1e-9 * np.eye(len(target)))
        ranks = _ranks(wanted @ np.linalg.inv(present) @ ranks)
    return best


def correlation_error(matrix: Floats, target: Floats) -> float:
    """The largest miss of (sample, parameter) values against a target rank correlation."""
    return float(np.abs(np.corrcoef(_ranks(matrix.T)) - target).max()) if len(matrix) > 1 else 0.0


def _ranks(rows: Floats) -> Ints:
    ranks = np.empty(rows.shape, int)
    np.put_along_axis(ranks, rows.argsort(axis=1), np.arange(rows.shape[1])[None], axis=1)
    return ranks
