"""One HTML page that needs no other file."""

from importlib.resources import files
from pathlib import Path

import jinja2

from crackfit import __version__
from crackfit.files.bundle import Bundle
from crackfit.files.container import Header
from crackfit.units import rounded
from dlnnet.report.figures import svg
from dlnnet.series import Series
from dlnnet.verification import Verification

MAX_FIGURES = 24


def write_report(
    path: Path, header: Header, series: Series, check: Bundle, verification: Verification
) -> None:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["rounded"] = rounded
    template = (files("dlnnet.report") / "page.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(
        header=header,
        study=series.study,
        version=__version__,
        notes=[*series.notes(), *verification.notes],
        results=series.results(verification.fits),
        departures=verification.departures,
        figures=[svg(series, check, i) for i in range(min(len(series.records), MAX_FIGURES))],
    )
    path.write_text(page, encoding="utf-8")
