"""What an author may well leave unsaid. A row that holds under any of it is not called false."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, takewhile

from kenzan.core.problem import Problem
from kenzan.core.vocabulary import FUNCTIONS
from kenzan.engine.refute.search import Search, glance
from kenzan.infer.derive import ZERO, Derivation, State
from kenzan.infer.premises import POSTFIX, Rule
from kenzan.infer.quantities import (
    Formula,
    Key,
    changed,
    is_density,
    is_distribution,
    is_quantity,
    key,
    quantities,
    quantity,
    walk,
)
from kenzan.infer.ranges import Generous
from kenzan.infer.readings import Claim, Reading, readings
from kenzan.infer.spellings import bracket, interleaved, sign
from kenzan.infer.usage import SEPARATORS
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

MOST_ORDERED = 3  # letters


def holds(derivation: Derivation, claim: Claim, ways: list[Reading]) -> bool:
    problems = (posed.problem for _, posed in derivation.posings(claim, ways))
    return any(problem and glance(problem) and _survives(problem) for problem in problems)


def _survives(problem: Problem) -> bool:
    """One model may agree by chance, as a sum of one term often does."""
    search = Search(problem)
    search.quickly()
    return not search.counterexample


def is_excused(state: State, derivation: Derivation) -> bool:
    claim = state.claim
    if state.constraint:  # in narrower ranges an equation has so few solutions that most rows hold
        return holds(derivation, claim, [Reading(generous=Generous.POSITIVE)])
    ways = [
        replace(way, generous=each) for way in readings(claim, derivation.kinds) if not way.sizing for each in Generous
    ]
    ways += [
        Reading(independent=True),
        Reading(independent=True, fewest=True),
        Reading(numbers=True),
        Reading(symmetric=True),
    ]
    if holds(derivation, claim, ways):
        return True
    unsaid = (*_two_valued(claim), *_totals(claim), *_orderings(claim))
    others = [replace(claim, conditions=(*claim.conditions, each)) for each in unsaid]
    others += [replace(claim, left=how(claim.left), right=how(claim.right)) for how in (_independent, _tight)]
    return any(holds(derivation, each, [Reading()]) for each in (*_other_conventions(claim), *others) if each != claim)


def _independent(side: Formula) -> Formula:
    """With each density as the product of its variables' own. What any independence gives, this gives too."""

    def factored(token: Token) -> Token:
        if not is_density(token):
            return token
        return bracket([quantity(token.text, (), each) for each in split(split(token.parts[1], r"\mid")[0], ",")])

    return changed(side, factored)


def _tight(side: Tokens) -> Formula:
    """With `\\ln x e^x` as `(\\ln x) e^x`, and each product over its first factor alone."""
    found = [replace(token, parts=tuple(map(_tight, token.parts))) for token in side]
    for at in reversed(range(len(found) - 2)):
        if found[at].text in FUNCTIONS and is_quantity(found[at + 1]) and is_quantity(found[at + 2]):
            found[at : at + 2] = [bracket(found[at : at + 2])]
        elif found[at].text == r"\prod":
            end = _past_scripts(found, at + 1)
            end = _past_scripts(found, end + 1 + any(token.text in FUNCTIONS for token in found[end : end + 1]))
            found[at:end] = [bracket(found[at:end])]
    return tuple(found)


def _past_scripts(tokens: Tokens, at: int) -> int:
    return at + len([*takewhile(lambda token: token.text in POSTFIX, tokens[at:])])


def _orderings(claim: Claim) -> Iterator[Formula]:
    """Beside a density that has ends, the prose may say on which side of them a letter lies."""
    letters = [quantity(name.text) for name in sorted(quantities(claim.tokens)) if name == Key(name.text)]
    if any(map(is_distribution, walk(claim.tokens))) and 1 < len(letters) <= MOST_ORDERED:
        yield from (tuple(interleaved([[each] for each in order], "<")) for order in permutations(letters))


def _other_conventions(claim: Claim) -> Iterator[Claim]:
    """A distribution's last parameter may be a deviation for our variance, or a scale for our rate."""
    for call in dict.fromkeys(filter(is_distribution, walk(claim.tokens))):
        start = max(at for at, token in enumerate(call.parts[1]) if token.text in SEPARATORS) + 1
        for power in ("2", "-1") if len(call.parts[1]) == start + 1 else ():
            arguments = (
                *call.parts[1],
                sign("^", [sign(each, kind="number" if each != "-" else "sign") for each in power]),
            )
            rule = Rule((call,), (quantity(call.text, call.parts[0], arguments),))
            yield replace(claim, left=rule.apply(claim.left), right=rule.apply(claim.right))


def _two_valued(claim: Claim) -> Iterator[Formula]:
    """An exponent may be an indicator, as the x of p^x (1 - p)^{1-x}."""
    exponents = (token.inside for token in walk(claim.tokens) if token.text == "^")
    names = (each[-1] for each in exponents if spell(each[:-1]) == "1-" and is_quantity(each[-1]))
    values = sign(r"\{ \}", [*ZERO, sign(","), sign("1", kind="number")], kind="bracket")
    return ((name, sign(r"\in"), values) for name in dict.fromkeys(names))


def _totals(claim: Claim) -> Iterator[Formula]:
    """A family may add up to one, to zero, or to one of the row's letters, as counts add up to n."""
    letters = [(quantity(name.text),) for name in sorted(quantities(claim.tokens)) if name == Key(name.text)]
    totals: dict[Key, Formula] = {}
    for tokens in descend(claim.tokens):
        for at in (at for at, token in enumerate(tokens[:-1]) if token.text == r"\sum" and tokens[at + 1].parts):
            operator = tuple(token for token in tokens[at : at + 3] if token.text in (r"\sum", "_", "^"))
            if any(token.text == r"\ne" for token in tokens[at + 1].inside):
                operator = (tokens[at], sign("_", tokens[at + 1].inside[:1]))
            for element in filter(is_quantity, walk(tokens[at:])):
                if element.parts == (tokens[at + 1].inside[:1], ()):
                    totals.setdefault(key(element), (*operator, element))
    for total in totals.values():
        yield from ((*total, sign("="), *value) for value in (ZERO, (sign("1", kind="number"),), *letters))
