"""How each type of specimen becomes a model."""

from fem_solve.smeared.specimens.builder import Builder
from fem_solve.smeared.specimens.notched_beam import NotchedBeam
from fem_solve.smeared.specimens.reinforced_beam import ReinforcedBeam
from fem_solve.smeared.specimens.shear_panel import ShearPanel
from fem_solve.smeared.specimens.shear_wall import ShearWall
from fem_solve.smeared.specimens.user_mesh import UserMesh

BUILDERS: dict[str, type[Builder]] = {
    "notched-beam": NotchedBeam,
    "reinforced-beam": ReinforcedBeam,
    "shear-wall": ShearWall,
    "shear-panel": ShearPanel,
    "mesh": UserMesh,
}
