"""Decide whether a row that does not follow is false, or rests on something that the page says only in words.

Sides that differ are no evidence: the row may be a condition, a special case, or use an unwritten property. It takes
sides that speak of the same quantities and leave no room for that, or one small edit that makes the row true.
"""

from collections.abc import Iterator
from dataclasses import replace

from kenzan.core.problem import Problem
from kenzan.core.verdict import Outcome, Verdict
from kenzan.engine import judge
from kenzan.infer.arrays import letter_of
from kenzan.infer.derive import ZERO, Derivation, State, holds_fixed, is_near
from kenzan.infer.excuses import holds, is_excused
from kenzan.infer.notes import Link
from kenzan.infer.premises import Rule, contains
from kenzan.infer.quantities import (
    DIFFERENTIALS,
    IDENTITIES,
    MEAN,
    ORDERS,
    Formula,
    Key,
    bound,
    is_call,
    is_density,
    is_distribution,
    is_known,
    is_moment,
    is_quantity,
    key,
    neighbours,
    quantities,
    quantity,
    walk,
)
from kenzan.infer.readings import SIZE_LETTERS, Claim, Reading, readings
from kenzan.infer.shorthand import with_dependence
from kenzan.syntax.tokens import Token, Tokens, split

# In a small equation some edit always helps, so each kind of evidence needs a size, in nodes of the claim.
SMALLEST, SMALLEST_OPENING = 14, 20
MOST_STRAYS = 2  # a slip brings in one name and may lose another
MOST_UNSETTLED = 3  # with more substitutions left undecided, one of them may be the author's
MOST_PREMISES = 2  # each may have been stated for another case
ACCENTS = (r"\bar", r"\hat", r"\tilde")


def suspects(derivation: Derivation, premises: tuple[Link, ...]) -> list[State]:
    """The false states that could be evidence, the most direct first."""
    link = derivation.link
    if link.sign != "=" or link.defines or _is_loose(Claim(link.left, "=", link.right).tokens):
        return []
    found = [
        state
        for state in derivation.failed
        if (link.first or not state.constraint)
        and (state.constraint or len(_strays(state, derivation)) <= MOST_STRAYS)
        and with_dependence(state.claim.tokens) == state.claim.tokens  # or else what depends on what is a guess
        and len(state.premises) <= MOST_PREMISES
        and all(premise.section == link.section for premise in state.premises)
        and set(link.cited) <= {label for premise in state.premises for label in premise.labels}
    ]
    found.sort(key=lambda state: (len(_strays(state, derivation)), len(state.used)))
    direct = [state for state in found if _is_direct(state, link, premises)]
    others = [state for state in found if state not in direct and not state.imbalance and not link.first]
    others += [state for state in found if state.constraint and not state.used]  # a slip while solving
    return direct[:2] + others[:1]


def alarm(derivation: Derivation, premises: tuple[Link, ...]) -> tuple[State, Outcome] | None:
    for state in suspects(derivation, premises):
        ways = [way for way in readings(state.claim, derivation.kinds) if way == Reading(sizing=way.sizing)]
        # A counterexample is easier to follow in the row's own sizes.
        for _, posed in derivation.posings(state.claim, [*ways[1:2], *ways]):
            if not (posed.problem and _is_telling(posed.problem, state, derivation.link)):
                continue
            outcome = judge.first_look(posed.problem) or judge.closer_look(posed.problem, 0)[0]
            if outcome.verdict == Verdict.REFUTED and _is_slip(state, derivation, premises, outcome):
                return None if is_excused(state, derivation) else (state, outcome)
    return None


def _is_telling(problem: Problem, state: State, link: Link) -> bool:
    opens = link.first and not _continues(state, link)
    return problem.claim.size >= (SMALLEST_OPENING if opens else SMALLEST) and not any(holds_fixed(problem))


def _is_loose(row: Formula) -> bool:
    """Whether `=` may set a condition, or hold only up to rounding or an order, or with a letter in two senses."""
    tokens = list(walk(row))
    indices = {each for token in filter(is_quantity, tokens) for each in token.parts[0]}
    continuous = {following for token, following in neighbours(row) if token.text in DIFFERENTIALS}
    indefinite = (token.text == r"\int" and following.text not in "_^" for token, following in neighbours(row))
    return (
        any(tuple(side) == ZERO or _is_identity(side) for side in split(row, "="))
        or any(token.kind == "number" and "." in token.text for token in tokens)
        or any(token.text in (*ORDERS, "cases") or "const" in token.text.lower() for token in tokens)
        or (Key("i") in quantities(row) and quantity("i") not in indices)  # the imaginary unit
        or any(_is_bare_mean(token) for token in tokens)
        or _drops_terms(row)
        or not indices.isdisjoint(continuous)
        or any(indefinite)
    )


def _is_bare_mean(token: Token) -> bool:
    """The E_x of `E_x y^2`, whose reach cannot be seen."""
    return is_quantity(token) and not is_moment(token) and token.text.lstrip("{").startswith(("E_", MEAN))


def _drops_terms(row: Formula) -> bool:
    """Whole terms go when the prose has said that they vanish."""
    left, right = ({*map(tuple, split(side, "+", "-"))} for side in (split(row, "=")[0], split(row, "=")[-1]))
    return right < left


def _is_identity(side: Tokens) -> bool:
    """Or one of its entries: the row then says that something is orthogonal."""
    return len(side) == 1 and side[0].text in (*IDENTITIES, r"\delta") and key(side[0]).indices == 2


def _strays(state: State, derivation: Derivation) -> frozenset[Key]:
    """The quantities that only one side has. An index comes and goes with its family."""
    return state.one_sided - {*derivation.kinds.indices} or state.one_sided


