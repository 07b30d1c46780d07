"""From a study's text to a checked Study, or to one message that says what to change."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from crackfit.errors import InputError, suggestion
from crackfit.study.schema import Study, Table
from crackfit.text import read_text, source_name

MAX_STUDY_MEGABYTES = 1


@dataclass(frozen=True)
class StudyFile:
    name: str
    text: str
    study: Study


def read_study(path: Path, settings: Sequence[str] = ()) -> StudyFile:
    return parse_study(read_text(path, MAX_STUDY_MEGABYTES), source_name(path), settings)


def parse_study(text: str, name: str, settings: Sequence[str] = ()) -> StudyFile:
    """`settings` are PATH=VALUE pairs that replace what the text says."""
    text = "\n".join(text.splitlines()) + "\n"
    try:
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'{name}: is not valid TOML: {error}; a value with a unit needs quotes, as in "30 GPa"'
        ) from error
    for setting in settings:
        _apply(setting, tables)
    try:
        return StudyFile(name, text, Study.model_validate(tables))
    except ValidationError as error:
        where = f"{name} with --set" if settings else name
        raise InputError(f"{where}: {_explain(error)}") from error


def _apply(setting: str, tables: dict[str, Any]) -> None:
    path, equals, written = setting.partition("=")
    table, _, key = path.strip().rpartition(".")
    target = tables.setdefault(table or "material", {})
    if not equals or not isinstance(target, dict):
        raise InputError(f'--set {setting}: write PATH=VALUE, as in --set E="30 GPa"')
    try:
        target[key] = tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        target[key] = written  # the shell has taken the quotes
    name, entries = path.strip().removeprefix("material."), tables.get("correlation")
    if isinstance(entries, list) and not isinstance(target[key], dict):
        # A parameter that is set to one value has nothing left to correlate.
        tables["correlation"] = [entry for entry in entries if not _correlates(entry, name)]


def _correlates(entry: object, name: str) -> bool:
    match entry:
        case {"between": list(pair)}:
            return name in pair or f"material.{name}" in pair
    return False


def _explain(error: ValidationError) -> str:
    # A wrong type or model explains all other errors, and a misspelt key explains a missing one.
    first = min(
        error.errors(),
        key=lambda e: (
            not (e["type"] == "value_error" and e["loc"][-1:] in (("type",), ("model",))),
            e["type"] != "extra_forbidden",
        ),
    )
    path = [key for key in first["loc"] if isinstance(key, str)]
    where = ".".join(path)
    if first["type"] == "extra_forbidden":
        homes = [table for table in Study.model_fields if path[-1] in _keys_of([table])]
        if homes:
            return f"unknown key {where}; it belongs in [{homes[0]}], as {homes[0]}.{path[-1]}"
        return f"unknown key {where}; {suggestion(path[-1], _keys_of(path[:-1]))}"
    if first["type"] == "missing":
        return f"{where} is missing; add it"
    if first["type"] == "model_type":
        return f"{where} must be a table; write [{where}] above its keys"
    message = str(first["ctx"]["error"]) if first["type"] == "value_error" else first["msg"]
    return f"{where}: {message}" if where else message


def _keys_of(path: Sequence[str]) -> list[str]:
    table: Any = Study
    for key in path:
        annotation = table.model_fields[key].annotation
        table = annotation if annotation in Table.__subclasses__() else get_args(annotation)[0]
    return list(table.model_fields)
