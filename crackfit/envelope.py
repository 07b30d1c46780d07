"""A table's loading curve: positive, in the order of the test, without glitches or unloading."""

from itertools import pairwise

import numpy as np

from crackfit.arrays import Floats, Ints, Mask
from crackfit.errors import InputError
from crackfit.tables import Column, Table

MIN_ROWS = 10
NOTABLE = 0.05  # of a channel's range


def loading_curve(table: Table, columns: list[Column], values: Floats) -> tuple[Floats, list[str]]:
    """The (column, row) values, displacement first and force last, and what was done to them."""
    if len(table.rows) < MIN_ROWS:
        raise InputError(
            f"{table.file}: has {len(table.rows)} rows; a record needs at least {MIN_ROWS}"
        )

    notes = []
    for column, series in zip(columns, values, strict=True):
        if np.ptp(series) == 0:
            raise InputError(f"{table.file}: column {column} never changes; choose another")
        if np.sign(series)[np.abs(series) >= np.quantile(np.abs(series), 0.75)].sum() < 0:
            series *= -1
            notes.append(f"column {column} is negative; its sign was turned")
    lines: Ints = np.array([row.line for row in table.rows])
    if values[0, 0] > max(0.9 * values[0].max(), 2 * values[0, -1]):
        values, lines = values[:, ::-1], lines[::-1]
        notes.append("the rows run backwards and were reversed")

    def leave_out(rows: Mask, reason: str) -> tuple[Floats, Ints]:
        if np.sum(~rows) < MIN_ROWS:
            raise InputError(
                f"{table.file}: has too few rows with a rising displacement; a record needs at "
                f"least {MIN_ROWS}, in the order of the test"
            )
        if rows.any():
            notes.append(
                f"{rows.sum()} of {len(table.rows)} rows are left out as {reason}, the first on "
                f"line {lines[rows][0]}"
            )
        return values[:, ~rows], lines[~rows]

    values, lines = leave_out(_glitches(values[0]) | _glitches(values[-1]), "glitches of a gauge")
    values, lines = leave_out(_unloading(values[0], values[-1]), "unloading or snap-back")
    return values, notes


def _glitches(series: Floats) -> Mask:
    """Rows between a sudden jump out of a calm signal and the sudden jump back."""
    steps = np.diff(series)
    sudden = np.abs(steps) > max(NOTABLE * _spread(series), 20 * _typical(steps))
    jumps = np.flatnonzero(sudden).tolist()
    outside, back = np.zeros(len(series), bool), -1
    for out, following in pairwise(jumps):
        calm_around = (
            out > 0 and following < len(steps) - 1 and not sudden[[out - 1, following + 1]].any()
        )
        if out > back and calm_around and abs(steps[out] + steps[following]) < abs(steps[out]) / 4:
            outside[out + 1 : following + 1], back = True, following
    return outside


def _unloading(x: Floats, force: Floats) -> Mask:
    """Rows behind the furthest displacement so far, or that shed force while it stands still."""
    noise = max(3 * _typical(np.diff(x, 2)), 1e-3 * _spread(x), 1e-12)
    furthest = np.maximum.accumulate(x)
    _, first, stage, rows = np.unique(
        furthest // noise, return_index=True, return_inverse=True, return_counts=True
    )
    standing = (rows > max(10, 5 * _typical(rows)))[stage]
    shed = force < force[first][stage] - NOTABLE * _spread(force) / 2
    return (x < furthest - noise) | (standing & shed)


def _typical(values: Floats | Ints) -> float:
    return float(np.median(np.abs(values)))


def _spread(series: Floats) -> float:
    """The range, less what a few wild values add to it."""
    low, high = np.quantile(series, [0.03, 0.97])
    return float(high - low)
