"""Where a curve's rising branch meets zero force."""

from typing import NamedTuple

import numpy as np

from crackfit.arrays import Floats


class Origin(NamedTuple):
    shift: float
    standard_error: float


def find_origin(x: Floats, force: Floats) -> Origin:
    """By a line between about 15% and 55% of the peak; 0 if the curve starts above that."""
    if force[0] >= 0.6 * force.max() or force.max() <= 0:
        return Origin(0.0, 0.0)
    rise = slice(force.argmax() + 1)
    x, share = x[rise], force[rise] / force.max()
    low, reached = max(0.15, float(share[0])), np.maximum.accumulate(share)
    # The band's ends are interpolated, so that even a sparse record has two points in it.
    ends = np.array([low, max(0.55, low + 0.2)])
    at_ends = [
        np.interp(end, share[i - 1 : i + 1], x[i - 1 : i + 1])
        for end, i in zip(ends, np.searchsorted(reached, ends, side="right"), strict=True)
    ]
    inside = (share > ends[0]) & (share < ends[1]) & (reached < 0.9)
    levels, places = np.r_[ends, share[inside]], np.r_[at_ends, x[inside]]
    line, covariance = np.polyfit(levels, places, 1, cov="unscaled")
    scatter = np.std(places - np.polyval(line, levels))
    return Origin(float(line[1]), float(scatter * np.sqrt(covariance[1, 1])))
