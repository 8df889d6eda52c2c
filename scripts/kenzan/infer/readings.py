"""The plausible readings of a row, each posed by the reader of strict pages from guessed `given:` lines."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice, product
from pathlib import Path
from typing import Literal

from kenzan.core.diagnostic import Fault, Text
from kenzan.core.latex import latex
from kenzan.core.problem import Problem
from kenzan.infer.declare import REAL, Sizes, declarations, random_names, with_one_meaning_each
from kenzan.infer.kinds import Kinds
from kenzan.infer.quantities import Key, bound, flattened, is_moment, quantities, quantity, variables
from kenzan.infer.ranges import Generous, with_ranges
from kenzan.infer.shorthand import opaque, with_dependence, without_dots
from kenzan.infer.spellings import TRANSPOSED, Formula, sign
from kenzan.meaning.linear.fitting import SizeFault
from kenzan.meaning.page import Page, read_tokens
from kenzan.meaning.scope import Scope
from kenzan.syntax.chains import Chain, Row
from kenzan.syntax.source import Excerpt, Source
from kenzan.syntax.tokens import Token, Tokens, rewritten, spell, split, texts, walk

SIZE_LETTERS = ("n", "N", "D", "d", "p", "k", "K", "m", "M", "v")
MOST_SIZINGS = 6
APART = sign("\n")  # between a row and its conditions, while they are rewritten as one
Guess = Literal["narrow", "wide"]
GUESSES: tuple[Guess, ...] = ("narrow", "wide")


@dataclass(frozen=True)
class Claim:
    left: Formula
    sign: str
    right: Formula
    conditions: tuple[Formula, ...] = ()  # of the row, and from the prose

    @cached_property
    def tokens(self) -> Formula:
        return (*self.left, sign(self.sign), *self.right)

    @cached_property
    def parts(self) -> list[Token]:
        return list(walk(self.tokens))

    @cached_property
    def names(self) -> frozenset[Key]:
        return quantities(self.tokens)

    def changed(self, change: Callable[[Formula], Formula]) -> "Claim":
        return replace(self, left=change(self.left), right=change(self.right))

    def given(self, condition: Formula) -> "Claim":
        return replace(self, conditions=(*self.conditions, condition))


@dataclass(frozen=True)
class Reading:
    opaque: bool = False  # densities and named distributions are unknown functions
    partial: bool = False  # in dy/dx, y is a variable of its own
    independent: bool = False
    fewest: bool = False  # only what the page shows to be random is
    sizing: tuple[str, ...] = ()  # the letters of the row that name its open sizes, in turn
    # These are too generous to confirm a row. They only keep it from being called false.
    generous: Generous | None = None
    square: bool = False  # there is only one size, and every letter that may be a size is that one
    symmetric: bool = False  # every square matrix is
    numbers: bool = False  # what was taken for a matrix is a number


@dataclass(frozen=True)
class Posed:
    reading: Reading
    problem: Problem | None
    trouble: Text = ""  # why there is no problem
    lines: tuple[Formula, ...] = ()
    doubted: bool = False


def readings(claim: Claim, kinds: Kinds) -> Iterator[Reading]:
    """The most general come first."""
    yield Reading()
    if opaque(claim.tokens) != claim.tokens:
        yield Reading(opaque=True)
    if with_dependence(claim.tokens) != claim.tokens:
        yield Reading(partial=True)
    if any(map(is_moment, claim.parts)):
        yield Reading(fewest=True)
        if kinds.independent and claim.names.isdisjoint(kinds.defined):
            yield Reading(independent=True)
    if not claim.names.isdisjoint(kinds.arrays) and (letters := _size_letters(claim.tokens, kinds)):
        yield Reading(sizing=tuple(letters))


def _size_letters(row: Formula, kinds: Kinds) -> list[str]:
    numbers = quantities(row) - {*kinds.arrays}
    return [letter for letter in SIZE_LETTERS if Key(letter) in numbers]


def posings(claim: Claim, kinds: Kinds, ways: Iterable[Reading]) -> Iterator[Posed]:
    """Each different problem once, and both ways where a spelling is doubtful."""
    whole = without_dots((*claim.tokens, *(token for each in claim.conditions for token in (APART, *each))))
    general, seen = Sizes(kinds), set[Problem | None]()
    for reading in ways:
        row = _as_meant(whole, reading, kinds)
        for sizes in _sizings(row, general, reading):
            for guess in GUESSES:
                posed = _pose(row, sizes, reading, guess)
                if posed.problem not in seen:
                    seen.add(posed.problem)
                    yield posed
                if not posed.doubted:
                    break


def _as_meant(row: Formula, reading: Reading, kinds: Kinds) -> Formula:
    row = row if reading.partial else with_dependence(row)
    row = opaque(row) if reading.opaque else row
    if reading.square and len(letters := [*map(quantity, _size_letters(row, kinds))]) > 1:
        row = rewritten(row, lambda token: letters[0] if token in letters else token)
    return with_one_meaning_each(row)


def _sizings(row: Formula, general: Sizes, reading: Reading) -> Iterator[Sizes]:
    """`general` knows which sizes must agree, once the row has been read with it."""
    kinds = general.kinds
    if reading.square:
        yield general.named(row, _size_letters(row, kinds)[:1] or general.unnamed(row)[:1])
    elif reading.sizing:
        choices = product(reading.sizing, repeat=len(general.unnamed(row)))
        yield from (general.named(row, letters) for letters in islice(choices, MOST_SIZINGS) if letters)
    elif reading.symmetric:
        yield Sizes(replace(kinds, symmetric=kinds.arrays))
    elif reading.numbers and TRANSPOSED not in walk(row):
        yield Sizes(replace(kinds, arrays=()))
    elif reading.opaque and TRANSPOSED not in walk(row) and (points := bound(row) & {*kinds.arrays}):
        # To an unknown function, a vector that is integrated over is just a point of some set.
        yield Sizes(replace(kinds, arrays=tuple(name for name in kinds.arrays if name not in points)))
    else:
        yield general


def _pose(row: Formula, sizes: Sizes, reading: Reading, guess: Guess) -> Posed:
    if _may_vary(row):
        return Posed(reading, None)
    random = random_names(row, sizes.kinds, fewest=reading.fewest)
    while True:
        lines = tuple(declarations(row, sizes, random, independent=reading.independent))
        problem, fault, doubted = _read(row, lines, guess)
        if not (isinstance(fault, SizeFault) and sizes.merge(*map(latex, fault.sizes))):
            break
    if problem is None or any(map(sizes.collapses, quantities(row))):
        return Posed(reading, None, fault.message if fault else "", doubted=doubted)
    return Posed(reading, with_ranges(problem, reading.generous), "", lines, doubted)


def _may_vary(row: Formula) -> bool:
    """Whether a Latin letter's subscript, taken for a label, is a variable of integration or differentiation."""
    subscripts = {f"_{{{variable.text}}}" for variable in variables(row)}
    return any(name.text[1:] in subscripts for name in quantities(row) if not name.arguments)


@lru_cache(maxsize=64)  # readings often come to the same lines
def _read(whole: Formula, lines: tuple[Formula, ...], guess: Guess) -> tuple[Problem | None, Fault | None, bool]:
    row, *conditions = split(flattened(whole), APART.text)
    page = Page(Source(Path(), ""), Scope(guess=guess))
    givens: list[tuple[Excerpt, Tokens]] = []
    for line in map(flattened, lines):
        if texts(line[1:]) == [r"\in", REAL]:  # most lines say no more, and to read them would cost as much as the row
            page.scope.declare(line[0].text)
            page.scope.declared.add(line[0].text)
        else:
            givens.append((Excerpt(0, spell(line)), line))
    read_tokens(page, givens, [Chain([Row(row, conditions=[*conditions])])])
    problem = page.steps[0].problem if len(page.steps) == 1 else None
    return problem, next((step.fault for step in page.steps if step.fault), None), page.scope.doubted
