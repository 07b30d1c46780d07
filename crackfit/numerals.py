"""Numbers in table cells, with either decimal mark and with thousands separators."""

import re
from collections.abc import Sequence

import numpy as np

from crackfit.arrays import Floats

_GAPS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_MINUS = "\N{MINUS SIGN}"
_OTHER_MARK = {".": ",", ",": "."}
_PATTERNS = {
    mark: re.compile(
        rf"[-+{_MINUS}]?(?=[{mark}]?\d)(?:[1-9]\d{{0,2}}(?:[{other}{_GAPS}]\d{{3}})+|\d*)"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, other in _OTHER_MARK.items()
}


class NumeralError(ValueError):
    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


def is_numeral(cell: str) -> bool:
    return bool(_PATTERNS["."].fullmatch(cell) or _PATTERNS[","].fullmatch(cell))


def parse_numerals(cells: Sequence[str]) -> Floats:
    """All cells by the one decimal mark that suits them all."""
    first_misfit = {
        mark: next((i for i, cell in enumerate(cells) if not pattern.fullmatch(cell)), len(cells))
        for mark, pattern in _PATTERNS.items()
    }
    mark = max(first_misfit, key=first_misfit.__getitem__)
    if (position := first_misfit[mark]) < len(cells):
        raise NumeralError(position, _misfit(cells[position]))
    if min(first_misfit.values()) == len(cells):
        for position, cell in enumerate(cells):
            if "," in cell or "." in cell:
                raise NumeralError(
                    position,
                    f"the mark in {cell} could be for decimals or thousands; save the numbers "
                    "without thousands separators, or with other than three decimals",
                )
    plain = str.maketrans({mark: ".", _MINUS: "-"} | dict.fromkeys(_OTHER_MARK[mark] + _GAPS))
    values = np.array("\n".join(cells).translate(plain).split(), float)
    for position in np.flatnonzero(np.abs(values) > 1e30)[:1].tolist():
        raise NumeralError(position, f"{cells[position]} is no measurement; delete that row")
    return values


def _misfit(cell: str) -> str:
    if is_numeral(cell):
        return f"{cell} has another decimal mark than the numbers before it; use one throughout"
    found = f"{cell[:40]!r} is not a number" if cell else "the value is missing"
    return f"{found}; correct it or delete that row"
