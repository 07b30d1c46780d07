"""An Abaqus file through meshio, which on its own misreads several common forms without a word."""

import io
import re
from collections import Counter
from typing import Any

import numpy as np

from crackfit.errors import InputError
from fem_solve.smeared.meshio_extra import load_meshio

_ELSET_OF_BLOCK = re.compile(r"^(\*ELEMENT *(?:,.*?)?), *ELSET *=[^,\n]*", re.MULTILINE)


def read_abaqus(text: str) -> tuple[Any, set[str]]:
    """The mesh, and the names of the sets that cannot be relied on. Names are in upper case."""
    lines = [line.strip() for line in text.upper().replace('"', "").splitlines()]
    text = "\n".join(line for line in lines if line and not line.startswith("**")) + "\n"

    def keywords(name: str, data: str = "") -> list[str]:
        return re.findall(rf"^\*{name} *(?:,.*)?\n{data}", text, re.MULTILINE)

    if len(keywords("NODE")) > 1 or len(keywords("INSTANCE")) > 1 or keywords("INCLUDE"):
        raise InputError(
            "has several parts, *Node blocks or files; merge them into one part, without "
            "reference points"
        )
    if keywords("INSTANCE", r"[-+.\d].*\n[-+.\d]"):
        raise InputError("turns its *Instance; turn the part itself")

    # meshio gets each set only where it lists numbers, and wants all elements before the sets.
    blocks = re.split(r"^(?=\*)", re.sub(_ELSET_OF_BLOCK, r"\1", text), flags=re.MULTILINE)
    sets = [block for block in blocks if re.match(r"\*(N|EL)SET\b", block)]
    numbered = [block for block in sets if re.fullmatch(r".*\n(\d.*\n)+", block)]
    body = [block for block in blocks if re.match(r"\*(NODE|ELEMENT) *[,\n]", block)]
    mesh = load_meshio().abaqus.read(io.StringIO("".join(body + numbered)))

    labels = [_label(line, "ELSET") for line in keywords("ELEMENT")]
    of_blocks = set(filter(None, labels))
    for name in of_blocks:
        pairs = zip(mesh.cells, labels, strict=True)
        mesh.cell_sets[name] = [np.arange(len(cells) * (label == name)) for cells, label in pairs]

    doubtful = {_label(block, "(?:N|EL)SET") for block in set(sets) - set(numbered)}
    for kind, implied in (("NSET", set()), ("ELSET", of_blocks)):
        counts = Counter([*implied, *(_label(line, kind) for line in keywords(kind))])
        doubtful |= {name for name, count in counts.items() if count > 1}
    return mesh, doubtful


def _label(keyword: str, option: str) -> str:
    found = re.search(rf", *{option} *=([^,\n]*)", keyword)
    return found[1].strip() if found else ""
