"""A notched beam in three-point bending: its mesh, loads and gauges."""

from typing import NamedTuple

import numpy as np

from crackfit.arrays import Floats
from crackfit.study.specimens import NotchedBeam, sizes
from crackfit.study.table import Values
from fem_solve.cohesive.condensation import HalfSpecimen
from fem_solve.cohesive.line_mesh import LineMesh, graded, joined
from fem_solve.cohesive.resolution import Resolution

_OVERHANG_OFFSET = 0.5  # keeps the logarithm of the overhang finite and slow


class Shape(NamedTuple):
    """All that the elastic body depends on. Lengths are in units of the depth."""

    length: float
    span: float
    notch: float
    pad: float
    poisson: float


def shape_coordinates(values: Values) -> Floats:
    """(sample, 5) coordinates of the shape, in which the response varies slowly and smoothly."""
    length, span, depth, notch, pad = sizes(values, "length", "span", "depth", "notch", "pad")
    ratios = [
        (length - span) / depth + _OVERHANG_OFFSET,
        span / depth,
        np.maximum(notch / (depth - notch), 1e-12),
        pad / depth,
    ]
    return np.column_stack([*np.log(ratios), values["nu"] / 2])


def shape_at(coordinates: Floats) -> Shape:
    overhang, span, odds, pad = np.exp(coordinates[:4])
    notch = odds / (1 + odds) if odds > 1e-6 else 0.0
    return Shape(span + overhang - _OVERHANG_OFFSET, span, notch, pad, 2 * coordinates[4])


def half_beam(shape: Shape, deflection_gauge: str, resolution: Resolution) -> HalfSpecimen:
    """The right half: x = 0 is midspan and y = 0 the soffit."""
    x, y = _meshes(shape, resolution)
    support, end = shape.span / 2, x.edges[-1]

    def sideways(along_y: Floats, along_x: Floats) -> Floats:
        return np.multiply.outer(np.outer(along_y, along_x), [1.0, 0.0])

    def upward(along_y: Floats, along_x: Floats) -> Floats:
        return sideways(along_y, along_x)[..., ::-1]

    reaction = upward(y.point(0), x.spread(support - shape.pad / 2, support + shape.pad / 2))
    over_support, at_midspan = (0.5, 0.0) if deflection_gauge == "frame" else (0.0, 1.0)
    gauges = {
        "deflection": upward(y.point(over_support), x.point(support))
        - upward(y.point(at_midspan), x.point(0)),
        "cmod": 2 * sideways(y.point(0), x.point(0)),
    }
    return HalfSpecimen(
        x,
        y,
        shape.notch,
        shape.poisson,
        force=(reaction - upward(y.point(1), x.spread(0, shape.pad / 2))) / 2,
        weight=(reaction - upward(y.spread(0, 1), x.spread(0, end))) * end,
        gauges=np.stack([gauges[name] for name in NotchedBeam.gauges]),
    )


def _meshes(shape: Shape, resolution: Resolution) -> tuple[LineMesh, LineMesh]:
    growth, half_pad = resolution.growth, shape.pad / 2
    near_pad = half_pad / resolution.refine
    heights = resolution.ligament_edges(shape.notch)
    at_notch, at_top = np.diff(heights)[[0, -1]]
    if shape.notch > 0:
        heights = joined(graded(0, shape.notch, near_pad, at_notch, growth), heights)

    pad_start, pad_end = shape.span / 2 - half_pad, shape.span / 2 + half_pad
    runs = [
        graded(0, half_pad, min(2 * at_notch, at_top), near_pad, growth),
        graded(half_pad, pad_start, near_pad, near_pad, growth),
        graded(pad_start, pad_end, near_pad, near_pad, growth),
    ]
    if shape.length / 2 > pad_end + half_pad / 100:  # a shorter beam ends with its support pad
        runs.append(graded(pad_end, shape.length / 2, near_pad, shape.length, growth))
    return LineMesh(joined(*runs)), LineMesh(heights)
