"""A batch split for a job array, and put together again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crackfit.errors import InputError
from crackfit.files import container
from crackfit.files.bundle import add_sound_runs, get_abscissa, get_runs, read_sound_runs
from crackfit.files.container import Header
from crackfit.files.samples import Samples, get_samples, read_samples
from crackfit.runs import Runs
from sara_batch.bundling import Tally, write_bundle

ROWS_PER_READ = 4096


def shard_of(samples: Samples, number: int, count: int) -> Samples:
    """Shard `number` of `count`, counted from 1."""
    if count > len(samples):
        raise InputError(f"--shard: {len(samples)} samples cannot fill {count} shards; use fewer")
    return samples[(number - 1) * len(samples) // count : number * len(samples) // count]


@dataclass(frozen=True)
class _Shard:
    path: Path
    header: Header
    rows: range


def merge_shards(design: Path, paths: Sequence[Path], output: Path) -> tuple[Header, Tally]:
    header, samples = read_samples(design)
    shards = []
    for path in paths:
        with container.open_kind(path, "bundle") as (file, own):
            part = get_samples(file)
            abscissa, responses = get_abscissa(file), list(file["response"])
        rows = range(part.rows[0], part.rows[-1] + 1)
        expected = samples.fitted_to(own.source, design)[rows.start : rows.stop]
        if not np.array_equal(part.matrix, expected.matrix):
            raise InputError(f"{path}: is not a shard of {design}; leave it out")
        shards.append(_Shard(path, own, rows))
        if own.source.study != shards[0].header.source.study:
            raise InputError(f"{path}: was run with another study than {paths[0]}; run it again")
    shards.sort(key=lambda shard: shard.rows.start)
    _check_cover(shards, len(samples), design)

    source = shards[0].header.source
    # Failed runs are counted anew over the whole bundle, so only the design's doubts carry over.
    merged = Header(source, header.seed, header.doubts)
    fitted = samples.fitted_to(source, design)
    written = write_bundle(output, merged, fitted, abscissa, responses, _chunks(shards))
    if sound_runs := read_sound_runs(paths[0]):
        add_sound_runs(output, sound_runs)
    return written


def _check_cover(shards: Sequence[_Shard], count: int, design: Path) -> None:
    starts, stops = [s.rows.start for s in shards] + [count], [0] + [s.rows.stop for s in shards]
    for i, (start, reached) in enumerate(zip(starts, stops, strict=True)):
        if start < reached:
            raise InputError(
                f"{shards[i].path}: repeats runs of {shards[i - 1].path}; leave one out"
            )
    gaps = [
        f"{stop + 1} to {start}" for start, stop in zip(starts, stops, strict=True) if start > stop
    ]
    if gaps:
        raise InputError(
            f"{design}: no shard holds samples {', '.join(gaps)}; add the missing shards"
        )


def _chunks(shards: Sequence[_Shard]) -> Iterator[Runs]:
    for shard in shards:
        with container.open_kind(shard.path, "bundle") as (file, _):
            for start in range(0, len(shard.rows), ROWS_PER_READ):
                yield get_runs(file, slice(start, start + ROWS_PER_READ))
