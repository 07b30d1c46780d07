"""From a study's samples to structures, after checking that its mesh suits its priors."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple, cast

import jax
import numpy as np

from crackfit.arrays import AnyArray, Floats
from crackfit.errors import InputError
from crackfit.softening import LAWS
from crackfit.study.distributions import Uniform
from crackfit.study.materials import Sbeta
from crackfit.study.reading import StudyFile
from crackfit.study.table import Values
from crackfit.units import GRAVITY, rounded
from fem_solve.smeared.concrete import Behaviour, Concrete
from fem_solve.smeared.crack_band import MAX_REDUCTION, strongest
from fem_solve.smeared.elements import assembly_of, elements_of, nodal_volumes
from fem_solve.smeared.model import Model, Region, Sample
from fem_solve.smeared.numbering import number_equations
from fem_solve.smeared.path import Course
from fem_solve.smeared.soundness import near
from fem_solve.smeared.specimens import BUILDERS
from fem_solve.smeared.steel import Steel
from fem_solve.smeared.structure import Structure

MAX_MATRIX_ENTRIES = 10**8
FALLEN_PER_SIZE = 0.1
_UNBREAKABLE = 1e12  # the strength that keeps concrete elastic
_PRIOR_TAIL = 0.025  # beyond the corners of a prior that has no bounds


class Case(NamedTuple):
    """One sample, ready to run."""

    model: Model
    structure: Structure
    course: Course
    ft_reductions: Floats  # of each cell, for a crack in its worst direction


class _Body(NamedTuple):
    """What does not depend on the study's concrete and steel."""

    model: Model
    structure: Structure
    weight: Floats  # (equation), for each kg/m3
    widest_bands: Floats


