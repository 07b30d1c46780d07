"""A trained net: the inverse network, the forward surrogate, and the scalings around them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from crackfit.arrays import Floats, Mask
from crackfit.files.bundle import Bundle
from dlnnet.network import Network
from dlnnet.slant import Slant


@dataclass(frozen=True)
class Box:
    """The trained range of the parameters, mapped to coordinates between -1 and 1."""

    low: Floats
    high: Floats

    @classmethod
    def around(cls, values: Floats) -> Self:
        """Half a stratum beyond the outermost samples, which is where a uniform prior ends."""
        low, high = values.min(axis=0), values.max(axis=0)
        margin = (high - low) / (2 * len(values) - 2)
        return cls(np.maximum(low - margin, np.where(low > 0, low / 2, -np.inf)), high + margin)

    @cached_property
    def _logarithmic(self) -> Mask:
        return self.low > abs(self.high) / 100

    def _warp(self, values: Floats) -> Floats:
        return np.where(self._logarithmic, np.log(np.maximum(values, 1e-300)), values)

    @cached_property
    def _centre_and_radius(self) -> tuple[Floats, Floats]:
        low, high = self._warp(self.low), self._warp(self.high)
        return (high + low) / 2, (high - low) / 2

    def encode(self, values: Floats) -> Floats:
        centre, radius = self._centre_and_radius
        return (self._warp(values) - centre) / radius

    def decode(self, coordinates: Floats) -> Floats:
        centre, radius = self._centre_and_radius
        warped = centre + radius * coordinates
        return np.exp(warped, out=warped, where=self._logarithmic)


def compress(force: Floats, force_scale: float) -> Floats:
    """Logarithmic above the scale, so that weak and strong beams are learnt equally well."""
    return np.arcsinh(force / force_scale)


@dataclass(frozen=True)
class Net:
    """Its curves are slanted."""

    box: Box
    slant: Slant
    force_scale: float
    projection: Network  # compressed curve to its leading principal components
    inverse: Network  # those components to coordinates
    surrogate: Network  # coordinates to compressed curve
    surrogate_error: Floats  # at each point: RMS over the peak, on held-out runs
    bundle: Bundle  # a few of the runs

    def guess(self, force: Floats) -> Floats:
        """Coordinates for (curve, point) forces."""
        return self.inverse(self.projection(compress(force, self.force_scale)))

    def force(self, coordinates: Floats) -> Floats:
        return self.force_scale * np.sinh(self.surrogate(coordinates))
