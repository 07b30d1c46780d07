"""The table of each type of specimen."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

from pydantic import Field, PlainValidator, model_validator

from crackfit.arrays import Floats
from crackfit.errors import InputError
from crackfit.study.numbers import Number, number
from crackfit.study.table import (
    BarArea,
    DeadLoad,
    Distance,
    Fault,
    Size,
    SteelRatio,
    Table,
    Values,
    choice,
)
from crackfit.units import LENGTH, RATIO, parse_quantity


class Specimen(Table):
    title: ClassVar[str]
    gauges: ClassVar[tuple[str, ...]]
    only_monitored: ClassVar[tuple[str, ...]] = ()  # gauges that do not grow with the force

    type: str

    def derived(self, values: Values) -> Values:
        """The numbers that the study leaves out, for each sample."""
        return {}

    def faults(self, values: Values) -> Iterator[Fault]:
        yield from ()


def sizes(values: Values, *keys: str) -> Iterator[Floats]:
    return (values[f"specimen.{key}"] for key in keys)


class Beam(Specimen):
    pad_per_depth: ClassVar[float]

    length: Size
    span: Size
    depth: Size
    thickness: Size

    def derived(self, values: Values) -> Values:
        return {"specimen.pad": values["specimen.depth"] * self.pad_per_depth}

    def faults(self, values: Values) -> Iterator[Fault]:
        length, span, depth, pad = sizes(values, "length", "span", "depth", "pad")
        yield span > length, "specimen.span must not exceed specimen.length"
        yield span < depth, "specimen.span must be at least specimen.depth"
        yield length > 100 * depth, "specimen.length must be at most 100 times specimen.depth"
        yield pad > span / 4, "specimen.pad must be at most a quarter of specimen.span"
        yield pad < depth / 1000, "specimen.pad must be at least 0.1% of specimen.depth"


class NotchedBeam(Beam):
    title = "Notched beam in three-point bending"
    gauges = ("deflection", "cmod")
    pad_per_depth = 1 / 8

    notch: Distance
    notch_offset: Distance | None = None
    pad: Size | None = None
    deflection_gauge: Annotated[str, choice(["load-point", "frame"])] = "load-point"

    def faults(self, values: Values) -> Iterator[Fault]:
        span, depth, notch, pad = sizes(values, "span", "depth", "notch", "pad")
        yield notch > 0.99 * depth, "specimen.notch must be less than specimen.depth (at most 99%)"
        yield from super().faults(values)
        if self.notch_offset:
            yield (
                values["specimen.notch_offset"] > (span - pad) / 2 - depth / 10,
                "specimen.notch_offset counts from midspan, and must leave a tenth of the depth "
                "between the notch and the support's pad",
            )


class ReinforcedBeam(Beam):
    title = "Reinforced beam"
    gauges = ("deflection", "elongation")
    pad_per_depth = 1 / 4

    effective_depth: Size
    bottom_bars: BarArea
    top_bars: BarArea | None = None
    vertical_steel: Annotated[SteelRatio, Field(default=0)]
    load_spacing: Annotated[Distance, Field(default="0 mm")]
    pad: Size | None = None

    def faults(self, values: Values) -> Iterator[Fault]:
        yield from super().faults(values)
        span, depth, effective, spacing, pad = sizes(
            values, "span", "depth", "effective_depth", "load_spacing", "pad"
        )
        yield (
            (effective < 0.6 * depth) | (effective > 0.99 * depth),
            "specimen.effective_depth must be 60% to 99% of specimen.depth",
        )
        yield spacing > span - 2 * pad, "specimen.load_spacing must keep the loads off the supports"


class ShearWall(Specimen):
    title = "Shear wall"
    gauges = ("displacement", "diagonal", "settlement")
    only_monitored = ("settlement",)

    length: Size
    height: Size
    thickness: Size
    flange_length: Size | None = None
    flange_thickness: Size | None = None
    slab_height: Size
    slab_thickness: Size
    horizontal_steel: SteelRatio
    vertical_steel: SteelRatio
    axial_load: Annotated[DeadLoad, Field(default="0 N")]

    @model_validator(mode="after")
    def _has_whole_flanges(self) -> Self:
        if (self.flange_length is None) != (self.flange_thickness is None):
            raise InputError("flanges need both flange_length and flange_thickness; add the other")
        return self

    def faults(self, values: Values) -> Iterator[Fault]:
        if self.flange_length:
            length, flange = sizes(values, "length", "flange_length")
            yield flange > 0.45 * length, "specimen.flange_length must be at most 45% of the length"


class ShearPanel(Specimen):
    title = "Reinforced panel in shear"
    gauges = ("displacement", "elongation_x", "elongation_y")
    only_monitored = ("elongation_x", "elongation_y")

    length: Size
    thickness: Size
    horizontal_steel: SteelRatio
    vertical_steel: SteelRatio
    horizontal_tension: Annotated[Number, number(RATIO, -10, 10), Field(default=0)]
    vertical_tension: Annotated[Number, number(RATIO, -10, 10), Field(default=0)]


class UserMesh(Specimen):
    title = "Specimen from a mesh"
    gauges = ("displacement",)

    file: str
    unit: Annotated[float, PlainValidator(lambda unit: parse_quantity(f"1 {unit}", LENGTH))]
    thickness: Size


SPECIMENS: dict[str, type[Specimen]] = {
    "notched-beam": NotchedBeam,
    "reinforced-beam": ReinforcedBeam,
    "shear-wall": ShearWall,
    "shear-panel": ShearPanel,
    "mesh": UserMesh,
}
