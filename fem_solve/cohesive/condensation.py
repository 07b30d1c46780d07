"""Plane-stress finite elements for half of a symmetric specimen, condensed onto its ligament.

Lengths are in units of the depth; the modulus and the thickness are 1. The crack runs up the
symmetry line x = 0, from the notch to the top face.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from crackfit.arrays import Floats
from fem_solve.cohesive.line_mesh import ORDER, UNIT_MASS, UNIT_MIXED, UNIT_STIFFNESS, LineMesh


@dataclass(frozen=True)
class HalfSpecimen:
    """Loads and gauges are nodal vectors of shape (y node, x node, direction).

    Each is in vertical balance, so the body needs no supports.
    """

    x: LineMesh
    y: LineMesh
    notch: float
    poisson: float
    force: Floats  # a unit force on the whole specimen
    weight: Floats  # a unit specific weight
    gauges: Floats  # (gauge, y node, x node, direction)


@dataclass(frozen=True)
class Ligament:
    """The elastic body as the crack sees it. The two loads are force and weight.

    nodal forces = closed_forces @ loads - stiffness @ openings
    readings = gauge_per_load @ loads + gauge_per_opening @ openings
    """

    mesh: LineMesh
    stiffness: Floats  # (node, node)
    closed_forces: Floats  # (node, load)
    gauge_per_load: Floats  # (gauge, load)
    gauge_per_opening: Floats  # (gauge, node)


def condense(half: HalfSpecimen) -> Ligament:
    first = half.y.node_at(half.notch)
    count = len(half.y.nodes) - first
    schur = _eliminate_rows(half, first)
    crack, loads, gauges = slice(count), slice(count, count + 2), slice(count + 2, None)
    # A crack face moves by half the opening.
    return Ligament(
        mesh=LineMesh(half.y.edges[first // ORDER :]),
        stiffness=schur[crack, crack] / 2,
        closed_forces=-schur[crack, loads],
        gauge_per_load=-schur[gauges, loads],
        gauge_per_opening=-schur[gauges, crack] / 2,
    )


def _row_stiffness(x: LineMesh, poisson: float) -> list[Floats]:
    """A row of elements of height h has the stiffness A h + B + C / h."""
    normal, shear = 1 / (1 - poisson**2), 1 / (2 + 2 * poisson)
    mixed = _product(UNIT_MIXED.T, x.assemble(UNIT_MIXED, 0), [[0, poisson * normal], [shear, 0]])
    return [
        _product(UNIT_MASS, x.assemble(UNIT_STIFFNESS, -1), [[normal, 0], [0, shear]]),
        mixed + mixed.T,
        _product(UNIT_STIFFNESS, x.assemble(UNIT_MASS, 1), [[shear, 0], [0, normal]]),
    ]


def _product(along_y: Floats, along_x: Floats, moduli: list[list[float]]) -> Floats:
    return np.kron(along_y, np.kron(along_x, np.array(moduli)))


def _eliminate_rows(half: HalfSpecimen, first: int) -> Floats:
    """The Schur complement of the stiffness, bordered by the loads and gauges.

    A frontal sweep from the soffit up keeps the ligament's horizontal displacements and the border.
    """
    levels, width = len(half.y.nodes), 2 * len(half.x.nodes)
    count = levels - first
    border = -np.stack([half.force, half.weight, *half.gauges], axis=-1).reshape(levels * width, -1)
    a, b, c = _row_stiffness(half.x, half.poisson)
    schur = np.zeros((count + border.shape[1],) * 2)
    front = np.zeros((width, width))
    front[1, 1] = 1.0  # a spring against vertical drift; balanced loads leave it slack
    front_coupling = np.zeros((width, len(schur)))
    front_coupling[:, count:] = border[:width]

    for row, height in enumerate(half.y.sizes):
        row_levels = half.y.connectivity[row]
        matrix = a * height + b + c / height
        matrix[:width, :width] += front
        coupling = np.zeros((len(matrix), len(schur)))
        coupling[:width] = front_coupling
        coupling[width:, count:] = border[row_levels[1] * width : (row_levels[-1] + 1) * width]

        on_crack = row_levels >= first
        local, kept = width * np.flatnonzero(on_crack), row_levels[on_crack] - first
        schur[kept] += coupling[local]
        schur[:, kept] += coupling[local].T
        schur[np.ix_(kept, kept)] += matrix[np.ix_(local, local)]
        coupling[:, kept] += matrix[:, local]
        coupling[local] = matrix[local] = matrix[:, local] = 0.0

        done = len(matrix) if row == len(half.y.sizes) - 1 else len(matrix) - width
        emptied = local[local < done]
        matrix[emptied, emptied] = 1.0
        lower = cholesky(matrix[:done, :done], lower=True, check_finite=False)
        reached = np.flatnonzero(coupling.any(axis=0))
        right = np.hstack([matrix[:done, done:], coupling[:done, reached]])
        solved = solve_triangular(lower, right, lower=True, check_finite=False)
        update, rest = solved.T @ solved, len(matrix) - done
        front = matrix[done:, done:] - update[:rest, :rest]
        front_coupling = coupling[done:]
        front_coupling[:, reached] -= update[:rest, rest:]
        schur[np.ix_(reached, reached)] -= update[rest:, rest:]
    return schur
