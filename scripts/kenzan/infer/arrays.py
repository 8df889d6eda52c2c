"""Which names of a page are vectors or matrices. Their sizes are left to the reader's own inference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kenzan.core.vocabulary import FUNCTIONS
from kenzan.infer.quantities import BRACKETS, IDENTITIES, MEAN, Formula, Key, is_call, is_quantity, key, walk
from kenzan.syntax.chains import is_relation
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

LETTER = re.compile(r"\{*(?:\\(?:hat|bar|tilde|boldsymbol|vec)\{)*(\\[a-zA-Z]+(?:\{\w+\})?|.)")
SCALARS = {r"\sigma", r"\tau", r"\nu", r"\lambda", r"\pi", "e", "n", "N", "D"}
OF_MATRICES = (r"\top", r"\mathrm{tr}", r"\det")
Extent = tuple[bool, bool]  # whether there is more than one row, and more than one column
NUMBER, COLUMN, MATRIX = (False, False), (True, False), (True, True)


def letter_of(text: str) -> str:
    """The letter under a name's accents and scripts."""
    match = LETTER.match(text)
    return match[1] if match else text


def is_capital(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]|\\[A-Z][a-z]+", letter_of(text)))


def is_bold(text: str) -> bool:
    return bool(re.search(r"\\(boldsymbol|vec)", text.split("_")[0]))


def _is_plain(token: Token) -> bool:
    return is_quantity(token) and not is_call(token) and token.text not in IDENTITIES


def factors(term: Tokens) -> list[tuple[Token, str]]:
    """Each with its superscript. The argument of a function is none, since its value is a number."""
    found: list[tuple[Token, str]] = []
    for before, token in zip([term[0], *term], term, strict=False) if term else ():
        if token.text == "^" and found:
            found[-1] = found[-1][0], found[-1][1] + spell(token.inside)
        elif (is_quantity(token) or token.kind in ("bracket", "table")) and before.text not in (*FUNCTIONS, "/"):
            found.append((token, ""))
    return found


def transposed(formulas: list[Formula]) -> set[Key]:
    lists = (tokens for formula in formulas for tokens in descend(formula))
    return {key(token) for tokens in lists for token, above in factors(tokens) if r"\top" in above and _is_plain(token)}


@dataclass
class Spread:
    """Spreads "is no number" from the names that show it to those that are added or equated to them."""

    numbers: set[Key]
    found: set[Key] = field(default_factory=set)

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
        for position, (token, above) in enumerate(every := factors(term), 1):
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
        for every in filter(None, map(factors, split(tokens, "+", "-", "=", ":="))):
            last = every[-1][0]
            if len(every) > 1 and any(self._factor(token) != NUMBER for token, _ in every):
                continue
            if last.text in (*BRACKETS, MEAN):
                self._force(last.parts[-1])
            elif _is_plain(last) and key(last) not in self.numbers and letter_of(last.text) not in SCALARS:
                self.found.add(key(last))


def _number_places(token: Token) -> Iterator[Token]:
    """What stands bare in an exponent, a denominator or an index."""
    if token.text in ("^", r"\frac") and token.parts and not any(r"\top" in spell([each]) for each in token.parts[-1]):
        yield from (
            token.parts[-1]
            if all(each.text not in ("d", r"\partial", r"\mathrm{d}") for each in token.parts[-1])
            else ()
        )
    elif is_quantity(token):
        yield from token.parts[0]


def arrays_of(formulas: list[Formula], stated: set[Key], *, speaks_of_matrices: bool) -> set[Key]:
    """On a page that uses bold letters, they are the arrays."""
    tokens = [token for formula in formulas for token in walk(formula)]
    turned = transposed(formulas)
    bold = {key(token) for token in tokens if _is_plain(token) and is_bold(token.text)}
    numbers = {key(place) for token in tokens for place in _number_places(token) if is_quantity(place)} - turned
    spread = Spread(numbers, stated | turned | bold)
    for formula in [] if bold else formulas * 3:
        inside = list(walk(formula))
        capitals = {key(each) for each in inside if _is_plain(each) and is_capital(each.text)} - numbers
        shown = any(each.text in OF_MATRICES or (_is_plain(each) and key(each) in spread.found) for each in inside)
        if shown or (speaks_of_matrices and "^{-1}" in spell(formula)):
            spread.found |= {each for each in capitals if letter_of(each.text) not in SCALARS}
        for part in descend(formula) if spread.found else ():
            spread.extent(part)
    return spread.found
