"""The report of curves. Each is plotted with its fit, its residual and the softening law."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from crackfit.arrays import Floats
from crackfit.figures import ACCENT, FAINT, INK, axis_label
from crackfit.files.bundle import Bundle
from crackfit.files.container import Header
from crackfit.softening import LAWS
from dlnnet.checks import evenly_spaced
from dlnnet.report.page import write_page
from dlnnet.series import Series
from dlnnet.verification import Verification

MAX_PLOTTED_ROWS = 3000


def write_report(
    path: Path, header: Header, series: Series, check: Bundle, verification: Verification
) -> None:
    write_page(
        path,
        "curve.html",
        header,
        series.results(verification.fits),
        partial(curve_figure, series, check),
        notes=[*series.notes(), *verification.notes],
        departures=verification.departures,
    )


def curve_figure(series: Series, check: Bundle, specimen: int) -> Figure:
    own = check[np.flatnonzero(check.samples.specimen == specimen)]  # the best estimate first
    figure = Figure(figsize=(9, 4.4))
    _plot_fit(
        figure.add_axes((0.075, 0.33, 0.55, 0.63)),
        figure.add_axes((0.075, 0.11, 0.55, 0.17)),
        series,
        own,
        specimen,
    )
    _plot_law(figure.add_axes((0.71, 0.11, 0.275, 0.85)), series, own)
    return figure


def _plot_fit(axes: Axes, below: Axes, series: Series, own: Bundle, specimen: int) -> None:
    record, grid = series.records[specimen], own.abscissa.values
    verified = own.runs.response["force"] / 1000
    runs = [np.column_stack([grid, run / 1000]) for run in series.bundle.runs.response["force"]]
    axes.add_collection(
        LineCollection(runs, colors=FAINT, linewidths=0.5, label="Runs of the priors")
    )
    shown = slice(None, None, len(record.x) // MAX_PLOTTED_ROWS + 1)
    axes.plot(record.x[shown], record.force[shown] / 1000, color=INK, label="Record", zorder=3)
    _plot_with_band(axes, grid, verified, "Verified fit")
    top = 1.3 * max(record.force.max() / 1000, np.nan_to_num(verified[0]).max())
    axes.set(xlim=(0, grid[-1]), ylim=(0, top), ylabel="Force (kN)")
    axes.tick_params(labelbottom=False)
    peaks_late = record.x[record.force.argmax()] > 0.4 * grid[-1]
    axes.legend(
        loc="upper left" if peaks_late else "upper right",
        frameon=True,
        edgecolor="none",
        framealpha=0.9,
    )

    x, measured = evenly_spaced(record, grid[-1])
    below.axhline(0, color=INK, linewidth=0.6)
    below.plot(
        x, 100 * (1000 * np.interp(x, grid, verified[0]) - measured) / measured.max(), color=ACCENT
    )
    below.set(xlim=(0, grid[-1]), xlabel=axis_label(own.abscissa.name), ylabel="Miss (% of peak)")


def _plot_law(axes: Axes, series: Series, own: Bundle) -> None:
    values, law = series.study.values(own.samples.values), series.study.material.softening
    strength = values["ft"][:, None]
    unit_opening = values["GF"][:, None] / 1000 / strength
    openings = 5.5 * unit_opening[0] * np.linspace(0, 1, 120) ** 1.5
    stress = strength * LAWS[law].stress(openings / unit_opening)
    _plot_with_band(axes, openings, stress, f"{law.capitalize()} softening")
    axes.set(xlabel="Crack opening (mm)", ylabel="Cohesive stress (MPa)")
    axes.set(xlim=(0, openings[-1]), ylim=(0, None))
    axes.legend(loc="upper right")


def _plot_with_band(axes: Axes, x: Floats, curves: Floats, label: str) -> None:
    """The first curve as a line, and the central 95% of those that are whole as a band."""
    axes.plot(x, curves[0], color=ACCENT, label=label, zorder=4)
    whole = curves[np.isfinite(curves).all(axis=1)]
    if len(whole):
        low, high = np.quantile(whole, [0.025, 0.975], axis=0)
        axes.fill_between(x, low, high, color=ACCENT, alpha=0.2, lw=0, label="95% band", zorder=2)
