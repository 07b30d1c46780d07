"""Users' text files."""

import sys
from pathlib import Path

from charset_normalizer import from_bytes

from crackfit.errors import InputError

# Given a wider choice, the library takes the odd unit sign in a page of digits for a DOS code page.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250"]


def source_name(path: Path) -> str:
    return "stdin" if str(path) == "-" else str(path)


def read_text(path: Path, megabyte_limit: int) -> str:
    """The text of a file, or of stdin for `-`."""
    name, limit = source_name(path), megabyte_limit * 10**6
    try:
        if str(path) == "-":
            raw = sys.stdin.buffer.read(limit + 1)
        else:
            with path.open("rb") as file:
                raw = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from error
    if len(raw) > limit:
        raise InputError(f"{name}: is larger than the limit of {megabyte_limit} MB for this input")
    text = from_bytes(raw, cp_isolation=ENCODINGS).best()
    if text is None:
        raise InputError(f"{name}: is not a text file; check the order of the arguments")
    return str(text)
