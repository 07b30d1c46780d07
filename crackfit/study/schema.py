"""The tables and keys of a study file."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PlainValidator, model_validator

from crackfit.arrays import Floats, Mask
from crackfit.errors import InputError, suggestion
from crackfit.runs import GAUGES
from crackfit.softening import LAWS
from crackfit.study.distributions import Distribution
from crackfit.study.numbers import Number, number
from crackfit.units import DENSITY, FRACTURE_ENERGY, LENGTH, RATIO, STRESS

Values = Mapping[str, Floats]  # one array of samples for each name
Fault = tuple[Mask, str]  # the samples that break a rule, and the rule

DEFAULT_PAD_PER_DEPTH = 1 / 8


def choice(choices: Iterable[str]) -> PlainValidator:
    known = list(choices)

    def parse(written: Any) -> str:
        name = str(written).strip().lower()
        if name not in known:
            raise InputError(f"{written!r} is not supported; {suggestion(name, known)}")
        return name

    return PlainValidator(parse)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True)


Size = Annotated[Number, number(LENGTH, 0.1, 1e5)]


class NotchedBeam(Table):
    type: Annotated[str, choice(["notched-beam"])]
    length: Size
    span: Size
    depth: Size
    thickness: Size
    notch: Annotated[Number, number(LENGTH, 0, 1e5)]
    pad: Size | None = None
    deflection_gauge: Annotated[str, choice(["load-point", "frame"])] = "load-point"

    @staticmethod
    def sizes(values: Values) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Length, span, depth, notch and pad."""
        length, span, depth, notch = (
            values[f"specimen.{key}"] for key in ("length", "span", "depth", "notch")
        )
        return length, span, depth, notch, values.get("specimen.pad", depth * DEFAULT_PAD_PER_DEPTH)

    def faults(self, values: Values) -> Iterator[Fault]:
        length, span, depth, notch, pad = self.sizes(values)
        yield notch > 0.99 * depth, "specimen.notch must be less than specimen.depth (at most 99%)"
        yield span > length, "specimen.span must not exceed specimen.length"
        yield span < depth, "specimen.span must be at least specimen.depth"
        yield length > 100 * depth, "specimen.length must be at most 100 times specimen.depth"
        yield pad > span / 4, "specimen.pad must be at most a quarter of specimen.span"
        yield pad < depth / 1000, "specimen.pad must be at least 0.1% of specimen.depth"


class CohesiveMaterial(Table):
    model: Annotated[str, choice(["cohesive"])]
    softening: Annotated[str, choice(LAWS)]
    E: Annotated[Number, number(STRESS, 10, 2e6)]
    ft: Annotated[Number, number(STRESS, 1e-3, 1e3)]
    GF: Annotated[Number, number(FRACTURE_ENERGY, 0.5, 1e6)]
    nu: Annotated[Number, number(RATIO, 0, 0.5), Field(default=0.2)]
    density: Annotated[Number, number(DENSITY, 0, 2e4), Field(default="2350 kg/m3")]


class Response(Table):
    x: Annotated[str, choice(GAUGES)]
    until: Annotated[Number, number(LENGTH, 1e-4, 1e3, may_vary=False)]
    points: Annotated[int, Field(ge=100, le=2000, strict=True)] | None = None


class Mesh(Table):
    refine: Annotated[int, Field(ge=1, le=4, strict=True)] = 1


class Correlation(Table):
    between: tuple[str, str]
    value: Annotated[float, Field(gt=-1, lt=1)]


class Study(Table):
    specimen: NotchedBeam
    material: CohesiveMaterial
    response: Response
    mesh: Mesh = Mesh()
    correlation: tuple[Correlation, ...] = ()

    @property
    def numbers(self) -> dict[str, Number]:
        """Each number under its dotted path, with `material.` left off."""
        tables = {"": self.material, "specimen.": self.specimen}
        return {
            prefix + key: value
            for prefix, table in tables.items()
            for key, value in table
            if isinstance(value, Number)
        }

    @property
    def parameters(self) -> dict[str, Number]:
        return {name: value for name, value in self.numbers.items() if value.prior}

    @property
    def priors(self) -> dict[str, Distribution]:
        return {name: value.prior for name, value in self.numbers.items() if value.prior}

    def values(self, parameters: Values) -> Values:
        """All numbers for these samples. With no samples, one row at the means."""
        count = max(map(len, parameters.values()), default=1)
        means = {name: np.full(count, value.mean) for name, value in self.numbers.items()}
        return {**means, **parameters}

    def faults(self, values: Values) -> Iterator[Fault]:
        for name, value in self.numbers.items():
            yield value.limits.exclude(values[name]), f"{name} must lie {value.limits}"
        yield from self.specimen.faults(values)

    def rank_correlation(self) -> Floats:
        names = list(self.parameters)
        matrix = np.eye(len(names))
        for entry in self.correlation:
            pair = [name.removeprefix("material.") for name in entry.between]
            for name in pair:
                if name not in names:
                    raise InputError(
                        f"correlation: {name} is not a distribution; {suggestion(name, names)}"
                    )
            i, j = map(names.index, pair)
            if matrix[i, j]:
                raise InputError(f"correlation: name {' and '.join(pair)} once, and as a pair")
            matrix[i, j] = matrix[j, i] = entry.value
        return matrix

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        for broken, rule in self.faults(self.values({})):
            if broken.any():
                raise InputError(rule)
        if self.correlation and np.linalg.eigvalsh(self.rank_correlation())[0] <= 0:
            raise InputError("correlation: these values contradict each other; weaken them")
        return self
