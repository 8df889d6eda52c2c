"""Build and rewrite tokens, and put the spellings that a strict page would have to change as they are meant."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import TRANSPOSES
from kenzan.syntax.tokens import Token, Tokens, descend, rewritten, scripts_at, spell, split

Formula = tuple[Token, ...]
GRAM = re.compile(r"([A-Z]|\\boldsymbol\{\\?\w+\})'\1")
SIGMA_SUM = re.compile(r"\\(Sigma|Pi)(_\{[a-z]=|(_\{[a-z]\})? ?\(?[a-zA-Z]_\{[ijkn]\})")
SIGMA_MATRIX = re.compile(r"\\Sigma(_\{\w+\})?\^\{-1\}|\\top")
OPERATORS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}


def sign(text: str, *parts: Tokens, kind: str = "sign") -> Token:
    """A token with no place, so that equal formulas are equal lists."""
    return Token(text, 0, 0, kind, tuple(map(tuple, parts)))


def number(value: int) -> Token:
    return sign(str(value), kind="number")


def bracket(inside: Tokens, pair: str = "( )") -> Token:
    return sign(pair, inside, kind="bracket")


ZERO, ONE, TRANSPOSED = (number(0),), (number(1),), sign("^", [sign(r"\top")])


def interleaved(pieces: Iterable[Tokens], separator: str) -> list[Token]:
    return [token for piece in pieces for token in (sign(separator), *piece)][1:]


def in_each_list(tokens: Tokens, rewrite: Callable[[list[Token]], Tokens]) -> Formula:
    """Rewrite these tokens and every list inside them, from the inside out."""

    def within(token: Token) -> Token:
        return sign(token.text, *(rewrite(list(part)) for part in token.parts), kind=token.kind)

    return tuple(rewrite(list(rewritten(tokens, within))))


def totals(tokens: Tokens) -> Iterator[tuple[Formula, Formula, Tokens]]:
    """For each sum and product, what stands below it and above it, and the tokens from its sign on."""
    for part in descend(tokens):
        for at in (at for at, token in enumerate(part) if token.text in (r"\sum", r"\prod")):
            below, above, _ = scripts_at(part, at + 1)
            yield tuple(below), tuple(above), part[at:]


@dataclass(frozen=True)
class Habits:
    primes: bool  # whoever writes X'X means the transpose
    sigmas: bool  # \Sigma and \Pi stand for \sum and \prod


def habits_of(formulas: list[Tokens]) -> Habits:
    text = " ".join(map(spell, formulas))
    return Habits(bool(GRAM.search(text)), bool(SIGMA_SUM.search(text)) and not SIGMA_MATRIX.search(text))


def respelled(tokens: Tokens, habits: Habits) -> list[Token]:
    """`A^T`, angle brackets, and the page's habits. A relation keeps its place."""
    found: list[Token] = []
    for token in _reordered(tokens):
        before = found[-1] if found else sign("")
        is_primed = token.text == "'" and habits.primes and _may_be_matrix(before)
        if is_primed or (token.text == "^" and token.parts and spell(token.inside) in ("T", *TRANSPOSES)):
            token = TRANSPOSED
        elif token.text == "_" and before.text == "1" and len(token.inside) == 1:
            found[-1] = sign(r"\boldsymbol{1}", kind="name")
        elif token.text in OPERATORS and habits.sigmas:
            token = sign(OPERATORS[token.text])
        elif token.kind == "table":
            rows = (interleaved(map(nest, split(row, "&")), "&") for row in token.parts)
            token = sign(token.text, *(respelled(row, habits) for row in rows), kind="table")
        elif token.parts and not is_relation(token):
            token = sign(token.text, *(respelled(part, habits) for part in token.parts), kind=token.kind)
        found.append(token)
    return found


def _reordered(tokens: Tokens) -> list[Token]:
    """`\\langle x \\rangle_q` is `E_q[x]`, unless a comma makes it an inner product, and `{}^t A` is `A^T`."""
    found = list(tokens)
    for at, token in reversed(list(enumerate(tokens))):
        if token.text == "{}" and spell(found[at + 1 : at + 2]) in ("^{t}", r"^{\mathrm{t}}"):
            found[at : at + 3] = [*found[at + 2 : at + 3], TRANSPOSED]
        elif token.text == r"\langle \rangle" and len(split(token.inside, ",")) == 1:
            below = [each for each in found[at + 1 : at + 2] if each.text == "_"]
            found[at : at + 1 + len(below)] = [sign(r"\mathbb{E}", kind="name"), *below, bracket(token.inside, "[ ]")]
    return found


def _may_be_matrix(token: Token) -> bool:
    if token.kind == "bracket":
        return any(each.text.isupper() or "bold" in each.text for each in token.inside)
    return token.text not in ("", "f", "g", r"\sigma", r"\phi", r"\Gamma")
