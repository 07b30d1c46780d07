"""Writing runs to a bundle as they arrive, and counting how they ended."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from crackfit import cli
from crackfit.diagnostics import Findings
from crackfit.files import container
from crackfit.files.bundle import BundleWriter
from crackfit.files.container import Header
from crackfit.files.samples import Samples
from crackfit.runs import Abscissa, Runs, Status

MAX_FAILED_SHARE = 0.05


@dataclass
class Tally:
    statuses: Counter[Status] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    findings: Findings = field(default_factory=Findings)

    def add(self, runs: Runs) -> None:
        counts = np.bincount(runs.status, minlength=len(Status)).tolist()
        self.statuses.update(dict(zip(Status, counts, strict=True)))
        self.reasons.update(runs.reasons.values())
        self.findings.add(runs)

    @property
    def doubts(self) -> list[str]:
        failed, total = self.reasons.total(), self.statuses.total()
        if failed <= MAX_FAILED_SHARE * total:
            return []
        return [
            f"{failed} of {total} runs failed, most because {self.reasons.most_common(1)[0][0]}"
        ]


def write_bundle(
    path: Path,
    header: Header,
    samples: Samples,
    abscissa: Abscissa,
    responses: Sequence[str],
    chunks: Iterable[Runs],
) -> tuple[Header, Tally]:
    """Returns the header as written, which doubts a bundle with too many failed runs."""
    tally = Tally()
    with container.create(path, "bundle") as file:
        writer = BundleWriter(file, samples, abscissa, responses)
        for runs in chunks:
            writer.write(tally.statuses.total(), runs)
            tally.add(runs)
        header = header.doubting(tally.doubts)
        container.write_header(file, header)
    return header, tally


def finish_bundle(output: Path, header: Header, tally: Tally, as_json: bool) -> None:
    total = tally.statuses.total()
    lines = [f"{output}: {tally.statuses[Status.OK]} of {total} runs ok"]
    lines += [f"  {count} failed: {reason}" for reason, count in tally.reasons.most_common()]
    lines += [f"  {line}" for line in (*tally.findings.equilibrium(), *tally.findings.cautions())]
    statuses = {status.name.lower(): tally.statuses[status] for status in Status}
    document = {
        "runs": total,
        "status": statuses,
        "reasons": tally.reasons,
        **tally.findings.document,
    }
    cli.finish("\n".join(lines), document, header.doubts, as_json)
