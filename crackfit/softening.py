"""Softening laws: the stress that a crack carries as it opens.

A law is dimensionless. It maps the opening w ft / GF to the stress over ft, starts at 1 and
encloses an area of 1. Each takes NumPy and JAX arrays alike.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crackfit.arrays import AnyArray

HORDIJK_CRITICAL_OPENING = 5.136


def linear(opening: AnyArray) -> AnyArray:
    xp = opening.__array_namespace__()
    return xp.maximum(1 - opening / 2, 0.0)


def exponential(opening: AnyArray) -> AnyArray:
    return opening.__array_namespace__().exp(-opening)


def hordijk(opening: AnyArray) -> AnyArray:
    xp = opening.__array_namespace__()
    r = xp.minimum(opening / HORDIJK_CRITICAL_OPENING, 1.0)
    return (1 + 27 * r**3) * xp.exp(-6.93 * r) - 28 * r * np.exp(-6.93)


@dataclass(frozen=True)
class Law:
    stress: Callable[[AnyArray], AnyArray]
    has_corner: bool = False  # a sharp corner needs more quadrature points

    @property
    def initial_slope(self) -> float:
        """The magnitude of the slope at zero opening, where these laws are steepest."""
        step = 1e-7
        return float(1 - self.stress(np.array([step]))[0]) / step


LAWS = {
    "linear": Law(linear, has_corner=True),
    "exponential": Law(exponential),
    "hordijk": Law(hordijk),
}
