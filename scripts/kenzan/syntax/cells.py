"""The cells of a notebook, each with the lines of the file that hold it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from kenzan.core.diagnostic import Fault


@dataclass(frozen=True)
class Cell:
    kind: str  # markdown, code or raw
    text: str
    lines: tuple[int, ...]  # the file's line of each of its lines
    stored: dict[str, Any]  # as in the notebook's JSON

    @property
    def tags(self) -> list[str]:
        return _tags(self.stored)


def _tags(cell: dict[str, Any]) -> list[str]:
    return list((cell.get("metadata") or {}).get("tags") or ())


def with_plain_newlines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_cells(notebook: str) -> tuple[Cell, ...]:
    try:
        stored = json.loads(notebook)["cells"]
        kinds = [cell["cell_type"] for cell in stored]
        texts = [with_plain_newlines("".join(cell["source"])) for cell in stored]
        for cell in stored:
            _tags(cell)  # now, while a wrong shape can still be reported
    except json.JSONDecodeError as error:
        raise Fault(error.pos, "document.broken-json") from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise Fault(0, "document.no-cells") from None
    cells, at, line = [], 0, 1
    for kind, text, cell in zip(kinds, texts, stored, strict=True):
        opening = _source_of(cell, notebook, at)
        line, at = line + notebook.count("\n", at, opening.end()), opening.end()
        step = 1 if opening[1] else 0  # a list of strings has a line for each
        cells.append(Cell(kind, text, tuple(line + row * step for row in range(text.count("\n") + 1)), cell))
    return tuple(cells)


def _source_of(cell: dict[str, Any], notebook: str, at: int) -> re.Match[str]:
    """Metadata and outputs may have a key `source` too, so the value is compared."""
    for opening in re.compile(r'(?<!\\)"source"\s*:\s*(?=[\["])(\[[ \t]*\n)?').finditer(notebook, at):
        start = opening.start(1) if opening[1] else opening.end()
        if json.JSONDecoder().raw_decode(notebook, start)[0] == cell["source"]:
            return opening
    raise Fault(0, "document.no-cells")
