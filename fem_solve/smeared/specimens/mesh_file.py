"""A Gmsh or Abaqus file as nodes, anticlockwise cells and named sets."""

import contextlib
import io
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from crackfit.arrays import Floats, Ints
from crackfit.errors import InputError, suggestion
from crackfit.text import read_text
from fem_solve.smeared.meshio_extra import load_meshio
from fem_solve.smeared.soundness import near, sides_of
from fem_solve.smeared.specimens.abaqus import read_abaqus
from fem_solve.smeared.specimens.grid import refuse_too_many

MAX_MEGABYTES, MAX_COORDINATE = 50, 1e10
_CORNERS = {
    "vertex": [0, 0, 0, 0],
    "line": [0, 1, 1, 1],
    "triangle": [0, 1, 2, 2],
    "quad": [0, 1, 2, 3],
}


class NamedSet(NamedTuple):
    nodes: Ints
    segments: Ints  # (segment, 2) nodes
    cells: Ints  # rows of the mesh's cells


@dataclass(frozen=True)
class MeshFile:
    name: str
    nodes: Floats
    cells: Ints
    sets: dict[str, NamedSet]
    doubtful: set[str] = field(default_factory=set)

    def named(self, name: str, key: str) -> NamedSet:
        """In any letter case, since Abaqus ignores it."""
        if name.upper() in self.doubtful:
            raise InputError(
                f"{key}: {self.name} defines the set {name} twice, or not by numbers; define it "
                "once, as a list of numbers"
            )
        alike = [known for known in self.sets if known.casefold() == name.casefold()]
        if name not in alike and len(alike) != 1:
            advice = suggestion(name, self.sets) if self.sets else "it has none, so name its groups"
            raise InputError(f"{key}: {self.name} has no set {name}; {advice}")
        return self.sets[name if name in alike else alike[0]]


def read_mesh(path: Path, millimetres_per_unit: float) -> MeshFile:
    if path.suffix.lower() not in (".msh", ".inp"):
        raise InputError(f"{path}: is neither Gmsh's .msh nor Abaqus's .inp; save it as one")
    if not path.is_file():
        raise InputError(f"{path}: no such file; specimen.file counts from the study's folder")
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path}: is over {MAX_MEGABYTES} MB; use a coarser mesh")
    text = read_text(path, MAX_MEGABYTES) if path.suffix.lower() == ".inp" else None
    try:
        mesh, doubtful = _parsed(path, text)
        return replace(_understood(mesh, path.name, millimetres_per_unit), doubtful=doubtful)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _parsed(path: Path, abaqus_text: str | None) -> tuple[Any, set[str]]:
    gmsh = load_meshio().gmsh
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            return (gmsh.read(path), set()) if abaqus_text is None else read_abaqus(abaqus_text)
    except InputError:
        raise
    except Exception as error:  # meshio's parsers raise whatever a bad line happens to cause
        raise InputError(
            f"cannot be read as a plane mesh ({type(error).__name__}: {error}); export it again, "
            "in Gmsh without saving all elements"
        ) from error


