"""Cut a display into rows and cells. The browser aligns them, so that each row can carry its own marks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from kenzan.core.diagnostic import Fault
from kenzan.syntax.numbering import without_numbers
from kenzan.syntax.scan import BEGIN
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer

TOKEN = re.compile(
    r"\\\\\*?(?:\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?|\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|\\.|[{}&]", re.S
)
COMMENT = re.compile(r"\\.|(%.*)")
NAME = r"(?:\{\s*\\\w+\s*\}|\\[A-Za-z]+(?![A-Za-z]))"
# Up to a definition's last argument, or to its last `pair` of them.
DEFINITION = re.compile(
    rf"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator)\*?\s*{NAME}\s*(?:\[[^\]]*\]\s*)*(?=\{{|\\[A-Za-z])"
    r"|\\g?def\s*\\[A-Za-z]+[\s#\d]*(?=\{)|\\require\s*(?=\{)"
    rf"|(?P<pair>\\(?:re)?newenvironment\s*\{{[^{{}}]*\}}\s*(?:\[[^\]]*\]\s*)*|\\definecolor\s*\{{[^{{}}]*\}}"
    rf"|\\(?:DeclarePairedDelimiter|Newextarrow)\s*{NAME})\s*(?=\{{|\\[A-Za-z])"
    r"|\\let\s*\\[A-Za-z]+\s*=?\s*(?=\\[A-Za-z])"
)
NUMBERING = re.compile(r"\\(tag|label)\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}|\\(?:nonumber|notag)(?![A-Za-z])")
GAP = r"(?:\s|~|\\[ ,;:!]|\\q?quad(?![A-Za-z]))"
BEFORE_ENVIRONMENT = re.compile(rf"(?:\s|\\displaystyle|{NUMBERING.pattern})*")
AFTER_ENVIRONMENT = re.compile(rf"(?:{GAP}|[.,、。]|{NUMBERING.pattern})*(?:\\end|\\\\|\Z)")
PLACEMENT = re.compile(r"\[[tbc]\]|(?:(?<=at\})|(?<=at\*\}))\s*\{\d+\}")
# Spares most rows the tokenizer.
MAY_BE_A_NUMBER = re.compile(r"(?<!\^\{)(?<!\\because )[(（]\s*[A-Z]?[\d.\-]+[a-z']*\s*[)）]")
DEEPEST = 8  # environments inside one another; deeper ones are left to MathJax


@dataclass(frozen=True)
class Row:
    offset: int  # in the page's text
    tex: str  # keeps the source's length
    cells: tuple[str, ...]  # aligned right and left in turn
    hint: str  # from `\because` on
    tag: str
    label: str
    three_columns: bool = False  # of an `eqnarray`

    @property
    def start(self) -> int:
        """Where the row's text begins."""
        return self.end - len(self.tex.lstrip())

    @property
    def end(self) -> int:
        return self.offset + len(self.tex)

    @cached_property
    def written_number(self) -> str:
        """As in `\\cdots (3)`. It is shown where it was written."""
        if not MAY_BE_A_NUMBER.search(self.tex):
            return ""
        with suppress(Fault, RecursionError):
            *_, numbers = without_numbers(tidy(Lexer().tokens(NUMBERING.sub(" ", self.tex), self.offset)))
            return numbers[0] if numbers else ""
        return ""

    def rewritten(self, tex: str) -> "Row":
        return _row(tex, self.offset, self.three_columns)


def outermost(tex: str, start: int = 0) -> Iterator[re.Match[str]]:
    """The tokens outside every group, environment and `\\left…\\right`, with the tokens that open and close those."""
    depth = 0
    for token in TOKEN.finditer(tex, start):
        text = token[0]
        if text in ("}", r"\right") or (text[-1] == "}" and text.startswith(r"\end")):
            depth = max(depth - 1, 0)
        if not depth:
            yield token
        if text in ("{", r"\left") or (text[-1] == "}" and text.startswith(r"\begin")):
            depth += 1


def closing(tex: str, start: int) -> re.Match[str] | None:
    """The token that closes the group or environment which opens at `start`."""
    tokens = outermost(tex, start)
    next(tokens)
    return next(tokens, None)


