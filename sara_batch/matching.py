"""Matching a record's sudden drops with the real solver.

No surrogate knows exactly where a wall crushes, or which way it fails after that. So differential
evolution looks for the closest curve among the values that the intervals allow.
"""

from dataclasses import replace

import numpy as np

from crackfit.arrays import Floats
from crackfit.files.bundle import Bundle
from crackfit.files.samples import Samples
from crackfit.records import Record
from dlnnet.checks import evenly_spaced
from dlnnet.identification import Estimate
from dlnnet.slant import Slant
from sara_batch.batch import Batch

FIRST_RUNS, RUNS, PARENTS = 256, 64, 24
MAX_ROUNDS, PATIENCE, NOTABLE_GAIN = 30, 8, 0.95
CLOSE_ENOUGH = 0.007  # RMS over the peak
# The slanted misfit leads the way, and the plain one settles the side of a drop that a row is on.
PLAIN_WEIGHT = 0.15


def match(
    estimate: Estimate, record: Record, slant: Slant, known: Bundle, batch: Batch, seed: int
) -> tuple[Estimate, int]:
    """The estimate with the best values found, and how many rounds of runs that took."""
    rng, (low, high) = np.random.default_rng(seed), estimate.interval

    def scored(bundle: Bundle) -> tuple[Floats, Floats, Floats]:
        values, forces = bundle.samples.matrix, bundle.runs.response["force"]
        usable = bundle.runs.ok & ((values >= low) & (values <= high)).all(axis=1)
        plain = _misfits(record, slant.grid, forces[usable])
        slanted = _misfits(slant.record(record), slant.slanted_grid, slant.curves(forces[usable]))
        return (
            values[usable],
            forces[usable],
            np.column_stack([slanted + PLAIN_WEIGHT * plain, plain]),
        )

    values, forces, costs = scored(known)
    trials, history = np.vstack([estimate.values, estimate.draws[: FIRST_RUNS - 1]]), []
    for _ in range(MAX_ROUNDS):
        new = scored(batch.run(Samples.of_study(batch.solver.study, np.clip(trials, low, high))))
        values, forces, costs = map(np.concatenate, zip((values, forces, costs), new, strict=True))
        if len(values) < 3:
            return estimate, 1  # the verification will say what is wrong
        history.append(costs[:, 0].min())
        stalled = len(history) > PATIENCE and history[-1] > NOTABLE_GAIN * history[-1 - PATIENCE]
        if stalled or costs[:, 1].min() < CLOSE_ENOUGH:
            break
        trials = _offspring(values[np.argsort(costs[:, 0])[:PARENTS]], low, high, rng)
    best = costs[:, 1].argmin()
    return replace(estimate, values=values[best], force=forces[best]), len(history)


def _misfits(record: Record, grid: Floats, curves: Floats) -> Floats:
    x, measured = evenly_spaced(record, grid[-1])
    misses = np.reshape([np.interp(x, grid, curve) - measured for curve in curves], (-1, len(x)))
    return np.sqrt(np.mean(misses**2, axis=1)) / measured.max()


def _offspring(parents: Floats, low: Floats, high: Floats, rng: np.random.Generator) -> Floats:
    """Each is a good parent, moved by a share of the difference between two others."""
    base = parents[(len(parents) * rng.random(RUNS) ** 2).astype(int)]
    pairs = rng.random((RUNS, len(parents))).argsort(axis=1)[:, :2].T
    moved = base + rng.uniform(0.1, 0.9, (RUNS, 1)) * np.subtract(*parents[pairs])
    return np.clip(moved, low + 0.1 * (base - low), high + 0.1 * (base - high))
