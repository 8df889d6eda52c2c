"""Spellings that a strict page would have to change, and that an audit takes as they are meant."""

import re
from dataclasses import dataclass, replace

from kenzan.syntax.names import TRANSPOSES
from kenzan.syntax.spelling import WORDS
from kenzan.syntax.tokens import Token, Tokens, spell

RUN_TOGETHER = re.compile(r"(?:Var|Cov|Tr|tr|det|log|ln|exp|Pr|KL|Gam|Beta|Bern|Bin|Dir|Poi)$")
GRAM = re.compile(r"([A-Z]|\\boldsymbol\{\\?\w+\})'\1")
SIGMA_SUM = re.compile(r"\\(Sigma|Pi)(_\{[a-z]=|(_\{[a-z]\})? ?\(?[a-zA-Z]_\{[ijkn]\})")
SIGMA_MATRIX = re.compile(r"\\Sigma(_\{\w+\})?\^\{-1\}|\\top")
OPERATORS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
UPRIGHT = {**WORDS, **{word: rf"\mathrm{{{word}}}" for word in ("Var", "Cov", "tr", "erf")}}


@dataclass(frozen=True)
class Habits:
    primes: bool  # whoever writes X'X means the transpose
    sigmas: bool  # \Sigma and \Pi stand for \sum and \prod


def habits_of(formulas: list[Tokens]) -> Habits:
    text = " ".join(map(spell, formulas))
    return Habits(bool(GRAM.search(text)), bool(SIGMA_SUM.search(text)) and not SIGMA_MATRIX.search(text))


def _may_be_matrix(token: Token) -> bool:
    if token.kind == "bracket":
        return any(each.text.isupper() or "bold" in each.text for each in token.inside)
    return token.text not in ("f", "g", r"\sigma", r"\phi", r"\Gamma")


def respelled(tokens: Tokens, habits: Habits) -> list[Token]:
    """`Var(X)` without its `\\mathrm`, `\\text{tr}`, and `A^T`."""
    found: list[Token] = []
    for token in tokens:
        if token.text == "_" and token.parts and [part.kind for part in token.inside] == ["text"]:
            label = token.inside[0]
            token = replace(token, parts=((replace(label, text=rf"\mathrm{{{label.text}}}", kind="name"),),))
        elif token.kind == "text" and token.text in UPRIGHT:
            token = replace(token, text=UPRIGHT[token.text], kind="name" if "{" in UPRIGHT[token.text] else "sign")
        elif token.text == "^" and token.parts and spell(token.inside) in ("T", *TRANSPOSES):
            token = replace(token, parts=((replace(token.inside[0], text=r"\top", kind="sign"),),))
        elif token.text == "'" and habits.primes and found and _may_be_matrix(found[-1]):
            token = replace(token, text="^", parts=((replace(token, text=r"\top"),),))
        elif token.text in OPERATORS and habits.sigmas:
            token = replace(token, text=OPERATORS[token.text], kind="sign")
        elif token.parts:
            token = replace(token, parts=tuple(tuple(respelled(part, habits)) for part in token.parts))
        if token.kind == "bracket":
            _join_word(found)
        found.append(token)
    return found


def _join_word(tokens: list[Token]) -> None:
    word = RUN_TOGETHER.search("".join(token.text if len(token.text) == 1 else " " for token in tokens[-4:]))
    if word and tokens[-1].end - tokens[-len(word[0])].offset == len(word[0]):
        text = UPRIGHT.get(word[0], rf"\mathrm{{{word[0]}}}")
        start = tokens[-len(word[0])].offset
        tokens[-len(word[0]) :] = [Token(text, start, tokens[-1].end, "name" if "{" in text else "sign")]
