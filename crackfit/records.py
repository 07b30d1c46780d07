"""A test's record: force against a displacement, in N and mm."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crackfit.arrays import Floats
from crackfit.envelope import loading_curve
from crackfit.errors import InputError
from crackfit.tables import Column, Table, listed, read_table
from crackfit.units import FORCE, LENGTH, Dimension

_WORDS_FOR = {
    "ctod": re.compile(r"ctod|\btip\b", re.IGNORECASE),  # no gauge of ours, but not to pass for one
    "cmod": re.compile(r"cmod|\bcod\b|mouth|opening|clip", re.IGNORECASE),
    "deflection": re.compile(r"defl|displ|stroke|crosshead", re.IGNORECASE),
}


@dataclass(frozen=True)
class ColumnChoice:
    x: str | None = None
    force: str | None = None


@dataclass(frozen=True)
class Record:
    file: str
    gauges: dict[str, Floats]  # the first is the one that the rows follow
    force: Floats
    notes: tuple[str, ...] = ()  # what was done to the rows of the file

    @property
    def x(self) -> Floats:
        return next(iter(self.gauges.values()))


def read_record(path: Path, gauge: str | None, choice: ColumnChoice) -> Record:
    return record_in(read_table(path), gauge, choice)


def record_in(table: Table, gauge: str | None, choice: ColumnChoice) -> Record:
    """`gauge` is the study's abscissa. Without one, each gauge that the table names is read."""
    force = table.column(choice.force) if choice.force else _force_column(table)
    if choice.x:
        chosen = table.column(choice.x)
        gauges = {gauge or _name_for(chosen): chosen}
    else:
        gauges = _gauge_columns(table, gauge)
    columns = [*gauges.values(), force]
    factors = [*(_factor(table, c, LENGTH) for c in gauges.values()), _factor(table, force, FORCE)]
    values = table.numbers(columns) * np.array(factors)[:, None]
    values, notes = loading_curve(table, columns, values)
    return Record(
        table.file,
        dict(zip(gauges, values[:-1], strict=True)),
        values[-1],
        tuple(f"{table.file}: {note}" for note in notes),
    )


def _factor(table: Table, column: Column, dimension: Dimension) -> float:
    factor = dimension.factor(column.unit)
    if factor is None:
        raise InputError(
            f"{table.file}: column {column} has no unit of {dimension.name}; put one of "
            f"{', '.join(dimension.factors)} in its name, as in {column.name}_{dimension.unit}"
        )
    return factor


def _measuring(table: Table, dimension: Dimension, example: str) -> list[Column]:
    columns = [column for column in table.columns if dimension.factor(column.unit)]
    if not columns:
        raise InputError(
            f"{table.file}: none of the columns {', '.join(map(str, table.columns))} has a unit of "
            f"{dimension.name} ({', '.join(dimension.factors)}); name one like {example}"
        )
    return columns


def _only(table: Table, columns: list[Column], what: str, option: str) -> Column:
    if len(columns) > 1:
        raise InputError(
            f"{table.file}: the {what} could be column {listed(columns)}; choose with {option}"
        )
    return columns[0]


def _force_column(table: Table) -> Column:
    return _only(table, _measuring(table, FORCE, "force_kN"), "force", "--force-column")


def _kind_of(name: str) -> str | None:
    words = name.replace("_", " ")
    return next((kind for kind, pattern in _WORDS_FOR.items() if pattern.search(words)), None)


def _name_for(column: Column) -> str:
    is_plain = column.name.casefold() == "displacement"
    return "displacement" if is_plain else _kind_of(column.name) or "x"


def _gauge_columns(table: Table, gauge: str | None) -> dict[str, Column]:
    lengths = _measuring(table, LENGTH, f"{gauge or 'cmod'}_mm")
    # Among several lengths only a plain name will do: "displacement" may be the machine's own.
    # CMOD comes first, since it never snaps back and the rows follow the first gauge.
    kinds = [column for column in lengths if _kind_of(column.name)]
    plain = ["cmod", "deflection", *["displacement"] * (len(kinds) == 1)]
    named = {
        name: _only(table, columns, name, "--x-column")
        for name in ([gauge] if gauge else plain)
        if (columns := [column for column in lengths if column.name.casefold() == name])
    }
    if named:
        return named
    column = _only(table, lengths, gauge or "displacement", "--x-column")
    kind = _kind_of(column.name)
    if gauge and kind not in (None, _kind_of(gauge)):
        raise InputError(
            f"{table.file}: the study has response.x = {gauge}, but column {column} looks like "
            f"{kind}; change the study, or insist with --x-column"
        )
    return {gauge or _name_for(column): column}
