"""A bundle: samples, with the response and status of each one's run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import h5py
import numpy as np

from crackfit.arrays import Ints
from crackfit.files import container
from crackfit.files.container import Header
from crackfit.files.samples import Samples, get_samples, put_samples
from crackfit.runs import Abscissa, Runs, Status, unit_of
from crackfit.vibration import RESPONSES

SOUND_RUNS = "sound_runs"


@dataclass(frozen=True)
class Bundle:
    samples: Samples
    abscissa: Abscissa
    runs: Runs

    def __getitem__(self, rows: Ints) -> "Bundle":
        old = self.runs
        reasons = {new: old.reasons[row] for new, row in enumerate(rows) if row in old.reasons}
        response = {name: curves[rows] for name, curves in old.response.items()}
        diagnostics = {name: column[rows] for name, column in old.diagnostics.items()}
        runs = Runs(response, old.status[rows], reasons, diagnostics)
        return Bundle(self.samples[rows], self.abscissa, runs)


class BundleWriter:
    """Lays a bundle out in a group, and takes its runs a chunk at a time."""

    def __init__(
        self, group: h5py.Group, samples: Samples, abscissa: Abscissa, responses: Sequence[str]
    ) -> None:
        self._group = group
        self._sample = sample = put_samples(group, samples)
        point = container.dimension(group, "point", np.arange(len(abscissa.values)))
        for name, values in {abscissa.name: abscissa.values, **abscissa.further}.items():
            container.put(group, f"abscissa/{name}", values, [point], unit_of(name))
        self._response = {
            name: container.allocate(
                group, f"response/{name}", [sample, point], float, unit_of(name)
            )
            for name in responses
        }
        self._reason = container.allocate(group, "reason", [sample], container.TEXT)
        self._status = container.allocate(group, "status", [sample], np.int8)
        self._status.attrs.update(
            flag_values=np.array(list(Status), np.int8),
            flag_meanings=" ".join(status.name.lower() for status in Status),
        )

    def write(self, start: int, runs: Runs) -> None:
        count = len(runs.status)
        rows = slice(start, start + count)
        for name, dataset in self._response.items():
            dataset[rows] = runs.response[name]
        for name, column in runs.diagnostics.items():
            path = f"diagnostics/{name}"
            if path not in self._group:
                container.allocate(self._group, path, [self._sample], float)
            self._group[path][rows] = column
        self._status[rows] = runs.status
        self._reason[rows] = np.array([runs.reasons.get(i, "") for i in range(count)], object)


def put_bundle(group: h5py.Group, bundle: Bundle) -> None:
    BundleWriter(group, bundle.samples, bundle.abscissa, list(bundle.runs.response)).write(
        0, bundle.runs
    )


def get_abscissa(group: h5py.Group) -> Abscissa:
    (name, values), *further = ((name, data[...]) for name, data in group["abscissa"].items())
    return Abscissa(name, values, dict(further))


def get_runs(group: h5py.Group, rows: slice) -> Runs:
    status, reasons = group["status"][rows], group["reason"].asstr()[rows]
    return Runs(
        {name: dataset[rows] for name, dataset in group["response"].items()},
        status,
        {row: reasons[row] for row in np.flatnonzero(status).tolist()},
        {name: dataset[rows] for name, dataset in group.get("diagnostics", {}).items()},
    )


def get_bundle(group: h5py.Group, rows: slice = slice(None)) -> Bundle:
    bundle = Bundle(get_samples(group)[rows], get_abscissa(group), get_runs(group, rows))
    for name in RESPONSES if bundle.abscissa.name == "omega" else ["force"]:
        response = bundle.runs.response[name]
        if response.shape != (len(bundle.samples), len(bundle.abscissa.values)):
            raise ValueError(f"/response/{name} does not match /sample and /abscissa")
        if not np.isfinite(response.sum(axis=1)[bundle.runs.ok]).all():
            raise ValueError(f"a run with status 0 has gaps in /response/{name}")
    return bundle


def add_sound_runs(path: Path, runs: Bundle) -> None:
    with h5py.File(path, "r+", locking=False) as file:
        put_bundle(file.create_group(SOUND_RUNS), runs)


def read_sound_runs(path: Path) -> Bundle | None:
    """Those that a plate's bundle holds beside its own."""
    with container.open_kind(path, "bundle") as (file, _):
        return get_bundle(file[SOUND_RUNS]) if SOUND_RUNS in file else None


def read_bundle(path: Path, at_most: int | None = None) -> tuple[Header, Bundle, int]:
    """The first `at_most` runs, and how many the file holds."""
    with container.open_kind(path, "bundle") as (file, header):
        bundle = get_bundle(file, slice(at_most))
        samples = bundle.samples.fitted_to(header.source, path)
        return header, replace(bundle, samples=samples), len(file["sample"])
