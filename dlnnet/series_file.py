"""identified.h5: a samples file that also holds the records, the results and a few runs."""

from pathlib import Path

import numpy as np

from crackfit.files import container
from crackfit.files.bundle import get_bundle, put_bundle
from crackfit.files.container import Header
from crackfit.files.samples import get_samples, put_samples
from crackfit.records import Record
from crackfit.units import FORCE, LENGTH
from dlnnet.identification import Estimate, Verdict
from dlnnet.series import Series


def write_series(path: Path, header: Header, series: Series) -> None:
    records, estimates = series.records, series.estimates
    with container.create(path, "identified") as file:
        container.write_header(file, header)
        put_samples(file, series.samples)
        put_bundle(file.create_group("bundle"), series.bundle)

        record = container.dimension(file, "record", np.arange(len(records)))
        bound = container.dimension(file, "bound", np.arange(2))
        point = container.dimension(file, "point", np.arange(len(estimates[0].force)))
        for i, (name, unit) in enumerate(series.bundle.samples.units.items()):
            intervals = [estimate.interval[:, i] for estimate in estimates]
            container.put(file, f"interval/{name}", intervals, [record, bound], unit)
            container.put(
                file, f"verdict/{name}", [str(e.verdicts[i]) for e in estimates], [record]
            )
            container.put(
                file, f"at_edge/{name}", [np.int8(e.at_edge[i]) for e in estimates], [record]
            )
        container.put(
            file, "surrogate_force", [e.force for e in estimates], [record, point], FORCE.unit
        )

        # The rows of all records lie end to end, and `rows` says how many each has.
        container.put(file, "records/file", [r.file for r in records], [record])
        container.put(file, "records/notes", ["\n".join(r.notes) for r in records], [record])
        container.put(file, "records/rows", [len(r.x) for r in records], [record])
        x = np.concatenate([r.x for r in records])
        row = container.dimension(file["records"], "row", np.arange(len(x)))
        container.put(file, f"records/{series.bundle.abscissa.name}", x, [row], LENGTH.unit)
        container.put(
            file, "records/force", np.concatenate([r.force for r in records]), [row], FORCE.unit
        )


def read_series(path: Path) -> tuple[Header, Series]:
    with container.open_kind(path, "identified") as (file, header):
        bundle, stored = get_bundle(file["bundle"]), file["records"]
        gauge, names = bundle.abscissa.name, list(bundle.samples.values)
        ends = np.cumsum(stored["rows"])[:-1]
        records = [
            Record(name, {gauge: x}, force, tuple(notes.splitlines()))
            for name, x, force, notes in zip(
                container.texts(stored["file"]),
                np.split(stored[gauge][...], ends),
                np.split(stored["force"][...], ends),
                container.texts(stored["notes"]),
                strict=True,
            )
        ]
        best, draws = np.split(get_samples(file).matrix, [len(records)])
        verdicts = zip(*(container.texts(file["verdict"][name]) for name in names), strict=True)
        estimates = map(
            Estimate,
            best,
            np.stack([file["interval"][name] for name in names], axis=-1),
            [list(map(Verdict, row)) for row in verdicts],
            np.stack([file["at_edge"][name] for name in names], axis=-1).astype(bool),
            np.split(draws, len(records)),
            file["surrogate_force"][...],
        )
        return header, Series(header.source.curve, records, list(estimates), bundle)
