"""The look of all plots, and saving them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib

from crackfit.errors import InputError

INK, ACCENT, FAINT = "#1a1a1a", "#c2410c", "#d3d8de"
FORMATS = (".png", ".pdf", ".svg")
DOTS_PER_INCH = 130
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": DOTS_PER_INCH,
    "svg.fonttype": "none",
    "svg.hashsalt": "crackfit",  # the same input gives the same page
}


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE):
        yield


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in one of {', '.join(FORMATS)}")
    return path.suffix[1:].lower()


def axis_label(gauge: str) -> str:
    return f"{'CMOD' if gauge == 'cmod' else gauge.replace('_', ' ').capitalize()} (mm)"
