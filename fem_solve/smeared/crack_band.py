"""The width over which a cell smears a crack, and the strength that this width allows."""

from typing import NamedTuple

import numpy as np

from crackfit.arrays import AnyArray, Floats

SKEW_WIDENING = 0.5  # of a band that crosses quadrilaterals at 45 degrees
# At 1 the stress of a cell would fall vertically as it cracks.
STEEPEST_SOFTENING = 0.98
MAX_REDUCTION = 0.25


class CellShape(NamedTuple):
    """Each is (1, cell). Angles enter doubled, as their cosine and sine."""

    mean_square: AnyArray  # of the width, over all directions
    cosine_square: AnyArray
    sine_square: AnyArray
    side_cosine: AnyArray  # 0 in a triangle, whose width holds for any direction
    side_sine: AnyArray

    @classmethod
    def of(cls, corners: Floats) -> "CellShape":
        """From (cell, 4, 2) corners. The width is exact for a crack along a side."""
        sides = np.roll(corners, -1, axis=1) - corners
        (xx, xy), (_, yy) = np.einsum("cki,ckj->ijc", sides, sides) / 2
        axis = sides[:, 0] - sides[:, 2]
        doubled, is_quad = 2 * np.arctan2(axis[:, 1], axis[:, 0]), sides[:, 2].any(axis=1)
        terms = (
            (xx + yy) / 2,
            (xx - yy) / 2,
            xy,
            np.cos(doubled) * is_quad,
            np.sin(doubled) * is_quad,
        )
        return cls(*(term[None] for term in terms))

    def width(self, cosine: AnyArray, sine: AnyArray) -> AnyArray:
        """Of a band whose normal has this doubled angle."""
        xp = cosine.__array_namespace__()
        across = xp.sqrt(self.mean_square + self.cosine_square * cosine + self.sine_square * sine)
        return across * (
            1 + SKEW_WIDENING * (sine * self.side_cosine - cosine * self.side_sine) ** 2
        )

    def widest(self) -> Floats:
        doubled = np.linspace(0, 2 * np.pi, 72, endpoint=False)[:, None]
        return self.width(np.cos(doubled), np.sin(doubled)).max(axis=0)


def strongest(modulus: AnyArray, energy: AnyArray, width: AnyArray, slope: float) -> AnyArray:
    """The highest ft at which the band does not snap back, for a law of this initial slope."""
    return width.__array_namespace__().sqrt(STEEPEST_SOFTENING / slope * modulus * energy / width)
