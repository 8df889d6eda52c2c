"""Find the parts of a step's sides that the other side lacks, from what the parser built and where it stood."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, product

from kenzan.core.diagnostic import Span
from kenzan.core.tree import Node
from kenzan.syntax.parser import Part
from kenzan.syntax.tokens import Tokens

LEAST_LIKENESS = 0.3  # below this share of common leaves, marking inside two parts scatters more than it shows
MOST_PAIRS = 2500  # of parts to weigh against each other
LAYOUT = re.compile(r"&|\\\\|\$")


@dataclass(eq=False)
class Branch:
    part: Part
    children: list["Branch"] = field(default_factory=list)

    @cached_property
    def leaves(self) -> frozenset[Node | str]:
        below = frozenset[Node | str]().union(*(child.leaves for child in self.children))
        if self.part.head in Part.GROUPS:
            return below
        return below | {self.part.head if self.children else self.part.node}


def changes(parts: Iterable[Part], left: Tokens, right: Tokens, text: str) -> tuple[Span, ...]:
    """Each span is a whole piece of TeX in `text`, the page that the tokens come from."""
    if not (left and right):
        return ()
    start, end = left[0].offset, right[-1].end
    distinct = {(part.offset, part.end, part.head): part for part in parts if start <= part.offset < end}
    one, other = (_trees(list(distinct.values()), side) for side in (left, right))
    spans = {span for branch in _differing(one, other) for span in _markable(branch, text)}
    return tuple(sorted(spans, key=lambda span: (span.offset, span.end)))


def _trees(parts: list[Part], side: Tokens) -> list[Branch]:
    """A part is recorded after all that it holds, which settles the order of those that cover the same text."""
    inside = [part for part in reversed(parts) if side[0].offset <= part.offset and part.end <= side[-1].end]
    roots: list[Branch] = []
    enclosing: list[Branch] = []
    for part in sorted(inside, key=lambda part: (part.offset, -part.end)):
        while enclosing and enclosing[-1].part.end < part.end:
            enclosing.pop()
        branch = Branch(part)
        (enclosing[-1].children if enclosing else roots).append(branch)
        enclosing.append(branch)
    return roots


def _differing(left: list[Branch], right: list[Branch]) -> Iterator[Branch]:
    """Order is no change: like parts are paired wherever they stand."""
    left, right = list(left), list(right)
    for one in left.copy():
        if twin := next((other for other in right if other.part.node == one.part.node), None):
            left.remove(one)
            right.remove(twin)
    pairs = (
        [pair for pair in product(left, right) if _comparable(*pair)] if len(left) * len(right) <= MOST_PAIRS else []
    )
    for one, other in sorted(pairs, key=_likeness, reverse=True) if len(pairs) > 1 else pairs:
        alike = len(left) == len(right) == 1 or _likeness((one, other)) >= LEAST_LIKENESS
        if alike and one in left and other in right:
            left.remove(one)
            right.remove(other)
            yield from _inside(one, other)
    for own, others in ((left, right), (right, left)):
        opposed = any(other.part.head == "-" for other in others)
        yield from (branch for branch in own if branch.part.head != "+" or opposed)


def _comparable(one: Branch, other: Branch) -> bool:
    return one.part.head == other.part.head and bool(one.children and other.children)


def _likeness(pair: tuple[Branch, Branch]) -> float:
    one, other = pair
    return len(one.leaves & other.leaves) / max(len(one.leaves | other.leaves), 1)


def _inside(one: Branch, other: Branch) -> list[Branch]:
    """Where nothing inside differs, as between `a/b` and `b/a`, the two themselves do."""
    found = list(_differing(one.children, other.children))
    reordered = one.part.head == Part.SUM and len(one.children) > 1
    return found if found or reordered else [one, other]


def _markable(branch: Branch, text: str) -> Iterator[Span]:
    if span := whole_piece(text, branch.part.offset, branch.part.end):
        yield span
    else:
        for child in branch.children:
            yield from _markable(child, text)


def whole_piece(text: str, start: int, end: int) -> Span | None:
    """The stretch without the braces of an enclosing command; None if it crosses a row, a group or a bracket."""
    while start < end and text[start] in "{ " and (text[start] == " " or _surplus(text[start:end]) > 0):
        start += 1
    while start < end and text[end - 1] in "} " and (text[end - 1] == " " or _surplus(text[start:end]) < 0):
        end -= 1
    tex = text[start:end]
    if tex[:1] + tex[-1:] == "{}" and _is_balanced(tex[1:-1]):
        return whole_piece(text, start + 1, end - 1)
    paired = len(re.findall(r"\\left\b", tex)) == len(re.findall(r"\\right\b", tex))
    crosses = LAYOUT.search(re.sub(r"(?s)\\begin.*\\end", "", tex))
    return Span(start, end) if tex and paired and _is_balanced(tex) and not crosses else None


def _braces(tex: str) -> list[int]:
    return [1 if brace == "{" else -1 for brace in re.findall(r"\\.|[{}]", tex) if brace in "{}"]


def _surplus(tex: str) -> int:
    return sum(_braces(tex))


def _is_balanced(tex: str) -> bool:
    braces = _braces(tex)
    return not sum(braces) and all(depth >= 0 for depth in accumulate(braces))