def _understood(mesh: Any, name: str, scale: float) -> MeshFile:
    for block in mesh.cells:
        if block.type not in _CORNERS:
            raise InputError(
                f"has {block.type} cells; mesh it in 2D with first-order triangles or quads"
            )
        if block.data.shape[1:] != (max(_CORNERS[block.type]) + 1,):
            raise InputError("has an element that is cut short; export it again")
    kinds = np.repeat([block.dim for block in mesh.cells], [len(b) for b in mesh.cells])
    if not (kinds == 2).any():
        raise InputError("has no triangles or quadrilaterals; in Gmsh, add a Physical Surface")
    refuse_too_many(int(np.sum(kinds == 2)), "use a coarser one")
    elements = np.vstack([block.data[:, _CORNERS[block.type]] for block in mesh.cells]).astype(int)
    points = np.asarray(mesh.points, float) * scale
    if elements.min() < 0 or elements.max() >= len(points):
        raise InputError("has an element whose node is missing; export it again")
    if points.shape[1] < 2 or not (np.abs(points) < MAX_COORDINATE).all():
        raise InputError("has a node without sound coordinates; export it again")
    extent = np.ptp(points[elements[kinds == 2]], axis=(0, 1))
    if extent[2:].sum() > 1e-6 * extent.max():
        raise InputError("does not lie in the x-y plane; turn it into that plane")

    # Gmsh 2 repeats a cell for each group that it is in.
    flat = np.flatnonzero(kinds == 2)
    _, first, row = np.unique(
        np.sort(elements[flat]), axis=0, return_index=True, return_inverse=True
    )
    cell_of = np.full(len(kinds), -1)
    cell_of[flat] = row.ravel()
    surfaces = np.concatenate(mesh.cell_data.get("gmsh:geometrical", [0 * kinds]))
    nodes = points[:, :2]
    cells = _anticlockwise(nodes, elements[flat[first]], surfaces[flat[first]])

    sets = {}
    members = _element_sets(mesh, kinds)
    for label in dict.fromkeys([*mesh.point_sets, *members]):
        own = members.get(label, np.empty(0, int))
        # Abaqus writes a set of nodes as an *Nset, with the elements around them as its *Elset.
        its_nodes = np.unique(mesh.point_sets.get(label, elements[own])).astype(int)
        segments = np.unique(np.sort(elements[own[kinds[own] == 1], :2]), axis=0)
        sets[label] = NamedSet(its_nodes, segments, np.unique(cell_of[own[kinds[own] == 2]]))
    return MeshFile(name, nodes, cells, sets)


def _element_sets(mesh: Any, kinds: Ints) -> dict[str, Ints]:
    starts = np.cumsum([0, *map(len, mesh.cells)])
    sets = {
        label: np.concatenate(
            [s + np.asarray(b, int) for s, b in zip(starts, blocks, strict=False)]
        )
        for label, blocks in mesh.cell_sets.items()
        if not label.startswith("gmsh:")
    }
    if not sets and "gmsh:physical" in mesh.cell_data:  # Gmsh 2
        tags = np.concatenate(mesh.cell_data["gmsh:physical"])
        for label, (tag, kind) in mesh.field_data.items():
            sets[label] = np.flatnonzero((tags == tag) & (kinds == kind))
    return sets


def _anticlockwise(nodes: Floats, cells: Ints, surfaces: Ints) -> Ints:
    """A whole surface may face either way. A cell that turns against its own is inverted."""
    is_triangle = cells[:, 2] == cells[:, 3]
    sides = np.diff(nodes[sides_of(cells)], axis=2)[:, :, 0]
    sides[is_triangle, 2] = sides[is_triangle, 1]
    following = np.roll(sides, -1, axis=1)
    turns = sides[..., 0] * following[..., 1] - sides[..., 1] * following[..., 0]
    turns[is_triangle, 1] = turns[is_triangle, 0]
    surface = np.unique(surfaces, return_inverse=True)[1]
    facing = np.where(np.bincount(surface, np.sign(turns.sum(axis=1))) < 0, -1, 1)[surface]
    turns *= facing[:, None] / ((sides**2).sum(axis=(1, 2))[:, None] + 1e-300)
    inverted = np.flatnonzero((turns.min(axis=1) < -1e-9) | (turns.sum(axis=1) < 1e-7))
    if len(inverted):
        raise InputError(
            f"the cell {near(nodes[cells[inverted[0]]])} is inverted, concave or flat "
            f"({len(inverted)} in all); correct the order or the places of its nodes, or remesh"
        )
    backwards = np.where(is_triangle[:, None], cells[:, [1, 0, 2, 3]], cells[:, ::-1])
    return np.where(facing[:, None] < 0, backwards, cells)
