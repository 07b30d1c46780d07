"""The rows of a record that belong to its loading curve."""

from itertools import pairwise

import numpy as np

from crackfit.arrays import Floats, Ints, Mask

NOTABLE = 0.05  # of a channel's range


def glitches(series: Floats) -> Mask:
    """Rows between a sudden jump out of a calm signal and the sudden jump back."""
    steps = np.diff(series)
    sudden = np.abs(steps) > max(NOTABLE * _spread(series), 20 * _typical(steps))
    jumps = np.flatnonzero(sudden).tolist()
    outside, back = np.zeros(len(series), bool), -1
    for out, following in pairwise(jumps):
        calm_around = (
            out > 0 and following < len(steps) - 1 and not sudden[[out - 1, following + 1]].any()
        )
        if out > back and calm_around and abs(steps[out] + steps[following]) < abs(steps[out]) / 4:
            outside[out + 1 : following + 1], back = True, following
    return outside


def unloading(x: Floats, force: Floats) -> Mask:
    """Rows behind the furthest displacement so far, or that shed force while it stands still."""
    noise = max(3 * _typical(np.diff(x, 2)), 1e-3 * _spread(x), 1e-12)
    furthest = np.maximum.accumulate(x)
    _, first, stage, rows = np.unique(
        furthest // noise, return_index=True, return_inverse=True, return_counts=True
    )
    standing = (rows > max(10, 5 * _typical(rows)))[stage]
    shed = force < force[first][stage] - NOTABLE * _spread(force) / 2
    return (x < furthest - noise) | (standing & shed)


def _typical(values: Floats | Ints) -> float:
    return float(np.median(np.abs(values)))


def _spread(series: Floats) -> float:
    """The range, less what a few wild values add to it."""
    low, high = np.quantile(series, [0.03, 0.97])
    return float(high - low)