class Analysis:
    def __init__(self, source: StudyFile, device: jax.Device) -> None:
        self.study, self._device = source.study, device
        self.material = cast(Sbeta, self.study.material)
        self.gauges = sorted(self.study.gauge_names, key=lambda name: name != self.study.response.x)
        corners = list(self._brittle_corners())
        law = self.material.softening
        widest = min((_strength_at_1_mm(corner, law) / corner["ft"]) ** 2 for corner in corners)
        self._builder = BUILDERS[self.study.specimen.type](source, widest)
        self._shaping = [
            name for name in self._builder.means if name.split(".")[0] != "steel" and "." in name
        ]
        self._body = lru_cache(4)(self._build_body)
        try:
            self._number(self._builder.build(self._builder.means))
            for corner in corners:
                self._refuse_large_cells(corner)
        except InputError as error:
            raise InputError(f"{source.name}: {error}") from error

    def behaviour(self, law: str | None = None) -> Behaviour:
        return Behaviour(
            law or self.material.softening, self.material.cracks == "fixed", not self.study.steel
        )

    def case(self, sample: Sample, law: str) -> Case:
        body = self._body(tuple(sample[name] for name in self._shaping))
        model = body.model
        rows = [_concrete_of(region, sample) for region in model.regions]
        # A bar's cell holds no concrete, and must not crack.
        in_bars = np.tile(
            _concrete_of(Region(model.cells, 0, is_elastic=True), sample), (len(model.segments), 1)
        )
        concrete = Concrete(*np.vstack([model.of_cells(rows), in_bars]).T[:, None])
        allowed = strongest(concrete.E, concrete.GF, body.widest_bands, LAWS[law].initial_slope)
        reductions = np.maximum(1 - allowed / concrete.ft, 0)[0, : len(model.cells)]

        steel = self.study.steel
        layers = (
            [steel.points(cast(Values, sample), name) for name in steel.prefixes] if steel else []
        )
        structure = body.structure._replace(
            concrete=concrete,
            steel=Steel(*np.reshape(layers, (-1, 4)).T[..., None, None]),
            dead_load=body.structure.dead_load + sample["density"] * body.weight,
        )
        until = self.study.response.until.mean
        fallen = FALLEN_PER_SIZE * np.ptp(model.nodes, axis=0).max() + 5 * until
        return Case(
            model,
            structure,
            Course(until, float(fallen), float(self.study.mesh.refine)),
            reductions,
        )

    def _number(self, model: Model) -> None:
        self.numbering = numbering = number_equations(model)
        if numbering.size * numbering.width > MAX_MATRIX_ENTRIES:
            raise InputError(
                f"the mesh gives {numbering.size:,} equations in a band {numbering.width:,} wide, "
                f"over the limit of {MAX_MATRIX_ENTRIES:,} entries; use a coarser mesh"
            )
        self._assembly = self._on_device(assembly_of(model, numbering))

    def _build_body(self, shaping: tuple[float, ...]) -> _Body:
        model = self._builder.build(dict(zip(self._shaping, shaping, strict=True)))
        elements = elements_of(model, self.numbering, bool(self.study.steel))
        weight = np.outer(nodal_volumes(model, elements), [0, -GRAVITY * model.has_weight])
        if model.reaction is not None:
            weight -= weight.sum() * model.reaction
        reduced = self.numbering.reduced
        structure = Structure(
            self._assembly,
            self._on_device(elements),
            Concrete(*[None] * len(Concrete._fields)),
            Steel(*[None] * len(Steel._fields)),
            reduced(0 * weight if model.dead_load is None else model.dead_load),
            reduced(model.push),
            np.array([reduced(model.gauges[name]) for name in self.gauges]),
        )
        return _Body(model, structure, reduced(weight), elements.shape.widest())

    def _on_device(self, arrays: AnyArray) -> AnyArray:
        with jax.enable_x64(True):
            return jax.device_put(arrays, self._device)

    def _brittle_corners(self) -> Iterator[Sample]:
        """The mean specimen, with each extreme of the concrete's priors."""
        ends = {}
        for name, parameter in self.study.parameters.items():
            if name in ("E", "ft", "GF", "fcu") and parameter.prior:
                tail = 0.0 if isinstance(parameter.prior, Uniform) else _PRIOR_TAIL
                extremes = parameter.prior.quantile(np.array([tail, 1 - tail]))
                ends[name] = np.clip(extremes, parameter.limits.low, parameter.limits.high)
        rows = np.array(list(product(*ends.values())))
        return samples_of(self.study.values(dict(zip(ends, rows.T, strict=True))))

    def _refuse_large_cells(self, corner: Sample) -> None:
        case = self.case(corner, self.material.softening)
        worst = case.ft_reductions.argmax()
        if (reduction := case.ft_reductions[worst]) > MAX_REDUCTION:
            where = near(case.model.nodes[case.model.cells[worst]])
            modulus, ft, _, energy = (case.structure.concrete[i][0, worst] for i in (0, 2, 3, 4))
            shrink = ((1 - reduction) / (1 - MAX_REDUCTION)) ** 2
            raise InputError(
                f"the cell {where} is too large for E = {rounded(modulus)} MPa, ft = {rounded(ft)} "
                f"MPa and GF = {rounded(1000 * energy)} N/m: keeping GF would lower ft by "
                f"{reduction:.0%}, and the limit is {MAX_REDUCTION:.0%}; it must shrink to "
                f"{int(100 * shrink)}% of its size, so {self._builder.finer_mesh}, or "
                "narrow the priors"
            )


def samples_of(values: Values) -> Iterator[Sample]:
    for row in zip(*(column.tolist() for column in values.values()), strict=True):
        yield dict(zip(values, row, strict=True))


def _strength_at_1_mm(sample: Sample, law: str) -> float:
    return float(strongest(sample["E"], sample["GF"] / 1000, np.ones(()), LAWS[law].initial_slope))


def _concrete_of(region: Region, sample: Sample) -> Concrete:
    given = {"shear_retention": 0.0, **sample, **region.own}
    concrete = Concrete(*(given[name] for name in Concrete._fields))
    if not region.is_elastic:
        return concrete._replace(GF=concrete.GF / 1000)
    strain = 2 * _UNBREAKABLE / concrete.E
    return concrete._replace(ft=_UNBREAKABLE, fc=_UNBREAKABLE, GF=_UNBREAKABLE**3, eps_c=strain)
