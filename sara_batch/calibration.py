"""The whole chain, from a study and records to a verified report."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from crackfit.files.bundle import read_bundle
from crackfit.files.container import Header
from crackfit.files.samples import write_samples
from crackfit.output import make_directory, replacing
from crackfit.records import Record
from crackfit.study.reading import StudyFile
from dlnnet.net_file import write_net
from dlnnet.observation import observe
from dlnnet.report.page import write_report
from dlnnet.series import Series, identify_series
from dlnnet.series_file import write_series
from dlnnet.training import MAX_RUNS, train
from dlnnet.verification import Verification, verify
from lhs_sample.hypercube import draw
from sara_batch.batch import Batch
from sara_batch.matching import match
from sara_batch.narrowing import narrow

REPORT = "report.html"
OUTPUTS = ("samples.h5", "bundle.h5", "net.h5", "identified.h5", "check.h5", REPORT)


@dataclass(frozen=True)
class Settings:
    samples: int
    draws: int
    seed: int
    jobs: int | None
    device: str


@dataclass(frozen=True)
class Calibration:
    series: Series
    verification: Verification
    doubts: tuple[str, ...]
    rounds: int  # of sampling


def calibrate(
    source: StudyFile,
    records: Sequence[Record],
    directory: Path,
    inputs: Sequence[Path],
    settings: Settings,
) -> Calibration:
    """The files take their names once all are written, so a failure leaves older ones whole."""
    seed = settings.seed
    samples = draw(source, settings.samples, seed)
    batch = Batch(source, settings.jobs, settings.device)
    for record in records:
        observe(record, batch.solver.abscissa.values)  # refuses a record before any work is done

    make_directory(directory)
    with ExitStack() as stack:
        path = {n: stack.enter_context(replacing(directory / n, inputs)) for n in OUTPUTS[::-1]}
        header = Header(source, seed)
        write_samples(path["samples.h5"], header, samples)
        header, _ = batch.run_to_file(path["bundle.h5"], header, samples)

        net, _ = train(read_bundle(path["bundle.h5"], MAX_RUNS)[1], seed, source.name)
        write_net(path["net.h5"], header, net)

        series = identify_series(source.study, net, records, settings.draws, seed)
        series, further_rounds = (match if net.slant else narrow)(series, net, batch, seed)
        header = header.doubting(series.doubts())
        write_series(path["identified.h5"], header, series)

        header, _ = batch.run_to_file(path["check.h5"], header, series.samples)
        check = read_bundle(path["check.h5"])[1]
        verification = verify(series, check)
        header = header.doubting(verification.doubts)
        write_report(path[REPORT], header, series, check, verification)
    return Calibration(series, verification, header.doubts, 1 + further_rounds)
