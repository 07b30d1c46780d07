"""A model as arrays: bilinear cells with four Gauss points.

A triangle is a collapsed cell, which has a constant strain. A bar is a cell with no concrete.
Elements are the last axis of every array, so that XLA vectorises across them.
"""

from typing import NamedTuple

import numpy as np

from crackfit.arrays import AnyArray, Floats
from fem_solve.smeared import banded
from fem_solve.smeared.crack_band import CellShape
from fem_solve.smeared.model import Model
from fem_solve.smeared.numbering import Numbering, element_nodes

GAUSS_POINTS = 4
_CORNERS = np.array([[-1.0, 1, 1, -1], [-1, -1, 1, 1]])
_FACTORS = (1 + _CORNERS[:, :, None] * _CORNERS[:, None] / np.sqrt(3)) / 2  # (axis, gauss, node)
_VALUES, _SLOPES = _FACTORS.prod(axis=0), _CORNERS[:, None] / 2 * _FACTORS[::-1]


class Assembly(NamedTuple):
    """Where the elements' entries go. It is the same for all samples."""

    equations: AnyArray  # (8, element)
    places: AnyArray  # (8, 8, element), in the flattened matrix or just past it
    blank: AnyArray  # the matrix, with 1 on the diagonal of a spare equation


class Elements(NamedTuple):
    strains: AnyArray  # (3, gauss, 8, element), of each nodal displacement
    concrete_volume: AnyArray  # (gauss, element)
    steel_volume: AnyArray  # (layer, gauss, element)
    steel_axes: AnyArray  # (3, layer, 1, element), which project a strain on the bars
    shape: CellShape


def assembly_of(model: Model, numbering: Numbering) -> Assembly:
    count, width = numbering.size, numbering.width
    equations = numbering.equations[element_nodes(model)].reshape(-1, 8).T
    rows, columns = equations[:, None], equations[None]
    blank = np.zeros((count, width + banded.RIGHT_SIDES))
    places = banded.place(rows, columns, width)
    places = np.where((columns <= rows) & (rows < count), places, blank.size)
    spare = np.setdiff1d(np.arange(count), equations)
    blank.flat[banded.place(spare, spare, width)] = 1
    return Assembly(equations.astype(np.int32), places.astype(np.int32), blank)


def elements_of(model: Model, numbering: Numbering, has_steel: bool) -> Elements:
    nodes, bars = element_nodes(model), len(model.segments)
    gradients, volume = _cell_gradients(model)
    span = np.diff(model.nodes[model.segments], axis=1)[:, 0].T
    along_bar = np.array([-1.0, 1, 0, 0])[:, None] * (span / (span**2).sum(axis=0))[:, None, None]
    gradients = np.concatenate([gradients, np.repeat(along_bar, GAUSS_POINTS, axis=1)], axis=-1)
    strains = np.zeros((3, GAUSS_POINTS, 4, 2, len(nodes)))
    strains[0, :, :, 0] = strains[2, :, :, 1] = gradients[0]
    strains[1, :, :, 1] = strains[2, :, :, 0] = gradients[1]
    strains *= numbering.signs[nodes].transpose(1, 2, 0)

    areas = np.repeat([b.area for b in model.bars], [len(b.segments) for b in model.bars])
    in_bars = np.zeros((2, GAUSS_POINTS, bars))
    in_bars[0] = areas * np.hypot(*span) / GAUSS_POINTS
    ratios = model.of_cells(region.steel_ratios for region in model.regions).T[:, None]
    turned = np.radians(model.of_cells(region.steel_degrees for region in model.regions))
    angles = np.r_[turned, np.arctan2(*span[::-1])] + np.array([0, np.pi / 2])[:, None, None]
    axes = np.array([np.cos(angles) ** 2, np.sin(angles) ** 2, np.sin(2 * angles) / 2])
    layers = slice(2 if has_steel else 0)
    any_square = np.broadcast_to(_CORNERS.T, (bars, 4, 2))
    return Elements(
        strains.reshape(3, GAUSS_POINTS, 8, -1),
        np.pad(volume, [(0, 0), (0, bars)]),
        np.concatenate([ratios * volume, in_bars], axis=-1)[layers],
        axes[:, layers],
        CellShape.of(np.concatenate([model.nodes[model.cells], any_square])),
    )


def nodal_volumes(model: Model, elements: Elements) -> Floats:
    shares = elements.concrete_volume[:, : len(model.cells)].T @ _VALUES
    return np.bincount(model.cells.ravel(), shares.ravel(), len(model.nodes)).astype(float)


def _cell_gradients(model: Model) -> tuple[Floats, Floats]:
    """The (axis, gauss, node, cell) slopes of the shape functions, and the points' volumes."""
    (a, b), (c, d) = np.einsum("kgn,cni->kigc", _SLOPES, model.nodes[model.cells])
    determinant = a * d - b * c
    inverse = np.array([[d, -b], [-c, a]]) / determinant
    thickness = model.of_cells(region.thickness for region in model.regions)
    return np.einsum("ikgc,kgn->ignc", inverse, _SLOPES), determinant * thickness
