"""The steps of an analysis as a series that ParaView plays."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np

from crackfit.arrays import Floats
from crackfit.output import make_directory, replacing
from fem_solve.smeared.fields import Playback, Step
from fem_solve.smeared.meshio_extra import load_meshio

SERIES = "fields.pvd"


def write_series(playback: Playback, directory: Path, inputs: Sequence[Path]) -> None:
    """A step's time is the abscissa. The files take their names once all are written."""
    load_meshio()
    make_directory(directory)
    root = Element("VTKFile", type="Collection", version="0.1")
    collection = SubElement(root, "Collection")
    with ExitStack() as stack:
        series = stack.enter_context(replacing(directory / SERIES, inputs))
        for number, step in enumerate(playback.steps()):
            name = f"step{number:04}.vtu"
            _write_step(playback, step, stack.enter_context(replacing(directory / name, inputs)))
            SubElement(collection, "DataSet", timestep=f"{step.x:.9g}", file=name)
        ElementTree(root).write(series)


def _write_step(playback: Playback, step: Step, path: Path) -> None:
    cells, segments = playback.cells, playback.model.segments
    is_triangle, none = cells[:, 2] == cells[:, 3], np.zeros(len(segments))
    blocks = {"quad": cells[~is_triangle], "triangle": cells[is_triangle, :3], "line": segments}
    filled = [i for i, block in enumerate(blocks.values()) if len(block)]

    def by_block(of_cells: Floats, of_bars: Floats) -> list[Floats]:
        return [(of_cells[~is_triangle], of_cells[is_triangle], of_bars)[i] for i in filled]

    data = {name: by_block(values, none) for name, values in step.cells.items()}
    if len(segments):
        data["bar_stress_MPa"] = by_block(np.zeros(len(cells)), step.bar_stress)
    points, moved = (np.pad(v, [(0, 0), (0, 1)]) for v in (playback.nodes, step.displacements))
    blocks_used = [list(blocks.items())[i] for i in filled]
    mesh = load_meshio().Mesh(points, blocks_used, {"displacement_mm": moved}, data)
    mesh.write(path, file_format="vtu")
