"""What an author may well leave unsaid. A row that holds under any of it is not called false."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from kenzan.core.problem import Problem
from kenzan.core.vocabulary import FUNCTIONS
from kenzan.engine.refute.search import Search, glance
from kenzan.infer.derive import Derivation, State
from kenzan.infer.premises import POSTFIX, Rule, members
from kenzan.infer.quantities import (
    DIFFERENTIALS,
    IDENTITIES,
    MEAN,
    ORDERS,
    Key,
    is_density,
    is_distribution,
    is_moment,
    is_quantity,
    key,
    neighbours,
    quantity,
)
from kenzan.infer.ranges import Generous
from kenzan.infer.readings import Claim, Reading, readings
from kenzan.infer.spellings import (
    ONE,
    ZERO,
    Formula,
    bracket,
    in_each_list,
    interleaved,
    number,
    sign,
    totals,
)
from kenzan.syntax.tokens import SEPARATORS, Token, Tokens, rewritten, spell, split

MOST_ORDERED = 3  # letters
NARROWER = (
    Reading(independent=True),
    Reading(independent=True, fewest=True),
    Reading(numbers=True),
    Reading(symmetric=True),
)


def is_loose(row: Claim) -> bool:
    """Whether `=` may set a condition, or hold only up to rounding or an order, or with a letter in two senses."""
    indices = {each for token in filter(is_quantity, row.parts) for each in token.parts[0]}
    pairs = list(neighbours(row.tokens))
    left, right = ({*map(tuple, split(side, "+", "-"))} for side in (row.left, row.right))
    return (
        any(side == ZERO or _is_identity(side) for side in (row.left, row.right))
        or right < left  # whole terms go when the prose has said that they vanish
        or any(map(_is_vague, row.parts))
        or (Key("i") in row.names and quantity("i") not in indices)  # the imaginary unit
        or any(token.text in DIFFERENTIALS and following in indices for token, following in pairs)
        or any(token.text == r"\int" and following.text not in "_^" for token, following in pairs)
    )


def _is_identity(side: Tokens) -> bool:
    """Or one of its entries: the row then says that something is orthogonal."""
    return len(side) == 1 and side[0].text in (*IDENTITIES, r"\delta") and key(side[0]).indices == 2


def _is_vague(token: Token) -> bool:
    """A decimal, an order, cases, a constant, or the E_x of `E_x y^2`, whose reach cannot be seen."""
    is_decimal = token.kind == "number" and "." in token.text
    is_bare_mean = is_quantity(token) and not is_moment(token) and token.text.lstrip("{").startswith(("E_", MEAN))
    return is_decimal or is_bare_mean or token.text in (*ORDERS, "cases") or "const" in token.text.lower()


def holds(derivation: Derivation, claim: Claim, *ways: Reading) -> bool:
    problems = (posed.problem for posed in derivation.posings(claim, ways or [Reading()]))
    return any(problem and glance(problem) and _survives(problem) for problem in problems)


def _survives(problem: Problem) -> bool:
    """One model may agree by chance, as a sum of one term often does."""
    search = Search(problem)
    search.quickly()
    return not search.counterexample


def is_excused(state: State, derivation: Derivation) -> bool:
    claim = state.claim
    if state.constraint:  # in narrower ranges an equation has so few solutions that most rows hold
        return holds(derivation, claim, Reading(generous=Generous.POSITIVE))
    ways = [way for way in readings(claim, derivation.kinds) if not way.sizing]
    if holds(derivation, claim, *(replace(way, generous=each) for way in ways for each in Generous), *NARROWER):
        return True
    others = [*_other_conventions(claim), *map(claim.given, _unsaid(claim))]
    others.append(claim.changed(lambda side: rewritten(side, _factored)))
    others.append(claim.changed(lambda side: in_each_list(side, _tight)))
    return any(holds(derivation, each) for each in others if each != claim)


def _factored(token: Token) -> Token:
    """A density as the product of its variables' own. What any independence gives, this gives too."""
    if not is_density(token):
        return token
    return bracket([quantity(token.text, (), each) for each in split(split(token.parts[1], r"\mid")[0], ",")])


def _tight(tokens: list[Token]) -> Tokens:
    """With `\\ln x e^x` as `(\\ln x) e^x`, and each product over its first factor alone."""
    for at in reversed(range(len(tokens) - 2)):
        if tokens[at].text in FUNCTIONS and is_quantity(tokens[at + 1]) and is_quantity(tokens[at + 2]):
            tokens[at : at + 2] = [bracket(tokens[at : at + 2])]
        elif tokens[at].text == r"\prod":
            factors = [end for end in range(at + 1, len(tokens)) if tokens[end].text not in (*POSTFIX, *FUNCTIONS)]
            end = factors[1] if len(factors) > 1 else len(tokens)
            tokens[at:end] = [bracket(tokens[at:end])]
    return tokens


def _other_conventions(claim: Claim) -> Iterator[Claim]:
    """A distribution's last parameter may be a deviation for our variance, or a scale for our rate."""
    for call in dict.fromkeys(filter(is_distribution, claim.parts)):
        for power in ([number(2)], [sign("-"), *ONE]) if call.parts[1][-2:][0].text in SEPARATORS else ():
            meant = quantity(call.text, call.parts[0], (*call.parts[1], sign("^", power)))
            yield claim.changed(Rule((call,), (meant,)).apply)


def _unsaid(claim: Claim) -> Iterator[Formula]:
    letters = [(quantity(name.text),) for name in sorted(claim.names) if name == Key(name.text)]
    # An exponent may be an indicator, as the x of p^x (1 - p)^{1-x}.
    exponents = (token.inside for token in claim.parts if token.text == "^")
    for name in dict.fromkeys(each[-1] for each in exponents if spell(each[:-1]) == "1-" and is_quantity(each[-1])):
        yield name, sign(r"\in"), bracket([*ZERO, sign(","), *ONE], r"\{ \}")
    # A family may add up to one, to zero, or to one of the row's letters, as counts add up to n.
    sums: dict[Key, Formula] = {}
    for below, above, rest in totals(claim.tokens):
        ends = [sign("_", below), sign("^", above)] if above else [sign("_", below)]
        ends = [sign("_", below[:1])] if sign(r"\ne") in below else ends
        for member in members(rest, below) if rest[0].text == r"\sum" else ():
            sums.setdefault(key(member), (rest[0], *ends, member))
    yield from ((*total, sign("="), *value) for total in sums.values() for value in (ZERO, ONE, *letters))
    # Beside a density that has ends, the prose may say on which side of them a letter lies.
    if any(map(is_distribution, claim.parts)) and 1 < len(letters) <= MOST_ORDERED:
        yield from (tuple(interleaved(order, "<")) for order in permutations(letters))
