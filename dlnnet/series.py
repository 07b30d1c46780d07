"""The identification of one or more records: what identified.h5 holds."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crackfit.files.bundle import Bundle
from crackfit.files.samples import Samples
from crackfit.progress import progress_bar
from crackfit.records import Record
from crackfit.study.curve import CurveStudy
from crackfit.units import with_unit
from dlnnet.checks import Fit, fit_doubts, measure_fit, origin_doubts
from dlnnet.identification import Estimate, identify
from dlnnet.net import Net
from dlnnet.observation import fitted_rows
from dlnnet.prior import Prior


@dataclass(frozen=True)
class Series:
    study: CurveStudy
    records: Sequence[Record]
    estimates: Sequence[Estimate]
    bundle: Bundle  # a few runs of the priors

    @property
    def samples(self) -> Samples:
        """The best estimate of each record, and then the draws of each in turn."""
        count, draws = len(self.estimates), len(self.estimates[0].draws)
        matrix = np.vstack([e.values for e in self.estimates] + [e.draws for e in self.estimates])
        plain = Samples.of_study(self.study, matrix)
        specimen = np.r_[np.arange(count), np.repeat(np.arange(count), draws)]
        law = np.full(len(matrix), self.study.material.softening)
        return Samples(plain.values, plain.units, plain.rows, specimen, law)

    @cached_property
    def surrogate_fits(self) -> list[Fit]:
        grid = self.bundle.abscissa.values
        return [measure_fit(r, grid, e.force) for r, e in self.pairs()]

    def pairs(self) -> Iterator[tuple[Record, Estimate]]:
        return zip(self.records, self.estimates, strict=True)

    def doubts(self) -> list[str]:
        return [
            f"{record.file}: {doubt}"
            for record, estimate in self.pairs()
            for doubt in (
                *fit_doubts(record, self.bundle.abscissa.values, estimate.force),
                *origin_doubts(record),
                *self._edge_doubts(estimate),
            )
        ]

    def notes(self) -> Iterator[str]:
        until = self.bundle.abscissa.values[-1]
        for record in self.records:
            yield from record.notes
            if beyond := np.sum(~fitted_rows(record, until)):
                yield (
                    f"{record.file}: {beyond} of {len(record.x)} rows lie beyond response.until = "
                    f"{until:g} mm and are not fitted"
                )

    def results(self, fits: Sequence[Fit]) -> list[dict[str, Any]]:
        """One entry for each record, as the JSON output has it."""
        return [
            {"file": record.file, "parameters": self._parameters(estimate), "fit": asdict(fit)}
            for (record, estimate), fit in zip(self.pairs(), fits, strict=True)
        ]

    def _parameters(self, estimate: Estimate) -> dict[str, dict[str, Any]]:
        return {
            name: {
                "value": float(estimate.values[i]),
                "unit": unit,
                "interval": estimate.interval[:, i].tolist(),
                "verdict": str(estimate.verdicts[i]),
            }
            for i, (name, unit) in enumerate(self.bundle.samples.units.items())
        }

    def _edge_doubts(self, estimate: Estimate) -> Iterator[str]:
        for i, (name, unit) in enumerate(self.bundle.samples.units.items()):
            if estimate.at_edge[i]:
                yield (
                    f"{name} = {with_unit(estimate.values[i], unit)} is at the edge of the sampled "
                    "range, so its true value may lie outside; check the record's units, or widen "
                    "that prior"
                )


def identify_series(
    study: CurveStudy, net: Net, records: Sequence[Record], draws: int, seed: int
) -> Series:
    prior = Prior.of_study(study, net.box)
    estimates = []
    with progress_bar(len(records), "record") as progress:
        for record in records:
            estimates.append(identify(net, prior, record, draws, seed))
            progress.update()
    return Series(study, records, estimates, net.bundle)
