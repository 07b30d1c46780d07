"""A wall on a fixed base, under an elastic slab that takes the axial load and the push."""

import numpy as np

from fem_solve.smeared.model import Model, Region, Sample
from fem_solve.smeared.specimens.builder import DOWN, RIGHT, Builder, sizes, steel_ratios
from fem_solve.smeared.specimens.grid import even_grid

CELLS_ACROSS = 12


class ShearWall(Builder):
    def build(self, sample: Sample) -> Model:
        length, height, flange, slab = sizes(
            sample, "length", "height", "flange_length", "slab_height"
        )
        web, flanges, on_top = sizes(sample, "thickness", "flange_thickness", "slab_thickness")
        size = self.cell_size(min(sizes(self.means, "length", "height")) / CELLS_ACROSS)
        grid = even_grid(_breaks(sample), _breaks(self.means), size)

        wall, slab_cells = np.split(grid.cells, [grid.row(height)])
        in_web = np.abs(grid.x[:-1] + grid.x[1:] - length) < length - 2 * flange
        regions = [
            Region(wall[:, in_web].reshape(-1, 4), web, steel_ratios(sample)),
            Region(wall[:, ~in_web].reshape(-1, 4), flanges, steel_ratios(sample)),
            Region(slab_cells.reshape(-1, 4), on_top, is_elastic=True),
        ]
        centre = length / 2, height + slab / 2
        diagonal = np.array([length, height]) / np.hypot(length, height)
        return Model(
            grid.nodes,
            regions,
            fixed=np.tile(grid.nodes[:, 1:] == 0, 2),
            push=grid.unit(RIGHT, *centre),
            dead_load=sample["specimen.axial_load"]
            * grid.unit(DOWN, length / 2, height + slab, length),
            gauges={
                "displacement": grid.unit(RIGHT, *centre),
                "diagonal": grid.unit(diagonal.tolist(), length, height),
                "settlement": grid.unit(DOWN, *centre),
            },
        )


def _breaks(sample: Sample) -> tuple[list[float], list[float]]:
    length, height, flange, slab = sizes(sample, "length", "height", "flange_length", "slab_height")
    return [0, flange, length - flange, length], [0, height, height + slab / 2, height + slab]
