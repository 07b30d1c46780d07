"""What every calibration starts with: its files, its samples and its bundle."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from crackfit.files.container import Header
from crackfit.files.samples import Samples, write_samples
from crackfit.output import make_directory, replacing
from crackfit.study.reading import StudyFile
from lhs_sample.hypercube import draw

if TYPE_CHECKING:  # so that a bad record is refused before JAX is loaded
    from sara_batch.batch import Batch

REPORT = "report.html"
OUTPUTS = ("samples.h5", "bundle.h5", "net.h5", "identified.h5", "check.h5", REPORT)


@dataclass(frozen=True)
class Settings:
    samples: int
    draws: int
    seed: int
    jobs: int | None
    device: str
    cascade: bool
    false_alarm: float


@contextmanager
def first_steps(
    source: StudyFile, batch: "Batch", directory: Path, inputs: Sequence[Path], settings: Settings
) -> Iterator[tuple[dict[str, Path], Header]]:
    """The files take their names once all are written, so a failure leaves older ones whole."""
    samples, header = draw(source, settings.samples, settings.seed), Header(source, settings.seed)
    if source.is_plate:
        # Cracks that cross or leave the plate are no failed runs: the priors just end there.
        samples = Samples.of_study(
            source.study, samples.matrix[source.study.is_possible(samples.matrix)]
        )
    make_directory(directory)
    with ExitStack() as stack:
        path = {n: stack.enter_context(replacing(directory / n, inputs)) for n in OUTPUTS[::-1]}
        write_samples(path["samples.h5"], header, samples)
        yield path, batch.run_to_file(path["bundle.h5"], header, samples)[0]
