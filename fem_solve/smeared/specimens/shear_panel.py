"""A square panel under uniform stress. One cell, as large as the cracks' spacing, stands for it."""

import numpy as np

from fem_solve.smeared.model import Model, Region, Sample
from fem_solve.smeared.specimens.builder import Builder, sizes, steel_ratios
from fem_solve.smeared.specimens.grid import Grid

CRACK_SPACING = 100.0


class ShearPanel(Builder):
    def build(self, sample: Sample) -> Model:
        length, thickness, along_x, along_y = sizes(
            sample, "length", "thickness", "horizontal_tension", "vertical_tension"
        )
        side = self.cell_size(CRACK_SPACING)
        grid = Grid(np.array([0, side]), np.array([0, side]))
        # Each edge passes half of its force to a corner, and the cell's strain is the panel's.
        outward = np.sign(grid.nodes - side / 2) / 2
        shear, stretch_x, stretch_y = outward[:, ::-1], outward * [1, 0], outward * [0, 1]
        scale = length / side
        return Model(
            grid.nodes,
            [Region(grid.cells[0], thickness, steel_ratios(sample))],
            fixed=np.array([[True, True], [False, True], [False, False], [False, False]]),
            push=(shear + along_x * stretch_x + along_y * stretch_y) / scale,
            gauges={
                "displacement": scale * shear,
                "elongation_x": scale * stretch_x,
                "elongation_y": scale * stretch_y,
            },
            has_weight=False,
        )
