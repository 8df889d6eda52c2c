"""A name with its scripts and arguments as one token, so that an equation can be put into a row as it was written.

A quantity's text is its letter with every label, and its two parts are its indices and its arguments.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kenzan.core.template import SLOT
from kenzan.core.vocabulary import FUNCTIONS
from kenzan.infer.spellings import Formula, interleaved, sign
from kenzan.infer.usage import Usage
from kenzan.meaning.chance.distributions import BY_WORD, word_of
from kenzan.syntax.names import Name, is_name, read_name
from kenzan.syntax.tokens import SEPARATORS, Token, Tokens, descend, spell, split, walk

MOMENTS = MEAN, VARIANCE, COVARIANCE = r"\mathbb{E}", r"\mathrm{Var}", r"\mathrm{Cov}"
PLAIN_MOMENTS = {"E": MEAN, r"\boldsymbol{E}": MEAN, "V": VARIANCE}
DENSITIES = ("p", "q", "P", r"\mathrm{P}", r"\mathrm{Pr}", r"\mathbb{P}", r"\Pr")
DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")
IDENTITIES = ("I", r"\boldsymbol{I}")
CONSTANTS = ("e", r"\mathrm{e}", r"\pi")
ORDERS = ("o", "O", r"\mathcal{O}", "o_{p}", "O_{p}", "o_{P}", "O_{P}")
SPECIAL_FUNCTIONS = (r"\Gamma", r"\psi", *ORDERS)
KNOWN_WORDS = (r"\mathrm{KL}", r"\mathrm{diag}", r"\mathrm{B}", r"\mathbb{1}", *SPECIAL_FUNCTIONS)
BINDING = (r"\sum", r"\prod", r"\lim", r"\max", r"\min", r"\sup", r"\inf")
LETTER = re.compile(r"\{*(?:\\(?:hat|bar|tilde|boldsymbol|vec)\{)*(\\[a-zA-Z]+(?:\{\w+\})?|.)")
BRACKETS = ("( )", "[ ]", r"\{ \}")


class Key(NamedTuple):
    """What tells one quantity from another: M, M_i and M(t) are three."""

    text: str
    indices: int = 0
    arguments: int = 0


def letter_of(text: str) -> str:
    """The letter under a name's accents and scripts."""
    match = LETTER.match(text)
    return match[1] if match else text


def quantity(text: str, indices: Tokens = (), arguments: Tokens = ()) -> Token:
    return sign(text, indices, arguments, kind="quantity")


def is_quantity(token: Token) -> bool:
    return token.kind == "quantity"


def is_call(token: Token) -> bool:
    return is_quantity(token) and bool(token.parts[1])


def is_moment(token: Token) -> bool:
    return is_call(token) and token.text in MOMENTS


def is_density(token: Token) -> bool:
    return is_call(token) and token.text in DENSITIES


def key(token: Token) -> Key:
    if not any(token.parts):
        return Key(token.text)
    indices, arguments = (len(split(part, *SEPARATORS)) if part else 0 for part in token.parts)
    if is_density(token):
        variables = "".join(each.text for each in token.parts[1] if is_quantity(each) or each.text in SEPARATORS)
        return Key(f"{token.text}_{{{variables.replace(SEPARATORS[2], '|')}}}", indices, arguments)
    return Key(token.text, indices, arguments)


def is_distribution(token: Token) -> bool:
    return is_call(token) and word_of(token) in BY_WORD and any(each.text in SEPARATORS[1:] for each in token.parts[1])


def is_known(token: Token) -> bool:
    """Whether the reader has a meaning of its own for it."""
    name = key(token)
    if not is_call(token):
        return (name.text in CONSTANTS and not name.indices) or name == Key(r"\delta", 2)
    return is_distribution(token) or is_moment(token) or token.text in KNOWN_WORDS or name == Key("B", 0, 2)


def neighbours(tokens: Tokens) -> Iterator[tuple[Token, Token]]:
    return (pair for part in descend(tokens) for pair in pairwise(part))


def bound_by_integrals(tokens: Tokens) -> list[Token]:
    integrals = (part for part in descend(tokens) if any(token.text.endswith("int") for token in part))
    pairs = (pair for part in integrals for pair in pairwise(part))
    return [name for before, name in pairs if before.text in DIFFERENTIALS and is_quantity(name)]


@lru_cache(maxsize=4096)
def bound(tokens: Formula) -> frozenset[Key]:
    """The variables of its sums, limits and integrals, and of its means under a density that is written out."""
    scripts = (below for token, below in neighbours(tokens) if token.text in BINDING and below.text == "_")
    found = [name for below in scripts for name in below.inside[:1]]
    densities = (each for token in walk(tokens) if is_moment(token) for each in token.parts[0] if is_density(each))
    found += [name for density in densities for name in split(density.parts[1], r"\mid")[0]]
    return frozenset(key(token) for token in (*found, *bound_by_integrals(tokens)) if is_quantity(token))


def is_derivative(token: Token) -> bool:
    return token.text == r"\frac" and all(part and part[0].text in DIFFERENTIALS for part in token.parts)


def coordinates(tokens: Tokens) -> list[Token]:
    """What it differentiates by."""
    return [each for token in walk(tokens) if is_derivative(token) for each in token.parts[1] if is_quantity(each)]


