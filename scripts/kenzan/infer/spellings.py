"""Spellings that a strict page would have to change, put as they are meant."""

import re
from dataclasses import dataclass, replace

from kenzan.syntax.brackets import nest
from kenzan.syntax.names import TRANSPOSES
from kenzan.syntax.tokens import Token, Tokens, spell, split

GRAM = re.compile(r"([A-Z]|\\boldsymbol\{\\?\w+\})'\1")
SIGMA_SUM = re.compile(r"\\(Sigma|Pi)(_\{[a-z]=|(_\{[a-z]\})? ?\(?[a-zA-Z]_\{[ijkn]\})")
SIGMA_MATRIX = re.compile(r"\\Sigma(_\{\w+\})?\^\{-1\}|\\top")
OPERATORS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}


def sign(text: str, *parts: Tokens, kind: str = "sign") -> Token:
    """A token with no place, so that equal formulas are equal lists."""
    return Token(text, 0, 0, kind, tuple(map(tuple, parts)))


def bracket(inside: Tokens, pair: str = "( )") -> Token:
    return sign(pair, inside, kind="bracket")


def interleaved(pieces: list[Tokens], separator: str) -> list[Token]:
    return [token for piece in pieces for token in (sign(separator), *piece)][1:]


@dataclass(frozen=True)
class Habits:
    primes: bool  # whoever writes X'X means the transpose
    sigmas: bool  # \Sigma and \Pi stand for \sum and \prod


def habits_of(formulas: list[Tokens]) -> Habits:
    text = " ".join(map(spell, formulas))
    return Habits(bool(GRAM.search(text)), bool(SIGMA_SUM.search(text)) and not SIGMA_MATRIX.search(text))


def respelled(tokens: Tokens, habits: Habits) -> list[Token]:
    """`A^T`, angle brackets, and the page's habits."""
    found: list[Token] = []
    for token in _reordered(tokens):
        if token.kind == "table":
            rows = (interleaved([nest(cell) for cell in split(row, "&")], "&") for row in token.parts)
            token = replace(token, parts=tuple(map(tuple, rows)))
        turned = token.text == "'" and habits.primes and found and _may_be_matrix(found[-1])
        if turned or (token.text == "^" and token.parts and spell(token.inside) in ("T", *TRANSPOSES)):
            token = sign("^", [sign(r"\top")])
        elif token.text == "_" and found and found[-1].text == "1" and len(token.inside) == 1:
            found[-1] = sign(r"\boldsymbol{1}", kind="name")
        elif token.text in OPERATORS and habits.sigmas:
            token = sign(OPERATORS[token.text])
        elif token.parts:
            token = replace(token, parts=tuple(tuple(respelled(part, habits)) for part in token.parts))
        found.append(token)
    return found


def _reordered(tokens: Tokens) -> list[Token]:
    """`\\langle x \\rangle_q` is `E_q[x]`, unless a comma makes it an inner product, and `{}^t A` is `A^T`."""
    found = list(tokens)
    for at in reversed(range(len(found))):
        if spell(found[at : at + 2]) in ("{}^{t}", r"{}^{\mathrm{t}}"):
            found[at : at + 3] = [*found[at + 2 : at + 3], sign("^", [sign(r"\top")])]
        elif found[at].text == r"\langle \rangle" and len(split(found[at].inside, ",")) == 1:
            below = [token for token in found[at + 1 : at + 2] if token.text == "_"]
            found[at : at + 1 + len(below)] = [
                sign(r"\mathbb{E}", kind="name"),
                *below,
                bracket(found[at].inside, "[ ]"),
            ]
    return found


def with_variable_named(tokens: Tokens, variable: Token) -> list[Token]:
    """`[F]_a^b` puts its ends in for the variable of the latest integral."""
    found = [
        replace(token, parts=tuple(tuple(with_variable_named(part, variable)) for part in token.parts))
        for token in tokens
    ]
    for at in (at for at, token in enumerate(found) if token.text == "[ ]" and variable.text in spell([token])):
        scripts = [token.text for token in found[at + 1 : at + 3]]
        if sorted(scripts) == ["^", "_"] and "=" not in spell([below := found[at + 1 + scripts.index("_")]]):
            found[at + 1 + scripts.index("_")] = sign("_", [variable, sign("="), *below.inside])
    return found


def _may_be_matrix(token: Token) -> bool:
    if token.kind == "bracket":
        return any(each.text.isupper() or "bold" in each.text for each in token.inside)
    return token.text not in ("f", "g", r"\sigma", r"\phi", r"\Gamma")
