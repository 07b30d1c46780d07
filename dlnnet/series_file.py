"""identified.h5: a samples file that also holds the records, the results and a few runs."""

from pathlib import Path

import numpy as np

from crackfit.files import container
from crackfit.files.bundle import get_bundle, put_bundle
from crackfit.files.container import Header
from crackfit.records import Record
from crackfit.units import FORCE, LENGTH
from dlnnet.estimate import get_estimates, put_estimates
from dlnnet.ragged import get_ragged, put_ragged
from dlnnet.series import Series


def write_series(path: Path, header: Header, series: Series) -> None:
    records, estimates = series.records, series.estimates
    with container.create(path, "identified") as file:
        container.write_header(file, header)
        record = put_estimates(file, series.samples, estimates)
        put_bundle(file.create_group("bundle"), series.bundle)
        point = container.dimension(file, "point", np.arange(len(estimates[0].response)))
        container.put(
            file, "surrogate_force", [e.response for e in estimates], [record, point], FORCE.unit
        )

        container.put(file, "records/file", [r.file for r in records], [record])
        container.put(file, "records/notes", ["\n".join(r.notes) for r in records], [record])
        columns = {
            series.bundle.abscissa.name: ([r.x for r in records], LENGTH.unit),
            "force": ([r.force for r in records], FORCE.unit),
        }
        put_ragged(file, "records", record, columns)


def read_series(path: Path) -> tuple[Header, Series]:
    with container.open_kind(path, "identified") as (file, header):
        bundle, stored = get_bundle(file["bundle"]), file["records"]
        gauge = bundle.abscissa.name
        records = [
            Record(name, {gauge: x}, force, tuple(notes.splitlines()))
            for name, x, force, notes in zip(
                container.texts(stored["file"]),
                get_ragged(stored, gauge),
                get_ragged(stored, "force"),
                container.texts(stored["notes"]),
                strict=True,
            )
        ]
        estimates = get_estimates(file, file["surrogate_force"][...])
        return header, Series(header.source.curve, records, estimates, bundle)
