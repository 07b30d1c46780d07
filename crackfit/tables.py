"""Tables of numbers, as testing machines, spreadsheets and people write them."""

import csv
import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from crackfit.arrays import Floats
from crackfit.errors import InputError, suggestion
from crackfit.numerals import NumeralError, is_numeral, parse_numerals
from crackfit.text import read_text, source_name
from crackfit.units import FORCE, LENGTH

MAX_TABLE_MEGABYTES = 100
SEPARATORS = "\t;|, "
_BRACKETED_UNIT = re.compile(r"(.*?)[\s_]*[(\[]([^()\[\]]*)[)\]]")
_TRAILING_UNIT = re.compile(r"(.+?)(?: in )?[\s_/,]*(?<=[\s_/,])([^\s_/,]+)")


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

    def numbers(self, columns: list[Column]) -> Floats:
        """(column, row). The columns are read together, as they share one decimal mark."""
        cells = [
            row.cells[column.position] if column.position < len(row.cells) else ""
            for row in self.rows
            for column in columns
        ]
        try:
            return parse_numerals(cells).reshape(-1, len(columns)).T
        except NumeralError as error:
            row, column = divmod(error.position, len(columns))
            raise InputError(
                f"{self.file}: line {self.rows[row].line}, column {columns[column]}: {error}"
            ) from error


def listed(columns: list[Column]) -> str:
    return " or ".join(map(str, columns))


def read_table(path: Path) -> Table:
    file = source_name(path)
    lines = read_text(path, MAX_TABLE_MEGABYTES).splitlines()
    try:
        rows = _split(lines, _separator(lines))
    except csv.Error as error:
        raise InputError(f"{file}: is not a table: {error}") from error

    is_data = [row.numerals >= 2 for row in rows]
    if not any(is_data):
        raise InputError(f"{file}: has no rows of numbers; a table needs two or more columns")
    heading = _heading(rows, is_data, file)
    start = next(i for i, row in enumerate(rows) if row.cells == heading[-1].cells) + 1
    if sum(is_data[:start]) > sum(is_data) / 10 + 5:
        raise InputError(
            f"{file}: line {rows[start - 1].line} interrupts the numbers; remove it, or save each "
            "table in a file of its own"
        )
    # Words below the last row are a footer, and a heading may be repeated for each block.
    end = max(i for i in range(start, len(rows)) if not _is_words(rows[i])) + 1
    repeats = {row.cells for row in heading}
    body = [
        row
        for row in rows[start:end]
        if row.cells not in repeats and not lines[row.line - 1].startswith("#")
    ]
    columns = _columns(heading)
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
    stripped = (line.lstrip("# ") for line in lines)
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
        return sum(r.numerals / sum(map(bool, r.cells)) for r in rows if r.numerals >= 2)

    return max(SEPARATORS, key=cleanness)


def _is_words(row: Row) -> bool:
    return not row.numerals and not any(cell.casefold() in ("nan", "#n/a") for cell in row.cells)


def _heading(rows: list[Row], is_data: list[bool], file: str) -> list[Row]:
    """The names, and the units if they have a row, above the longest block of numbers."""
    blocks = [list(block) for data, block in groupby(range(len(rows)), is_data.__getitem__) if data]
    above = rows[: max(blocks, key=len)[0]]
    words = [row for row in above if _is_words(row) and len(row.cells) > 1]
    if not words:
        raise InputError(
            f"{file}: has no header; start with names and units, such as cmod_mm,force_kN"
        )
    gives_units = sum(_is_unit(cell.strip("()[] ")) for cell in words[-1].cells) >= 2
    return words[-2:] if gives_units else words[-1:]


def _is_unit(text: str) -> bool:
    return bool(LENGTH.factor(text) or FORCE.factor(text))


def _name_and_unit(cell: str) -> tuple[str, str]:
    if bracketed := _BRACKETED_UNIT.fullmatch(cell):
        return bracketed[1], bracketed[2].strip()
    trailing = _TRAILING_UNIT.fullmatch(cell)
    return (trailing[1], trailing[2]) if trailing and _is_unit(trailing[2]) else (cell, "")


def _columns(heading: list[Row]) -> list[Column]:
    names = heading[0].cells
    if len(heading) == 1:
        labels = [_name_and_unit(" ".join(name.split())) for name in names]
    else:
        units = [cell.strip("()[] ") for cell in heading[1].cells] + [""] * len(names)
        labels = list(zip(names, units, strict=False))
    return [Column(position, *label) for position, label in enumerate(labels)]
