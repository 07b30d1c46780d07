"""What a solver returns for a set of samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self

import numpy as np

from crackfit.arrays import AnyArray, Floats, Ints, Mask
from crackfit.units import FORCE, FREQUENCY, LENGTH, RATIO


class Status(IntEnum):
    OK = 0
    INVALID_INPUT = 1
    NOT_CONVERGED = 2
    SOLVER_FAILED = 3


def unit_of(quantity: str) -> str:
    units = {"force": FORCE, "omega": FREQUENCY, "load": RATIO}
    return units.get(quantity, LENGTH).unit


def heading_of(quantity: str) -> str:
    return quantity if quantity in ("omega", "load") else f"{quantity}_{unit_of(quantity)}"


@dataclass(frozen=True)
class Abscissa:
    name: str
    values: Floats
    further: dict[str, AnyArray] = field(default_factory=dict)  # what else tells points apart


@dataclass(frozen=True)
class Runs:
    response: dict[str, Floats]  # (sample, point), NaN from where a run failed
    status: Ints
    reasons: dict[int, str]  # of the failed samples
    diagnostics: dict[str, Floats] = field(default_factory=dict)  # (sample)

    @classmethod
    def blank(
        cls, quantities: Sequence[str], samples: int, points: int, diagnostics: Sequence[str] = ()
    ) -> Self:
        response: dict[str, Floats] = {q: np.full((samples, points), np.nan) for q in quantities}
        unknown: dict[str, Floats] = {name: np.full(samples, np.nan) for name in diagnostics}
        return cls(response, np.zeros(samples, np.int8), {}, unknown)

    @property
    def ok(self) -> Mask:
        return self.status == Status.OK

    def fail(self, samples: Mask, status: Status, reason: str) -> None:
        """Mark these samples. Each keeps the first reason that it is given."""
        newly = np.flatnonzero(samples & self.ok)
        self.status[newly] = status
        self.reasons.update(dict.fromkeys(newly.tolist(), reason))

    def fail_one(self, sample: int, status: Status, reason: str) -> None:
        self.status[sample], self.reasons[sample] = status, reason

    def place(self, rows: Ints, part: "Runs") -> None:
        for name, curves in self.response.items():
            curves[rows] = part.response[name]
        for name, column in self.diagnostics.items():
            column[rows] = part.diagnostics[name]
        self.status[rows] = part.status
        self.reasons.update({int(rows[i]): reason for i, reason in part.reasons.items()})
