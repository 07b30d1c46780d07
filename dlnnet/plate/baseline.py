"""Freeing a part's records of the model's error, which a record of it without cracks shows."""

from collections.abc import Iterator

import numpy as np

from crackfit.errors import InputError
from crackfit.vibration_records import Vibrations
from dlnnet.plate import search
from dlnnet.plate.comparison import Comparison
from dlnnet.plate.net import PlateNet
from dlnnet.prior import Prior


def corrected(
    net: PlateNet, prior: Prior, baseline: Vibrations, records: list[Vibrations]
) -> Iterator[Vibrations]:
    """Each record less what the model misses of the sound part's."""
    comparison = Comparison.first(net, prior, baseline)
    sound = search.sound_solution(comparison)
    comparison = comparison.reweighted(sound)
    sound = comparison.fitted(sound.coordinates, True)
    missed = baseline.values - baseline.of(comparison.response(sound.coordinates[None], True)[0])
    for record in records:
        _, own, other = np.intersect1d(record.keys, baseline.keys, return_indices=True)
        if not len(own):
            raise InputError(
                f"{record.file}: shares no values with the baseline {baseline.file}; measure the "
                "same parts at the same frequencies, loads and sensors"
            )
        unmatched = len(record.values) - len(own)
        notes = [f"{record.file}: {unmatched} values that the baseline lacks are left out"]
        yield Vibrations(
            record.file,
            record.place[own],
            record.part[own],
            record.values[own] - missed[other],
            (*baseline.notes, *record.notes, *notes * bool(unmatched)),
        )
