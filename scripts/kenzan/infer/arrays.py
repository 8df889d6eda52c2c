"""Which names of a page are vectors or matrices. Their sizes are left to the reader's own inference."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kenzan.core.vocabulary import FUNCTIONS
from kenzan.infer.quantities import BRACKETS, IDENTITIES, MEAN, Key, is_call, is_derivative, is_quantity, key, letter_of
from kenzan.infer.spellings import TRANSPOSED, Formula
from kenzan.syntax.chains import is_relation
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split, text_at, walk

SCALARS = {r"\sigma", r"\tau", r"\nu", r"\lambda", r"\pi", "e", "n", "N", "D"}
OF_MATRICES = (r"\top", r"\mathrm{tr}", r"\det")
TAKING = (*FUNCTIONS, "/")  # what follows these is an argument or a divisor
Extent = tuple[bool, bool]  # whether there is more than one row, and more than one column
NUMBER, COLUMN, MATRIX = (False, False), (True, False), (True, True)


def is_capital(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]|\\[A-Z][a-z]+", letter_of(text)))


def is_bold(text: str) -> bool:
    return bool(re.search(r"\\(boldsymbol|vec)", text.split("_")[0]))


def _is_plain(token: Token) -> bool:
    return is_quantity(token) and not is_call(token) and token.text not in IDENTITIES


def _factors(term: Tokens) -> list[tuple[Token, str]]:
    """Each with its superscript. The argument of a function is none, since its value is a number."""
    found: list[tuple[Token, str]] = []
    for at, token in enumerate(term):
        if token.text == "^" and found:
            found[-1] = found[-1][0], found[-1][1] + spell(token.inside)
        elif (is_quantity(token) or token.kind in ("bracket", "table")) and text_at(term, at - 1) not in TAKING:
            found.append((token, ""))
    return found


def transposed(formulas: list[Formula]) -> set[Key]:
    lists = (tokens for formula in formulas for tokens in descend(formula))
    return {
        key(token) for tokens in lists for token, above in _factors(tokens) if r"\top" in above and _is_plain(token)
    }


@dataclass
class Spread:
    """Spreads "is no number" from the names that show it to those that are added or equated to them."""

    numbers: set[Key]
    found: set[Key]

    def extent(self, tokens: Tokens) -> Extent:
        terms = split(tokens, "+", "-", "=", ":=")
        if any(is_relation(token) or token.text in (",", "&", r"\mid") for term in terms for token in term):
            return NUMBER
        extent = min((each for each in map(self._product, terms) if each != NUMBER), default=NUMBER)
        if extent != NUMBER:
            self._force(tokens)
        return extent

    def _product(self, term: Tokens) -> Extent:
        found: list[Extent] = []
        for position, (token, above) in enumerate(every := _factors(term), 1):
            # A matrix is followed by what it acts on; numbers stand before it.
            if r"\top" in above or (found and found[-1][1] and position == len(every)):
                self._force([token])
            if (extent := self._factor(token)) != NUMBER:
                found.append(extent[::-1] if r"\top" in above else extent)
        return (found[0][0], found[-1][1]) if found else NUMBER

    def _factor(self, token: Token) -> Extent:
        if token.kind == "table" and token.text != "cases":
            return len(token.parts) > 1, len(split(token.parts[0], "&")) > 1
        if token.text in (*BRACKETS, MEAN):
            return self.extent(token.parts[-1])
        if not _is_plain(token) or key(token) not in self.found:
            return NUMBER
        return MATRIX if is_capital(token.text) else COLUMN

    def _force(self, tokens: Tokens) -> None:
        for every in filter(None, map(_factors, split(tokens, "+", "-", "=", ":="))):
            last = every[-1][0]
            if len(every) > 1 and any(self._factor(token) != NUMBER for token, _ in every):
                continue
            if last.text in (*BRACKETS, MEAN):
                self._force(last.parts[-1])
            elif _is_plain(last):
                self.add([last])

    def add(self, names: Iterable[Token]) -> None:
        self.found |= {key(name) for name in names if letter_of(name.text) not in SCALARS} - self.numbers


def arrays_of(formulas: list[Formula], shown: set[Key], *, speaks_of_matrices: bool) -> set[Key]:
    """On a page that uses bold letters, they are the arrays. Elsewhere more follow from those that are shown to be."""
    tokens = [token for formula in formulas for token in walk(formula)]
    if bold := {key(token) for token in tokens if _is_plain(token) and is_bold(token.text)}:
        return shown | bold
    # What stands bare in an index, an exponent or a denominator is a number.
    places = [token.parts[0] for token in tokens if is_quantity(token)]
    places += [
        token.parts[-1]
        for token in tokens
        if token.text in ("^", r"\frac") and token.parts and not is_derivative(token)
    ]
    numbers = {key(each) for place in places if TRANSPOSED not in place for each in filter(is_quantity, place)} - shown
    spread = Spread(numbers, set(shown))
    for formula in formulas * 3:  # what one formula shows may settle an earlier one
        names = [token for token in walk(formula) if _is_plain(token)]
        has_matrix = any(each.text in OF_MATRICES for each in walk(formula)) or spread.found & {*map(key, names)}
        if has_matrix or (speaks_of_matrices and "^{-1}" in spell(formula)):
            spread.add(name for name in names if is_capital(name.text))
        for part in descend(formula) if spread.found else ():
            spread.extent(part)
    return spread.found
