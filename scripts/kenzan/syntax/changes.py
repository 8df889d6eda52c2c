"""Find the parts of a step's sides that the other side lacks, from what the parser built and where it stood."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, product

from kenzan.core.diagnostic import Span
from kenzan.core.tree import Node
from kenzan.syntax.parser import GROUPS, SUM, Part
from kenzan.syntax.tokens import Tokens

LEAST_LIKENESS = 0.3  # below this share of common leaves, marking inside two parts scatters more than it shows
MOST_PAIRS = 2500  # of parts to weigh against each other
LAYOUT = re.compile(r"&|\\\\|\$")


@dataclass(eq=False, slots=True)
class Branch:
    node: Node
    offset: int
    end: int
    head: str
    children: list["Branch"] = field(default_factory=list)
    leaves: set[Node | str] = field(default_factory=set)


def changes(parts: Iterable[Part], left: Tokens, right: Tokens, text: str) -> tuple[Span, ...]:
    """Each span is a whole piece of TeX in `text`, the page that the tokens come from."""
    if not (left and right):
        return ()
    start, end = left[0].offset, right[-1].end
    distinct: dict[tuple[int, int, str], Node] = {}
    for node, tokens, head in parts:
        if tokens and start <= tokens[0].offset < end:
            last = max(tokens[0].end, tokens[-1].end, tokens[-2:][0].end)  # the power of `x^2_i` is read last
            distinct[tokens[0].offset, last, head] = node
    branches = [Branch(node, *place) for place, node in reversed(distinct.items())]
    differing = _differing(_trees(branches, left), _trees(branches, right))
    spans = {span for branch in differing for span in _markable(branch, text)}
    return tuple(sorted(spans, key=lambda span: (span.offset, span.end)))


def _trees(branches: list[Branch], side: Tokens) -> list[Branch]:
    """Of those that cover the same text, the outer one comes first, since it was built last."""
    inside = [each for each in branches if side[0].offset <= each.offset and each.end <= side[-1].end]
    roots: list[Branch] = []
    enclosing: list[Branch] = []
    for branch in sorted(inside, key=lambda each: (each.offset, -each.end)):
        while enclosing and enclosing[-1].end < branch.end:
            enclosing.pop()
        (enclosing[-1].children if enclosing else roots).append(branch)
        enclosing.append(branch)
    return roots


def _leaves(branch: Branch) -> set[Node | str]:
    if not branch.leaves:
        branch.leaves.update(*map(_leaves, branch.children))
        if branch.head not in GROUPS:
            branch.leaves.add(branch.head if branch.children else branch.node)
    return branch.leaves


def _differing(left: list[Branch], right: list[Branch]) -> Iterator[Branch]:
    """Order is no change: like parts are paired wherever they stand."""
    left, right = list(left), list(right)
    for one in left.copy():
        if twin := next((other for other in right if other.node == one.node), None):
            left.remove(one)
            right.remove(twin)
    weighed = product(left, right) if len(left) * len(right) <= MOST_PAIRS else ()
    pairs = [(one, other) for one, other in weighed if one.head == other.head and one.children and other.children]
    for one, other in sorted(pairs, key=_likeness, reverse=True) if len(pairs) > 1 else pairs:
        alike = len(left) == len(right) == 1 or _likeness((one, other)) >= LEAST_LIKENESS
        if alike and one in left and other in right:
            left.remove(one)
            right.remove(other)
            yield from _inside(one, other)
    for own, others in ((left, right), (right, left)):
        opposed = any(other.head == "-" for other in others)
        yield from (branch for branch in own if branch.head != "+" or opposed)


def _likeness(pair: tuple[Branch, Branch]) -> float:
    one, other = map(_leaves, pair)
    return len(one & other) / max(len(one | other), 1)


def _inside(one: Branch, other: Branch) -> list[Branch]:
    """Where nothing inside differs, as between `a/b` and `b/a`, the two themselves do."""
    found = list(_differing(one.children, other.children))
    reordered = one.head == SUM and len(one.children) > 1
    return found if found or reordered else [one, other]


def _markable(branch: Branch, text: str) -> Iterator[Span]:
    if span := whole_piece(text, branch.offset, branch.end):
        yield span
    else:
        for child in branch.children:
            yield from _markable(child, text)


def whole_piece(text: str, start: int, end: int) -> Span | None:
    """The stretch without the braces of an enclosing command; None if it crosses a row, a group or a bracket."""
    while start < end and text[start] in "{ " and (text[start] == " " or sum(_braces(text[start:end])) > 0):
        start += 1
    while start < end and text[end - 1] in "} " and (text[end - 1] == " " or sum(_braces(text[start:end])) < 0):
        end -= 1
    tex = text[start:end]
    if tex[:1] + tex[-1:] == "{}" and _is_balanced(tex[1:-1]):
        return whole_piece(text, start + 1, end - 1)
    paired = len(re.findall(r"\\left\b", tex)) == len(re.findall(r"\\right\b", tex))
    crosses = LAYOUT.search(re.sub(r"(?s)\\begin.*\\end", "", tex))
    return Span(start, end) if tex and paired and _is_balanced(tex) and not crosses else None


def _braces(tex: str) -> list[int]:
    return [1 if brace == "{" else -1 for brace in re.findall(r"\\.|[{}]", tex) if brace in "{}"]


def _is_balanced(tex: str) -> bool:
    braces = _braces(tex)
    return not sum(braces) and all(depth >= 0 for depth in accumulate(braces))
