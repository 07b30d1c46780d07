"""The whole chain for curves, from a study and records to a verified report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crackfit.files.bundle import read_bundle
from crackfit.records import Record
from crackfit.study.reading import StudyFile
from dlnnet.net_file import write_net
from dlnnet.observation import observe
from dlnnet.report.curve_page import write_report
from dlnnet.series import Series, identify_series
from dlnnet.series_file import write_series
from dlnnet.training import MAX_RUNS, train
from dlnnet.verification import Verification, verify
from sara_batch.batch import Batch
from sara_batch.chain import REPORT, Settings, first_steps
from sara_batch.matching import match
from sara_batch.narrowing import narrow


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
    seed = settings.seed
    batch = Batch(source, settings.jobs, settings.device)
    for record in records:
        observe(record, batch.solver.abscissa.values)  # refuses a record before any work is done

    with first_steps(source, batch, directory, inputs, settings) as (path, header):
        net, _ = train(read_bundle(path["bundle.h5"], MAX_RUNS)[1], seed, source.name)
        write_net(path["net.h5"], header, net)

        series = identify_series(source.curve, net, records, settings.draws, seed)
        series, further_rounds = (match if net.slant else narrow)(series, net, batch, seed)
        header = header.doubting(series.doubts())
        write_series(path["identified.h5"], header, series)

        header, _ = batch.run_to_file(path["check.h5"], header, series.samples)
        check = read_bundle(path["check.h5"])[1]
        verification = verify(series, check)
        header = header.doubting(verification.doubts)
        write_report(path[REPORT], header, series, check, verification)
    return Calibration(series, verification, header.doubts, 1 + further_rounds)
