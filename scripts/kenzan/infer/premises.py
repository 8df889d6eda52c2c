"""The author's equations as rules that put equals for equals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from kenzan.infer.notes import Link
from kenzan.infer.quantities import (
    BRACKETS,
    Formula,
    Key,
    bound,
    coordinates,
    is_density,
    is_derivative,
    is_moment,
    is_quantity,
    key,
    quantities,
    quantity,
    walk,
)
from kenzan.infer.spellings import bracket, sign
from kenzan.infer.usage import SEPARATORS
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

POSTFIX = ("^", "_", "!", "'")
BETWEEN_TERMS = ("+", "-", "=", ",", "&", ";", r"\mid", "")
Values = dict[Token, Formula]


@dataclass(frozen=True)
class Rule:
    pattern: Formula
    value: Formula
    variables: frozenset[Token] = frozenset()
    premise: Link | None = None  # None for a convention

    @property
    def defines(self) -> bool:
        return len(self.pattern) == 1 and is_quantity(self.pattern[0])

    @cached_property
    def texts(self) -> frozenset[str]:
        """What a formula must hold for the pattern to be in it."""
        return texts_in(self.pattern) - texts_in(tuple(self.variables)) - {*BRACKETS, *SEPARATORS}

    def apply(self, tokens: Formula) -> Formula:
        """The value's other letters mean what they mean where it is put, so d/dx sees their x."""
        if not self.texts <= texts_in(tokens):
            return tokens
        if self.defines and not is_moment(self.pattern[0]):
            moving = bound(tokens) | {key(each) for each in coordinates(tokens)}
            if key(self.pattern[0]) in moving:
                return tokens
        return self._apply(tokens)

    def _apply(self, tokens: Formula) -> Formula:
        found: list[Token] = []
        at, length = 0, len(self.pattern)
        while at < len(tokens):
            if (values := self._match_at(tokens, at)) is not None:
                found += _enclosed(_put(self.value, {name: self._apply(value) for name, value in values.items()}))
                at += length
                continue
            token = tokens[at]
            if any(token.parts) and (parts := tuple(map(self._apply, token.parts))) != token.parts:
                token = replace(token, parts=(parts[0], token.parts[1]) if is_derivative(token) else parts)
            found.append(token)
            at += 1
        return tuple(found)

    def _match_at(self, tokens: Formula, at: int) -> Values | None:
        first, values = self.pattern[0], Values()
        if tokens[at].text != first.text and first.text not in BRACKETS and first not in self.variables:
            return None
        matches = self._matches(self.pattern, tokens[at : at + len(self.pattern)], values)
        return values if matches and self._stands_apart(tokens, at, values) else None

    def _matches(self, pattern: Tokens, tokens: Tokens, values: Values) -> bool:
        if len(pattern) == 1 and pattern[0] in self.variables:
            return bool(tokens) and values.setdefault(pattern[0], tuple(tokens)) == tuple(tokens)
        return len(pattern) == len(tokens) and all(
            self._matches([one], [other], values) if one in self.variables else self._is_like(one, other, values)
            for one, other in zip(pattern, tokens, strict=True)
        )

    def _is_like(self, one: Token, other: Token, values: Values) -> bool:
        if len(one.parts) != len(other.parts) or not (one.text == other.text or {one.text, other.text} <= {*BRACKETS}):
            return False
        if is_density(one) and key(one) != key(other):
            return False
        pieces = [[piece for part in each.parts for piece in split(part, *SEPARATORS)] for each in (one, other)]
        return len(pieces[0]) == len(pieces[1]) and all(
            self._matches(a, b, values) for a, b in zip(*pieces, strict=True)
        )

    def _stands_apart(self, tokens: Formula, at: int, values: Values) -> bool:
        """Whether the match is a part of the formula, and no mere run of its tokens: `a + b` is none of `a + b^2`."""
        if any(bound(self.value) & quantities(value) for value in values.values()):
            return False
        if len(self.pattern) == 1 and not is_derivative(self.pattern[0]):
            return True
        before = tokens[at - 1].text if at else ""
        after = tokens[at + len(self.pattern)].text if at + len(self.pattern) < len(tokens) else ""
        signs = {token.text for token in self.pattern if token.kind == "sign" and not token.parts}
        if signs & {"+", "-"}:
            return before in BETWEEN_TERMS and before != "-" and after in BETWEEN_TERMS
        if signs & {r"\sum", r"\prod"}:
            return after in BETWEEN_TERMS
        return after not in POSTFIX and before not in ("/", r"\log", r"\exp")


@lru_cache(maxsize=4096)
def texts_in(tokens: Formula) -> frozenset[str]:
    return frozenset(token.text for token in walk(tokens))


def _enclosed(value: Formula) -> Formula:
    return value if len(value) == 1 else (bracket(value),)


def _put(tokens: Formula, values: Values) -> Formula:
    found: list[Token] = []
    for token in tokens:
        if token in values:
            found += values[token] if len(tokens) == 1 else _enclosed(values[token])
        else:
            found.append(replace(token, parts=tuple(_put(part, values) for part in token.parts)))
    return tuple(found)


@lru_cache(maxsize=4096)
def contains(tokens: Formula, pattern: Formula) -> bool:
    return Rule(pattern, ()).apply(tokens) != tokens


@lru_cache(maxsize=4096)
def rules_of(premise: Link, indices: frozenset[Key]) -> tuple[Rule, ...]:
    """An equation holds for every index, and for every argument of a function that the other side uses."""
    found = []
    for left in dict.fromkeys((premise.head, premise.left)):
        for pattern, value in ((left, premise.right), (premise.right, left)):
            whole = left == premise.head or len(pattern) == 1 or len(value) == 1
            if not (whole and pattern and value and quantities(pattern)) or contains(value, pattern):
                continue
            families = (token for token in walk(pattern) if is_quantity(token))
            general = {each for token in families for each in walk(token.parts[0]) if is_quantity(each)}
            general = {each for each in general if key(each) in indices - bound(pattern)}
            if len(pattern) == 1 and is_quantity(pattern[0]) and not (is_moment(pattern[0]) or is_density(pattern[0])):
                letters = (piece[0] for piece in split(pattern[0].parts[1], *SEPARATORS) if len(piece) == 1)
                general |= {each for each in letters if is_quantity(each) and key(each) in quantities(value)}
            found.append(Rule(pattern, value, frozenset(general), premise))
    return tuple(found)


def sample_means(row: Formula) -> Iterator[Rule]:
    """Beside a sum or product of x_i from 1 to n, \\bar{x} is their mean."""
    for tokens in descend(row):
        for total, below, above in zip(tokens, tokens[1:], tokens[2:], strict=False):
            ranged = total.text in (r"\sum", r"\prod") and (below.text, above.text) == ("_", "^")
            if not ranged or spell(below.inside[1:]) != "=1":
                continue
            for element in dict.fromkeys(filter(is_quantity, walk(tokens))):
                if element.parts == (below.inside[:1], ()):
                    mean = sign(r"\frac", [sign(r"\sum"), below, above, element], above.inside)
                    yield Rule((quantity(rf"\bar{{{element.text}}}"),), (mean,))
