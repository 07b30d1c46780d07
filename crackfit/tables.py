"""Tables of numbers, as testing machines, spreadsheets and people write them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from crackfit.arrays import Floats
from crackfit.errors import InputError, suggestion
from crackfit.numerals import NumeralError, is_numeral, parse_numerals
from crackfit.text import read_text, source_name
from crackfit.units import ANGLE, FORCE, FREQUENCY, LENGTH

MAX_TABLE_MEGABYTES = 100
SEPARATORS = "\t;|, "
_FAILED_VALUE = re.compile(r"(?i:-?nan|-?inf|#n/a|#+|#\S+[!?])$")
_BRACKETED_UNIT = re.compile(r"(.*?)[\s_]*[(\[]([^()\[\]]*)[)\]]")
# The prefix may stand apart, as in "Force K N".
_TRAILING_UNIT = re.compile(r"(.+?)(?: in)?[ _/,]+((?:[kKmMu][ _])?[^ _/,]+)")
_COMMENT = re.compile(r"^ *#(?![#A-Z]{2}|N/A)")  # but not a spreadsheet's #DIV/0!


class Column(NamedTuple):
    position: int  # from 0
    name: str
    unit: str

    def __str__(self) -> str:
        return f"{self.position + 1} ({' in '.join(filter(None, [self.name, self.unit]))})"


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]

    @property
    def numerals(self) -> int:
        return sum(map(is_numeral, self.cells))

    @property
    def is_data(self) -> bool:
        numerals = filter(is_numeral, self.cells)
        return bool(next(numerals, "") and next(numerals, ""))


@dataclass(frozen=True)
class Table:
    file: str
    columns: list[Column]
    rows: list[Row]

    def column(self, wanted: str) -> Column:
        """By its name, or by its number counted from 1."""
        key = wanted.strip().casefold()
        found = [
            c
            for c in self.columns
            if key in (c.name.casefold(), f"{c.name}_{c.unit}".casefold(), str(c.position + 1))
        ]
        if len(found) > 1:
            raise InputError(
                f"{self.file}: {wanted} could be column {listed(found)}; give its number"
            )
        if not found:
            advice = suggestion(wanted, [column.name for column in self.columns])
            raise InputError(f"{self.file}: has no column {wanted}; {advice}")
        return found[0]

    def cells(self, columns: list[Column]) -> list[str]:
        """Row by row."""
        return [
            row.cells[column.position] if column.position < len(row.cells) else ""
            for row in self.rows
            for column in columns
        ]

    def numbers(self, columns: list[Column], optional: Sequence[Column] = ()) -> Floats:
        """(column, row). The columns are read together, as they share one decimal mark.

        An empty cell of an optional column is NaN.
        """
        cells = self.cells(columns)
        starts = [columns.index(column) for column in optional]
        empty = [
            i for start in starts for i in range(start, len(cells), len(columns)) if not cells[i]
        ]
        for i in empty:
            cells[i] = "0"
        try:
            values = parse_numerals(cells)
        except NumeralError as error:
            row, column = divmod(error.position, len(columns))
            raise InputError(
                f"{self.file}: line {self.rows[row].line}, column {columns[column]}: {error}"
            ) from error
        values[empty] = float("nan")
        return values.reshape(-1, len(columns)).T


def listed(columns: list[Column]) -> str:
    return " or ".join(map(str, columns))


def read_table(path: Path) -> Table:
    file = source_name(path)
    lines = read_text(path, MAX_TABLE_MEGABYTES).splitlines()
    try:
        rows = _split(lines, _separator(lines))
    except csv.Error as error:
        raise InputError(f"{file}: is not a table: {error}") from error

    is_data = [row.is_data for row in rows]
    if not any(is_data):
        seen = f"its last line is {lines[rows[-1].line - 1][:60]!r}" if rows else "it is empty"
        raise InputError(f"{file}: needs rows of two or more plain numbers, but {seen}")
    heading = _heading(rows, is_data, file)
    start = next(i for i, row in enumerate(rows) if row.cells == heading[-1].cells) + 1
    if sum(is_data[:start]) > sum(is_data) / 10 + 5:
        raise InputError(
            f"{file}: line {rows[start - 1].line} interrupts the numbers; remove it, or save each "
            "table in a file of its own"
        )
    # Words below the last row are a footer, and each block may repeat its title and heading.
    end = max(i for i in range(start, len(rows)) if not _is_words(rows[i])) + 1
    repeats = {row.cells for row in heading}
    titles = {i - 1 for i in range(start, end) if rows[i].cells == heading[0].cells}
    body = [
        row
        for i, row in enumerate(rows[start:end], start)
        if row.cells not in repeats
        and not _COMMENT.match(lines[row.line - 1])
        and not (i in titles and not any(map(is_numeral, row.cells[:2])))
    ]
    columns = _columns(heading, file)
    for row in body:
        if len(row.cells) > len(columns) and is_numeral(row.cells[len(columns)]):
            raise InputError(
                f"{file}: line {row.line} has {len(row.cells)} values under {len(columns)} names; "
                "name each column, and separate them with semicolons if commas mark decimals"
            )
    return Table(file, columns, body)


def _split(lines: list[str], separator: str) -> list[Row]:
    """The rows that hold something, without empty cells at their ends."""
    rows = []
    stripped = (_COMMENT.sub("", line).lstrip(" ") for line in lines)
    if separator == " ":  # keep "force [kN]" in one cell, and "[mm] [kN]" in two
        stripped = (re.sub(r"(?<=[^\s)\]]) +(?=[(\[])", "", line) for line in stripped)
    reader = csv.reader(stripped, delimiter=separator, skipinitialspace=True)
    for fields in reader:
        cells = [field.strip() for field in fields]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(reader.line_num, tuple(cells)))
    return rows


def _separator(lines: list[str]) -> str:
    """The one that cuts the lines most cleanly into numbers."""
    sample = lines[:: len(lines) // 200 + 1]

    def cleanness(separator: str) -> float:
        rows = _split(sample, separator)
        return sum(r.numerals / sum(map(bool, r.cells)) for r in rows if r.is_data)

    return max(SEPARATORS, key=cleanness)


def _is_words(row: Row) -> bool:
    return not row.numerals and not any(map(_FAILED_VALUE.match, row.cells))


def _heading(rows: list[Row], is_data: list[bool], file: str) -> list[Row]:
    """The names, and the units if they have a row, above the longest block of numbers."""
    blocks = [list(block) for data, block in groupby(range(len(rows)), is_data.__getitem__) if data]
    above = rows[: max(blocks, key=len)[0]]
    words = [row for row in above if _is_words(row) and len(row.cells) > 1]
    if not words:
        raise InputError(
            f"{file}: has no header; start with names and units, such as cmod_mm,force_kN"
        )
    gives_units = any(_is_unit(_bare(cell)) for cell in words[-1].cells) and not any(
        name and _is_unit(unit) for name, unit in map(_name_and_unit, words[-1].cells)
    )
    return words[-2:] if gives_units else words[-1:]


def _bare(cell: str) -> str:
    return cell.strip("()[] ")


def _is_unit(text: str) -> bool:
    return any(dimension.factor(text) for dimension in (LENGTH, FORCE, FREQUENCY, ANGLE))


def _name_and_unit(cell: str) -> tuple[str, str]:
    cell = " ".join(cell.split())
    if bracketed := _BRACKETED_UNIT.fullmatch(cell):
        return bracketed[1], bracketed[2].strip()
    if trailing := _TRAILING_UNIT.fullmatch(cell):
        unit = re.sub("[ _]", "", trailing[2])
        if _is_unit(unit):
            return trailing[1], unit
    return cell, ""


def _columns(heading: list[Row], file: str) -> list[Column]:
    names, *units = heading
    below = dict(enumerate(map(_bare, units[0].cells))) if units else {}
    columns = []
    for position, cell in enumerate(names.cells):
        (name, unit), stated = _name_and_unit(cell), below.get(position, "")
        if _is_unit(unit) and _is_unit(stated) and unit.casefold() != stated.casefold():
            raise InputError(
                f"{file}: line {units[0].line} gives {stated} for {cell}; keep one unit"
            )
        columns.append(Column(position, name, unit if _is_unit(unit) else stated or unit))
    return columns
