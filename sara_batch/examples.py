"""The examples that ship with the package."""

from importlib.resources import files
from pathlib import Path

from crackfit.errors import InputError, suggestion
from crackfit.output import make_directory, replacing


def copy_example(name: str, directory: Path) -> list[str]:
    """Returns the names of its files. It never replaces a file that the user has changed."""
    folders = files("crackfit.data").iterdir()
    examples = {folder.name: folder for folder in folders if (folder / "Makefile").is_file()}
    if name not in examples:
        raise InputError(f"there is no example {name}; {suggestion(name, examples)}")
    contents = {file.name: file.read_bytes() for file in examples[name].iterdir()}
    for file, content in contents.items():
        target = directory / file
        if target.exists() and not (target.is_file() and target.read_bytes() == content):
            raise InputError(
                f"{target}: exists and differs from the example; choose another directory"
            )
    make_directory(directory)
    for file, content in contents.items():
        if not (directory / file).exists():
            with replacing(directory / file, []) as temporary:
                temporary.write_bytes(content)
    return sorted(contents)