def _is_direct(state: State, link: Link, premises: tuple[Link, ...]) -> bool:
    return state.direct and not state.constraint and all(_is_settled(rule, link, premises) for rule in state.used)


def _is_settled(rule: Rule, link: Link, premises: tuple[Link, ...]) -> bool:
    """Whether the premise is beyond doubt the one that the author had in mind."""
    premise = rule.premise
    if (
        not premise
        or rule.pattern not in (premise.head, premise.left)
        or (link.first and premise.offset > link.around[1])
    ):
        return False
    if premise.head == link.head:  # one derivation goes on from the latest display, and only from there
        later = (other for other in premises if premise.offset < other.offset < link.chain)
        return not link.one_case and all(other.head != link.head for other in later)
    # N(x | m, s) and N(x | m, \lambda) may be two functions.
    heads = {other.head for other in premises if len(other.head) == 1 and other.head[0].text == rule.pattern[0].text}
    return not is_call(rule.pattern[0]) or len(heads) < 2 or contains((*link.left, *link.right), rule.pattern)


def _is_slip(state: State, derivation: Derivation, premises: tuple[Link, ...], outcome: Outcome) -> bool:
    link = derivation.link
    if not _is_direct(state, link, premises):
        return outcome.suggestion is not None
    unfolds = all(is_call(rule.pattern[0]) for rule in state.used) if state.used else not _has_arrays(state, derivation)
    derived = not link.first or unfolds or _continues(state, link)  # or else it is most likely a new premise
    balanced = state.imbalance == len(state.one_sided & _sizes(state, derivation))
    if outcome.suggestion and ((derived and balanced) or (not link.first and state.imbalance < 2)):
        return True
    renamings = _renamings(state, derivation, premises, derived=derived)
    if _is_closed(state, derivation) or _is_plain_total(state, link):
        return True
    return any(holds(derivation, claim, [Reading()]) for claim in renamings)


def _is_plain_total(state: State, link: Link) -> bool:
    """A total over one joint distribution, such as an entropy, is rewritten, and the row speaks of nothing else."""
    tokens = list(walk(state.claim.tokens))
    variables = {each for token in filter(is_density, tokens) for each in token.parts[1] if is_quantity(each)}
    joint = all(is_density(token) or token in variables for token in filter(is_quantity, tokens))
    total = bool(variables) and {*map(key, variables)} <= bound(state.claim.left)
    one_law = len({token.text for token in tokens if is_density(token)}) == 1
    return joint and total and one_law and (not link.first or _continues(state, link))


def _has_arrays(state: State, derivation: Derivation) -> bool:
    written = any(token.kind == "table" for token in walk(state.claim.tokens))
    return written or not quantities(state.claim.tokens).isdisjoint(derivation.kinds.arrays)


def _sizes(state: State, derivation: Derivation) -> set[Key]:
    """The letters that an array on the other side may hold without showing them."""
    return {*map(Key, SIZE_LETTERS)} if _has_arrays(state, derivation) else set()


def _continues(state: State, link: Link) -> bool:
    return any(premise.head == link.head for premise in state.premises)


def _is_closed(state: State, derivation: Derivation) -> bool:
    """Both sides are explicit formulas in the same quantities, the row is no premise, and nothing is left untried."""
    link, tokens, spoken = derivation.link, list(walk(state.claim.tokens)), quantities(state.claim.tokens)
    functions = [token for token in tokens if is_moment(token) or (is_call(token) and not is_known(token))]
    if state.one_sided - {*derivation.kinds.indices} - _sizes(state, derivation) or functions:
        return False
    # A mean or an estimate that the page never writes out has properties that cannot be seen.
    if any(name.text.lstrip("{").startswith(ACCENTS) and name not in derivation.kinds.defined for name in spoken):
        return False
    further = [other for other in derivation.unsettled if other.used[: len(state.used)] == state.used]
    untried = [other for other in further if all(is_near(link, each) for each in other.premises)]
    unfolded = (state.used or any(map(is_distribution, tokens))) and all(
        is_call(rule.pattern[0]) for rule in state.used
    )
    # A matrix has too many properties that go without saying.
    if len(untried) > MOST_UNSETTLED or (_has_arrays(state, derivation) and not unfolded):
        return False
    labels = {label for premise in state.premises for label in premise.labels}
    as_announced = _continues(state, link) and bool(link.mentioned) and {*link.mentioned} <= labels
    return not link.first or as_announced or (bool(unfolded) and not (len(link.left) == 1 and is_call(link.left[0])))


def _renamings(state: State, derivation: Derivation, premises: tuple[Link, ...], *, derived: bool) -> Iterator[Claim]:
    """The row with another of its quantities wherever a stray one stands, if the page gives that no meaning."""
    claim, strays = state.claim, _strays(state, derivation)
    sides = [side for each in premises if each.chain != derivation.link.chain for side in (each.left, each.right)]
    if any(len(side) == 1 and is_quantity(side[0]) and key(side[0]) in strays for side in sides):
        derived = False
    names = [token for token in dict.fromkeys(walk(claim.tokens)) if is_quantity(token) and not is_call(token)]
    for stray in (token for token in names if key(token) in strays):
        has_meaning = key(stray) in derivation.kinds.arrays or any(key(stray) in quantities(side) for side in sides)
        if has_meaning and not derived:
            continue
        for other in names:
            # An accent marks a new quantity, which the prose defines.
            accented = letter_of(other.text) == letter_of(stray.text) and other.text != stray.text
            if key(other) != key(stray) and not accented:
                rule = Rule((stray,), (other,))
                yield replace(claim, left=rule.apply(claim.left), right=rule.apply(claim.right))
