"""The plausible readings of a row, each posed by the reader of strict pages from guessed `given:` lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from pathlib import Path

from kenzan.core.diagnostic import Text
from kenzan.core.latex import latex
from kenzan.core.problem import Problem
from kenzan.infer.declare import OPEN, Sizes, declarations, random_names, with_one_meaning_each
from kenzan.infer.kinds import Kinds
from kenzan.infer.quantities import (
    Formula,
    Key,
    bound,
    bound_by_integrals,
    changed,
    coordinates,
    flattened,
    is_moment,
    is_quantity,
    key,
    quantities,
    walk,
)
from kenzan.infer.ranges import Generous, with_ranges
from kenzan.infer.shorthand import opaque, with_dependence, without_dots
from kenzan.infer.spellings import sign
from kenzan.meaning.linear.fitting import SizeFault
from kenzan.meaning.page import Page, read_tokens
from kenzan.meaning.scope import Scope
from kenzan.syntax.chains import Chain, Row
from kenzan.syntax.source import Excerpt, Source
from kenzan.syntax.tokens import Token, spell, split

SIZE_LETTERS = ("n", "N", "D", "d", "p", "k", "K", "m", "M", "v")
MOST_SIZINGS = 6
APART = sign("\n")  # between a row and its conditions, while they are rewritten as one


@dataclass(frozen=True)
class Claim:
    left: Formula
    sign: str
    right: Formula
    conditions: tuple[Formula, ...] = ()  # of the row, and from the prose

    @property
    def tokens(self) -> Formula:
        return (*self.left, sign(self.sign), *self.right)


@dataclass(frozen=True)
class Reading:
    wide: bool = False  # where a spelling reads two ways
    opaque: bool = False  # densities and named distributions are unknown functions
    partial: bool = False  # in dy/dx, y is a variable of its own
    independent: bool = False
    fewest: bool = False  # only what the page shows to be random is
    sizing: int = 0  # which way of naming the open sizes after the row's letters; 0 leaves them open
    # These are too generous to confirm a row. They only keep it from being called false.
    generous: Generous | None = None
    symmetric: bool = False  # every square matrix is
    numbers: bool = False  # what was taken for a matrix is a number


@dataclass(frozen=True)
class Posed:
    problem: Problem | None
    doubted: bool = False
    trouble: Text = ""  # why there is no problem
    lines: tuple[str, ...] = ()


def readings(claim: Claim, kinds: Kinds) -> Iterator[Reading]:
    """The most general come first."""
    yield Reading()
    tokens, names = list(walk(claim.tokens)), quantities(claim.tokens)
    if opaque(claim.tokens) != claim.tokens:
        yield Reading(opaque=True)
    if with_dependence(claim.tokens) != claim.tokens:
        yield Reading(partial=True)
    if any(map(is_moment, tokens)):
        yield Reading(fewest=True)
        if kinds.independent and names.isdisjoint(kinds.defined):
            yield Reading(independent=True)
    if not names.isdisjoint(kinds.arrays) and _size_letters(claim.tokens, kinds):
        yield from (Reading(sizing=number + 1) for number in range(MOST_SIZINGS))


def _size_letters(row: Formula, kinds: Kinds) -> list[str]:
    return [letter for letter in SIZE_LETTERS if Key(letter) in quantities(row) - {*kinds.arrays}]


def pose(claim: Claim, sizes: Sizes, reading: Reading) -> Posed:
    """`sizes` is left knowing which of them must agree."""
    whole = without_dots((*claim.tokens, *(token for each in claim.conditions for token in (APART, *each))))
    whole = whole if reading.partial else with_dependence(whole)
    whole = opaque(whole) if reading.opaque else whole
    if _may_vary(whole):
        return Posed(None)
    if braced := with_one_meaning_each(whole):
        whole = changed(whole, lambda token: _renamed(token, braced))
    if reading.sizing and not _name_sizes(whole, sizes := replace(sizes, same={**sizes.same}), reading.sizing):
        return Posed(None)
    if (reading.numbers or reading.opaque) and all(token.text != r"\top" for token in walk(whole)):
        arrays = () if reading.numbers else tuple(name for name in sizes.kinds.arrays if name not in bound(whole))
        sizes = Sizes(replace(sizes.kinds, arrays=arrays))
    if reading.symmetric:
        sizes = Sizes(replace(sizes.kinds, symmetric=sizes.kinds.arrays))
    random = random_names(whole, sizes.kinds, fewest=reading.fewest)
    while True:
        lines = [*map(flattened, declarations(whole, sizes, random, independent=reading.independent))]
        page = _read(whole, lines, Scope(guess="wide" if reading.wide else "narrow"))
        fault = next((step.fault for step in page.steps if step.fault), None)
        if not (isinstance(fault, SizeFault) and sizes.merge(*map(latex, fault.sizes))):
            break
    problem = page.steps[0].problem if len(page.steps) == 1 else None
    if problem is None or any(map(sizes.collapses, quantities(whole))):
        return Posed(None, page.scope.doubted, fault.message if fault else "")
    return Posed(with_ranges(problem, reading.generous), page.scope.doubted, lines=tuple(map(spell, lines)))


def _may_vary(row: Formula) -> bool:
    """Whether a Latin letter's subscript, taken for a label, is a variable of integration or differentiation."""
    moving = {token.text for token in (*bound_by_integrals(row), *coordinates(row))}
    plain = (name.text for name in quantities(row) if not name.arguments)
    return any(text[1:] == f"_{{{variable}}}" for text in plain for variable in moving)


def _renamed(token: Token, texts: dict[Key, str]) -> Token:
    return replace(token, text=texts[key(token)]) if is_quantity(token) and key(token) in texts else token


def _name_sizes(row: Formula, sizes: Sizes, choice: int) -> bool:
    shapes = (sizes.shape(name) for name in sorted(quantities(row)))
    unnamed = list(dict.fromkeys(size for shape in shapes for size in shape if OPEN in size))
    letters = next(islice(product(_size_letters(row, sizes.kinds), repeat=len(unnamed)), choice - 1, None), ())
    return bool(letters) and all(sizes.merge(*pair) for pair in zip(unnamed, letters, strict=True))


def _read(whole: Formula, lines: list[Formula], scope: Scope) -> Page:
    row, *conditions = split(flattened(whole), APART.text)
    page = Page(Source(Path(), ""), scope)
    chain = Chain([Row(row, conditions=[*conditions])])
    read_tokens(page, [(Excerpt(0, spell(line)), line) for line in lines], [chain])
    return page