def variables(tokens: Tokens) -> list[Token]:
    """What it integrates or differentiates by."""
    return [*bound_by_integrals(tokens), *coordinates(tokens)]


@lru_cache(maxsize=4096)
def quantities(tokens: Formula) -> frozenset[Key]:
    """Its free variables, families and functions."""
    found = (token for token in walk(tokens) if is_quantity(token) and not is_known(token))
    return frozenset(key(token) for token in found if token.text not in IDENTITIES) - bound(tokens)


def flattened(tokens: Tokens) -> Formula:
    """Each quantity as the name, subscript and bracket that the reader expects."""
    found: list[Token] = []
    for token in tokens:
        parts = tuple(map(flattened, token.parts))
        if not is_quantity(token):
            found.append(sign(token.text, *parts, kind=token.kind) if parts else token)
            continue
        text = token.text.rstrip("'")
        found += [sign(text, kind="sign" if text == r"\Pr" else "name"), *map(sign, token.text[len(text) :])]
        if parts[0]:
            found.append(sign("_", parts[0]))
        if parts[1]:
            found.append(sign("[ ]" if text in MOMENTS else "( )", parts[1], kind="bracket"))
    return tuple(found)


def grouped(tokens: Tokens, usage: Usage) -> Formula:
    """The tokens with a quantity for each name, and a dot before each bracket that is a factor."""
    found: list[Token] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        differential = token.text in DIFFERENTIALS and (token.text != "d" or "d" not in usage.bare | usage.indices)
        if differential or token.text in FUNCTIONS or not (is_name(token) or token.text == r"\Pr"):
            found.append(sign(token.text, *(grouped(part, usage) for part in token.parts), kind=token.kind))
            at += 1
            continue
        name, at = read_name(tokens, at)
        whole, taken = _quantity(name, tokens[at : at + 3], usage)
        power = [each for each in tokens[at : at + taken - 1] if spell(each.inside) != "-1"]  # else an inverse function
        found += [whole, *grouped([*name.rest, *power], usage)]
        at += taken
        if not taken and at < len(tokens) and tokens[at].text in BRACKETS:
            found.append(sign(r"\cdot"))
    return tuple(found)


def _quantity(name: Name, following: Tokens, usage: Usage) -> tuple[Token, int]:
    """The quantity, and how many of the following tokens it takes: its bracket, and a power before that."""
    power, bracket, after = [*following, sign(""), sign(""), sign("")][:3]
    powered = power.text == "^" and (usage.is_power_of_call(name, bracket) or name.base in MOMENTS)
    if not powered:
        bracket, after = power, bracket
    moment = _moment(name, bracket, usage)
    special = name.text() in SPECIAL_FUNCTIONS and bracket.text in BRACKETS
    text, indices = (moment, name.subscript) if moment else _labelled(name, usage)
    if not (moment or special or powered or usage.is_call(name, bracket, after)) or not bracket.parts:
        return quantity(text, grouped(indices, usage)), 0
    if powered and spell(power.inside) == "-1":
        text = f"{{{text}^{{-1}}}}"
    text = text.replace(r"\mathrm{p}", "p")
    arguments = bracket.inside if moment or text in DENSITIES else _without_keywords(bracket.inside)
    return quantity(text, grouped(indices, usage), grouped(arguments, usage)), 1 + powered


def _without_keywords(arguments: Tokens) -> Tokens:
    """In N(x | \\mu = 0, s), the name before `=` only says which argument this is."""
    found: list[Token] = []
    for token in arguments:
        starts = [at + 1 for at, each in enumerate(found) if each.text in SEPARATORS]
        found = found[: starts[-1]] if token.text == "=" and starts else [*found, token]
    return found


def _moment(name: Name, bracket: Token, usage: Usage) -> str:
    """E(X) is a mean, but E(w) may be an error function and V (X - Y) a product."""
    if bracket.text not in BRACKETS or name.base not in (*MOMENTS, *PLAIN_MOMENTS):
        return ""
    if name.base == COVARIANCE and len(split(bracket.inside, ",")) == 1:
        return VARIANCE
    if name.base in MOMENTS or bracket.text == "[ ]":
        return PLAIN_MOMENTS.get(name.base, name.base)
    capital = any(len(token.text) == 1 and token.text.isupper() for token in bracket.inside)
    return PLAIN_MOMENTS[name.base] if capital and (name.base != "V" or len(bracket.inside) == 1) else ""


def _labelled(name: Name, usage: Usage) -> tuple[str, Tokens]:
    """The letter with its labels, and its indices."""
    base = name.token.text if name.token.text == r"\Pr" else name.base
    if base in IDENTITIES and len(name.subscript) == 1 and name.subscript[0].kind == "name":
        return base, name.subscript
    cut = usage.subscript(name)
    indices, above = list(cut.indices), spell(name.superscript).replace(r"\cdot", "*")
    below = "" if indices and set(cut.text) <= {SLOT, ","} else cut.text.replace(SLOT, r"\circ")
    if spell(name.counter) in usage.indices:
        above, indices = r"(\circ)", [name.counter, *indices]
    text = base + (f"^{{{above}}}" if above else "") + (f"_{{{below}}}" if below else "")
    return (f"{{{text}}}" if indices and text != base else text) + "'" * name.primes, interleaved(indices, ",")
