"""The number and the anchor of each row of a page."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from kenzan.checking.store import digest
from kenzan.site.math import rows
from kenzan.site.math.rows import Row
from kenzan.syntax.scan import Math

NUMBERED = re.compile(r"\\begin\s*\{(?:(?P<once>equation|multline)|align|alignat|flalign|gather|eqnarray)\}")
COMMAND = re.compile(r"\\[A-Za-z]+")
SHORT_FOR_NONUMBER = re.compile(r"(\\[A-Za-z]+)\s*\}?\s*\{\s*\\(?:nonumber|notag)\s*\}")


@dataclass(frozen=True)
class Equation:
    row: Row
    number: str  # as shown between the parentheses; empty for most rows
    anchor: str


def number(displays: Sequence[Math], shown: Callable[[str], str], counted: Sequence[Row]) -> dict[int, list[Equation]]:
    """The rows of each display, by its start. `shown` gives the text of a tag; `counted` rows are numbered from 1."""
    numbers = {row: str(position) for position, row in enumerate(counted, 1)}
    tags = {row.tag or row.written_number for span in displays for row in rows.split(span.tex, span.offset)}
    free = (text for text in map(str, count(len(counted) + 1)) if text not in tags)
    anchors: Counter[str] = Counter()
    equations: dict[int, list[Equation]] = {span.start: [] for span in displays}
    for span in displays:
        for row in rows.split(span.tex, span.offset):
            text = shown(row.tag) or numbers.get(row) or row.written_number or (next(free) if row.label else "")
            anchor = _anchor(row)
            anchors[anchor] += 1
            if anchors[anchor] > 1:
                anchor += f"_{anchors[anchor]}"
            equations[span.start].append(Equation(row, text, anchor))
    return equations


def _anchor(row: Row) -> str:
    """It comes from the row's own name or text, so edits elsewhere do not move it."""
    name = re.sub(r"[^\w.]+", "-", row.tag or row.label).strip("-")
    return "eq-" + (name or fingerprint("".join(row.cells)))


def fingerprint(tex: str) -> str:
    return digest(*tex.split())[:6]


def counted_by_latex(displays: Sequence[Math], macros: str) -> Iterator[Row]:
    """The rows that LaTeX numbers. Where several share a number, it goes to the one with the label, or the last."""
    uncounted = {r"\nonumber", r"\notag", r"\tag", *SHORT_FOR_NONUMBER.findall(macros)}
    for span in displays:
        for start, end in _numbered_stretches(span.tex):
            inside = [row for row in rows.split(span.tex, span.offset) if start <= row.start - span.offset < end]
            if inside and uncounted.isdisjoint(COMMAND.findall(span.tex, start, end)):
                yield next((row for row in inside if row.label), inside[-1])


def _numbered_stretches(tex: str) -> Iterator[tuple[int, int]]:
    for opening, closing in pairwise(rows.outermost(tex)):
        if not (environment := NUMBERED.fullmatch(opening[0])):
            continue
        start, end = opening.end(), closing.start()
        if environment["once"]:
            yield start, end
        else:
            yield from ((start + first, start + last) for first, last in rows.between_breaks(tex[start:end]))
