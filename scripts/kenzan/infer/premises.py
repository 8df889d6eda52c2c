"""The author's equations as rules that put equals for equals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kenzan.infer.notes import Link
from kenzan.infer.quantities import (
    BRACKETS,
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
)
from kenzan.infer.spellings import Formula, bracket, sign, totals
from kenzan.syntax.tokens import SEPARATORS, Token, Tokens, spell, split, text_at, walk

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
        free = (token.text for token in walk(tuple(self.variables)))
        return frozenset(token.text for token in walk(self.pattern)).difference(free, BRACKETS, SEPARATORS)

    @cached_property
    def names(self) -> frozenset[Key]:
        return quantities((*self.pattern, *self.value))

    @property
    def sets_a_letter(self) -> bool:
        return self.defines and not any(self.pattern[0].parts)

    def apply(self, tokens: Formula) -> Formula:
        """The value's other letters mean what they mean where it is put, so d/dx sees their x."""
        is_name = self.defines and not is_moment(self.pattern[0])
        moves = is_name and key(self.pattern[0]) in (*bound(tokens), *map(key, coordinates(tokens)))
        return tokens if moves else self._apply(tokens)

    def _apply(self, tokens: Formula) -> Formula:
        found: list[Token] = []
        at, first = 0, self.pattern[0].text
        while at < len(tokens):
            token, values, end = tokens[at], Values(), at + len(self.pattern)
            may_start = token.text == first or (first in BRACKETS and token.text in BRACKETS)
            if may_start and self._matches(self.pattern, tokens[at:end], values) and self._fits(tokens, at, values):
                found.append(_enclosed(_put(self.value, {name: self._apply(each) for name, each in values.items()})))
                at = end
            else:
                found.append(self._within(token) if any(token.parts) else token)
                at += 1
        return tuple(found)

    def _within(self, token: Token) -> Token:
        parts = tuple(map(self._apply, token.parts))
        if parts == token.parts:
            return token
        return sign(token.text, *((parts[0], token.parts[1]) if is_derivative(token) else parts), kind=token.kind)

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

    def _fits(self, tokens: Formula, at: int, values: Values) -> bool:
        """Whether the match is a part of the formula, and no mere run of its tokens: `a + b` is none of `a + b^2`."""
        if any(bound(self.value) & quantities(value) for value in values.values()):
            return False
        if len(self.pattern) == 1 and not is_derivative(self.pattern[0]):
            return True
        before, after = text_at(tokens, at - 1), text_at(tokens, at + len(self.pattern))
        signs = {token.text for token in self.pattern if token.kind == "sign" and not token.parts}
        if signs & {"+", "-"}:
            return before in BETWEEN_TERMS and before != "-" and after in BETWEEN_TERMS
        if signs & {r"\sum", r"\prod"}:
            return after in BETWEEN_TERMS
        return after not in POSTFIX and before not in ("/", r"\log", r"\exp")


def _enclosed(value: Formula) -> Token:
    return value[0] if len(value) == 1 else bracket(value)


def _put(tokens: Formula, values: Values) -> Formula:
    def put(token: Token) -> Token:
        if token in values:
            return _enclosed(values[token])
        return sign(token.text, *(_put(part, values) for part in token.parts), kind=token.kind)

    return values[tokens[0]] if len(tokens) == 1 and tokens[0] in values else tuple(map(put, tokens))


def contains(tokens: Formula, pattern: Formula) -> bool:
    rule = Rule(pattern, ())
    return rule.texts <= {token.text for token in walk(tokens)} and rule.apply(tokens) != tokens


def is_near(link: Link, premise: Link) -> bool:
    """Cited, or in the prose next to the row's display, or in that display."""
    named = not {*link.cited, *link.mentioned}.isdisjoint(premise.labels)
    return named or link.around[0] <= premise.offset < link.around[1]


def _may_use(link: Link, premise: Link) -> bool:
    """Never the row itself, its consequences, or the result that its chain is on its way to."""
    if premise.chain == link.chain:
        return premise.first and not link.first and contains((*link.left, sign("="), *link.right), premise.head)
    if premise.head == link.head or (link.first and premise.right == link.head):
        return link.first and premise.offset < link.offset and premise.right != link.right
    return premise.offset < link.offset or (premise.first and premise.offset < link.reach)


def rules_for(link: Link, premises: tuple[Link, ...], indices: tuple[Key, ...]) -> list[Rule]:
    """The likeliest first."""

    def distance(premise: Link) -> tuple[bool, bool, int]:
        return not is_near(link, premise), premise.offset > link.around[1], abs(link.offset - premise.offset)

    found: list[Rule] = []
    for premise in sorted((premise for premise in premises if _may_use(link, premise)), key=distance):
        rules = _rules_of(premise, frozenset(indices))
        if not {*premise.conditions} <= {*link.conditions}:  # then it serves only as a definition
            rules = tuple(rule for rule in rules if rule.defines and rule.pattern == premise.head)
        found += [rule for rule in rules if premise.offset < link.offset or len(rule.pattern) <= 2]
    return found


@lru_cache(maxsize=4096)
def _rules_of(premise: Link, indices: frozenset[Key]) -> tuple[Rule, ...]:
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


def members(tokens: Tokens, below: Formula) -> list[Token]:
    """The x_i among the tokens, for the i below a sum."""
    return list(dict.fromkeys(each for each in walk(tokens) if is_quantity(each) and each.parts == (below[:1], ())))


def sample_means(row: Formula) -> Iterator[Rule]:
    """Beside a sum or product of x_i from 1 to n, \\bar{x} is their mean."""
    for below, above, rest in totals(row):
        for member in members(rest, below) if above and spell(below[1:]) == "=1" else ():
            mean = sign(r"\frac", [sign(r"\sum"), sign("_", below), sign("^", above), member], above)
            yield Rule((quantity(rf"\bar{{{member.text}}}"),), (mean,))