def without_definitions(tex: str) -> tuple[str, list[str]]:
    """Blank out comments and macro definitions, and return the definitions as well."""
    tex = COMMENT.sub(lambda match: " " * len(match[0]) if match[1] else match[0], tex)
    definitions, at = [], 0
    while head := DEFINITION.search(tex, at):
        end = _argument_end(tex, head.end())
        if end and head["pair"]:
            end = _argument_end(tex, end)
        if not end:
            break
        definitions.append(tex[head.start() : end])
        tex, at = _blank(tex, head.start(), end), end
    return tex, definitions


def _argument_end(tex: str, start: int) -> int | None:
    first = TOKEN.search(tex, start)
    last = closing(tex, first.start()) if first and first[0] == "{" else first
    return last.end() if last else None


@lru_cache(maxsize=8192)  # a rebuild finds most displays where they were
def split(tex: str, offset: int) -> tuple[Row, ...]:
    three_columns = bool(re.search(r"\\begin\s*\{eqnarray", tex))
    tex = _unwrap(tex)
    rows = [_row(tex[start:end], offset + start, three_columns) for start, end in between_breaks(tex)]
    return tuple(row for row in rows if any(row.cells) or row.hint or row.tag or row.label)


def between_breaks(tex: str) -> list[tuple[int, int]]:
    breaks = [token.span() for token in outermost(tex) if token[0].startswith("\\\\")]
    return [(start, end) for (_, start), (end, _) in pairwise([(0, 0), *breaks, (len(tex), 0)])]


def aligned(cells: tuple[str, ...]) -> list[str]:
    """As in `align`, an empty group gives a relation at the edge of a cell its spacing."""
    spaced = []
    for index, tex in enumerate(cells):
        if tex and index % 2:
            tex = "{}" + tex
        elif tex and index < len(cells) - 1:
            tex += "{}"
        spaced.append(tex)
    return spaced


def _blank(tex: str, start: int, end: int) -> str:
    return tex[:start] + " " * (end - start) + tex[end:]


def _unwrap(tex: str) -> str:
    """Blank out the alignment environments that hold whole rows."""
    for _ in range(DEEPEST):
        wrappers = list(_wrappers(tex)) if BEGIN.search(tex) else []
        if not wrappers:
            break
        for start, end in wrappers:
            tex = _blank(tex, start, end)
    return tex


def _wrappers(tex: str) -> Iterator[tuple[int, int]]:
    row_start = 0
    for token, following in pairwise(outermost(tex)):
        if token[0].startswith("\\\\"):
            row_start = token.end()
        elif (begin := BEGIN.fullmatch(token[0])) and following[0].endswith(f"{{{begin[1]}}}"):
            opens_row = BEFORE_ENVIRONMENT.fullmatch(tex, row_start, token.start())
            if opens_row and AFTER_ENVIRONMENT.match(tex, following.end()):
                yield token.start(), (PLACEMENT.match(tex, token.end()) or token).end()
                yield following.span()


def _row(tex: str, offset: int, three_columns: bool) -> Row:
    names = {match[1]: match[2].strip() for match in NUMBERING.finditer(tex) if match[1]}
    body = NUMBERING.sub(" ", tex)
    marks = [token for token in outermost(body) if token[0] in ("&", r"\because")]
    cut = next((token.start() for token in marks if token[0] != "&"), len(body))
    if cut < len(body) and body[:cut].rstrip().endswith("("):
        cut = body.rindex("(", 0, cut)
    tabs = [token.start() for token in marks if token[0] == "&"]
    cells, hint = _cells(body, tabs, 0, cut), " ".join(_cells(body, tabs, cut, len(body)))
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    if three_columns and len(cells) > 2:
        cells[1:3] = [" ".join((cells[1] or r"\quad", cells[2]))]
    return Row(offset, tex, tuple(cells), hint, names.get("tag", ""), names.get("label", ""), three_columns)


def _cells(tex: str, tabs: list[int], start: int, end: int) -> list[str]:
    cuts = [start - 1, *(tab for tab in tabs if start <= tab < end), end]
    return [_trim(tex[first + 1 : last]) for first, last in pairwise(cuts)]


def _trim(tex: str) -> str:
    """Drop trailing space, which the layout supplies. It is read backwards, in one pass."""
    space = re.match(r"(?:[ \n,;:!]\\|\s|~|dauqq?\\)*", tex[::-1])
    assert space
    return tex[: len(tex) - space.end()].lstrip()


def without_indent(tex: str) -> str:
    return re.sub(rf"^{GAP}+", "", tex)
