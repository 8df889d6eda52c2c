"""Verdicts and reports as JSON, for the cache. Reading builds nothing but the records of `core`."""

from dataclasses import fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from kenzan.core import diagnostic, verdict

KINDS: dict[str, type] = {
    name: kind
    for name, kind in (vars(diagnostic) | vars(verdict)).items()
    if isinstance(kind, type) and (is_dataclass(kind) or issubclass(kind, Enum) or kind is Path)
}


def to_json(value: Any) -> Any:
    if isinstance(value, Enum):
        return {type(value).__name__: [value.value]}
    if isinstance(value, Path):
        return {"Path": [str(value)]}
    if is_dataclass(value):
        return {type(value).__name__: [to_json(getattr(value, field.name)) for field in fields(value)]}
    return [*map(to_json, value)] if isinstance(value, tuple) else value


def from_json(value: Any) -> Any:
    if isinstance(value, dict):
        ((kind, parts),) = value.items()
        return KINDS[kind](*map(from_json, parts))
    return tuple(map(from_json, value)) if isinstance(value, list) else value
